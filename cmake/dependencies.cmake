# The system's packages where it has them, else a pinned release.
include(FetchContent)

find_package(Threads REQUIRED)

if(NOT TARGET spdlog::spdlog)
  find_package(spdlog 1.10 QUIET)
endif()
if(NOT TARGET spdlog::spdlog)
  FetchContent_Declare(spdlog SYSTEM GIT_REPOSITORY https://github.com/gabime/spdlog.git
    GIT_TAG v1.17.0 GIT_SHALLOW TRUE)
  block()
    # Linked into libgridlog, and hidden there.
    set(BUILD_SHARED_LIBS OFF)
    set(CMAKE_POSITION_INDEPENDENT_CODE ON)
    set(CMAKE_CXX_VISIBILITY_PRESET hidden)
    FetchContent_MakeAvailable(spdlog)
  endblock()
endif()

add_library(gridlog_spdlog INTERFACE)
if(GRIDLOG_PORTABLE)
  target_link_libraries(gridlog_spdlog INTERFACE $<COMPILE_ONLY:spdlog::spdlog_header_only>)
  target_compile_definitions(gridlog_spdlog INTERFACE FMT_HEADER_ONLY)
else()
  target_link_libraries(gridlog_spdlog INTERFACE spdlog::spdlog)
endif()

# For a package whose target is NAME::NAME.
macro(gridlog_find_or_fetch name min_version repository tag)
  find_package(${name} ${min_version} QUIET)
  if(NOT TARGET ${name}::${name})
    FetchContent_Declare(${name} SYSTEM GIT_REPOSITORY ${repository} GIT_TAG ${tag} GIT_SHALLOW TRUE)
    FetchContent_MakeAvailable(${name})
  endif()
endmacro()

if(GRIDLOG_COMMAND)
  gridlog_find_or_fetch(CLI11 2.1 https://github.com/CLIUtils/CLI11.git v2.7.2)
  gridlog_find_or_fetch(nlohmann_json 3.11 https://github.com/nlohmann/json.git v3.12.0)
endif()

if(GRIDLOG_DEVELOP)
  set(DOCTEST_NO_INSTALL ON)
  gridlog_find_or_fetch(doctest 2.4 https://github.com/doctest/doctest.git v2.5.2)
endif()

set(gridlog_has_cuda FALSE)
if(GRIDLOG_CUDA)
  find_package(CUDAToolkit 12 QUIET)
  if(CUDAToolkit_FOUND AND CUDAToolkit_NVCC_EXECUTABLE)
    set(gridlog_has_cuda TRUE)
    include(${CMAKE_CURRENT_LIST_DIR}/cuda_host_compiler.cmake)
    gridlog_find_cuda_host_compiler(gridlog_cuda_host_compiler ${CUDAToolkit_NVCC_EXECUTABLE})
  endif()
endif()
if(NOT gridlog_has_cuda)
  message(STATUS "gridlog: building without CUDA; kernels can run on CPU threads only")
endif()
