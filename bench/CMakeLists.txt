if(gridlog_has_cuda)
  gridlog_program(gridlog_bench main.cpp native.cu logged.cu)
  target_link_libraries(gridlog_bench PRIVATE CUDA::cudart_static)
endif()
