cmake_minimum_required(VERSION 4.4)
project(gridlog VERSION 0.7.0 DESCRIPTION "Ordered, lossless printf for CUDA kernels" LANGUAGES CXX)

option(GRIDLOG_DEVELOP "Build the samples, tests and benchmarks" ${PROJECT_IS_TOP_LEVEL})
option(GRIDLOG_COMMAND "Build the gridlog command" ${PROJECT_IS_TOP_LEVEL})
option(GRIDLOG_PYTHON "Build the Python package's extension, as pip does" OFF)
option(GRIDLOG_CUDA "Support CUDA where its toolkit is found" ON)
option(GRIDLOG_PORTABLE "Link the C++ runtime, spdlog and fmt into each binary" OFF)
option(GRIDLOG_UNITY "Compile each layer as one translation unit" ON)
option(GRIDLOG_WERROR "Treat warnings as errors" OFF)
set(GRIDLOG_SANITIZE "" CACHE STRING "Sanitizers for the C++ code, as for -fsanitize")

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()

if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
  message(FATAL_ERROR "gridlog needs GCC 13 or later, and ${CMAKE_CXX_COMPILER} is "
    "${CMAKE_CXX_COMPILER_VERSION}. Configure a new build directory with, for example, CXX=g++-16.")
endif()

# For gridlog's own code. Its users get C++17 headers, which nvcc and NVRTC compile.
set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)

include(GNUInstallDirs)
include(cmake/compile_options.cmake)
include(cmake/dependencies.cmake)

add_subdirectory(src)
include(cmake/install.cmake)

if(GRIDLOG_PYTHON)
  add_subdirectory(python)
endif()

if(GRIDLOG_PORTABLE)
  include(cmake/portable.cmake)
  gridlog_link_runtime_statically(gridlog_library gridlog_command _native)
endif()

if(GRIDLOG_DEVELOP)
  include(cmake/kernels.cmake)
  enable_testing()
  add_subdirectory(samples)
  if(gridlog_test_architecture)  # one is enough for these, unless the user chose some
    set(CMAKE_CUDA_ARCHITECTURES ${gridlog_test_architecture})
  endif()
  add_subdirectory(tests)
  add_subdirectory(bench)
endif()
