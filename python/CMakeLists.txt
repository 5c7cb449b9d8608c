find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind CONFIG REQUIRED)

nanobind_add_module(_native NOMINSIZE NB_SUPPRESS_WARNINGS
  native/arrays.cpp native/capture.cpp native/module.cpp native/output.cpp native/recorder.cpp
  native/values.cpp)
target_link_libraries(_native PRIVATE gridlog_library)
target_include_directories(_native PRIVATE ../src ../include ../device)
target_link_options(_native PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/extension.map)
gridlog_compile_options(_native)
gridlog_enable_unity(_native)
set_target_properties(_native PROPERTIES INSTALL_RPATH $ORIGIN/${CMAKE_INSTALL_LIBDIR})
target_compile_definitions(_native PRIVATE GRIDLOG_VERSION="${PROJECT_VERSION}"
  GRIDLOG_LIBRARY="${library_name}" GRIDLOG_HOOK_FLAGS="${joined_flags}")

nanobind_add_stub(native_stub MODULE _native OUTPUT _native.pyi
  PYTHON_PATH $<TARGET_FILE_DIR:_native> DEPENDS _native)

install(TARGETS _native DESTINATION .)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/_native.pyi DESTINATION .)
