# How the project's own samples, tests and benchmarks build their kernels.
if(gridlog_has_cuda)
  if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
    set(CMAKE_CUDA_ARCHITECTURES 75-virtual 90)
  endif()
  if(NOT DEFINED CMAKE_CUDA_COMPILER AND NOT DEFINED ENV{CUDACXX})
    set(CMAKE_CUDA_COMPILER ${CUDAToolkit_NVCC_EXECUTABLE})
  endif()
  enable_language(CUDA)
  set(CMAKE_CUDA_STANDARD 17)
endif()

function(gridlog_program target)
  add_executable(${target} ${ARGN})
  target_link_libraries(${target} PRIVATE gridlog::gridlog)
  gridlog_compile_options(${target})
endfunction()

# Gives C++ stand-ins for .cu files, so that the C++ compiler builds the same source for CPU threads.
function(gridlog_cpu_sources result)
  set(sources "")
  foreach(source ${ARGN})
    set(stand_in ${CMAKE_CURRENT_BINARY_DIR}/cpu/${source}.cpp)
    file(CONFIGURE OUTPUT ${stand_in} CONTENT
      "#include \"${CMAKE_CURRENT_SOURCE_DIR}/${source}\"  // NOLINT(bugprone-suspicious-include)\n")
    list(APPEND sources ${stand_in})
  endforeach()
  set(${result} ${sources} PARENT_SCOPE)
endfunction()
