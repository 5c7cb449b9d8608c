# A user's project. check.sh builds it outside the checkout.
cmake_minimum_required(VERSION 4.4)
project(consumer LANGUAGES CXX)

if(GRIDLOG_URL)
  include(FetchContent)
  FetchContent_Declare(gridlog GIT_REPOSITORY ${GRIDLOG_URL} GIT_TAG main)
  FetchContent_MakeAvailable(gridlog)
else()
  find_package(gridlog REQUIRED)
endif()

add_executable(pyramid pyramid.cpp)
target_link_libraries(pyramid PRIVATE gridlog::gridlog)

if(CMAKE_CUDA_COMPILER)
  enable_language(CUDA)
  add_executable(greet greet.cu)
  target_link_libraries(greet PRIVATE gridlog::gridlog)
  add_executable(hello hello.cu host_only.cpp)
  target_link_libraries(hello PRIVATE gridlog::printf)
endif()
