gridlog_cpu_sources(pyramid_on_cpu pyramid/pyramid.cu)
gridlog_program(pyramid_cpu ${pyramid_on_cpu})
add_custom_target(gridlog_demo DEPENDS pyramid_cpu)

if(gridlog_has_cuda)
  gridlog_program(pyramid pyramid/pyramid.cu)
  add_dependencies(gridlog_demo pyramid)
  # One source, with CUDA's printf and with gridlog's.
  add_executable(hello_native hello/hello.cu)
  gridlog_program(hello hello/hello.cu)
  target_link_libraries(hello PRIVATE gridlog::printf)
  gridlog_program(greet greet/greet.cu)
  gridlog_program(records records/records.cu)
endif()
