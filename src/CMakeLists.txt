set(public_includes ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/device)

include(../cmake/layers.cmake)

function(gridlog_add_objects target)
  add_library(${target} OBJECT ${ARGN})
  gridlog_enable_unity(${target})
  set(compiled_targets ${compiled_targets} ${target} PARENT_SCOPE)
endfunction()

# Everything but the CUDA backend and the command. Unit tests link it, to reach hidden symbols.
add_library(gridlog_core INTERFACE)
set(lower_layer gridlog_spdlog Threads::Threads)
foreach(layer ${gridlog_layers})
  file(GLOB sources CONFIGURE_DEPENDS ${layer}/*.cpp)
  if(layer STREQUAL backend)
    set(sources backend/cpu/cpu_backend.cpp backend/cpu/cpu_grid.cpp backend/cuda/launch_ledger.cpp)
  elseif(layer STREQUAL cli)
    break()
  endif()
  gridlog_add_objects(gridlog_${layer} ${sources})
  target_link_libraries(gridlog_${layer} PUBLIC ${lower_layer})
  target_link_libraries(gridlog_core INTERFACE gridlog_${layer} $<TARGET_OBJECTS:gridlog_${layer}>)
  set(lower_layer gridlog_${layer})
endforeach()
target_include_directories(gridlog_base PUBLIC . ${public_includes})
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  # Otherwise counting lanes is a function call.
  target_compile_options(gridlog_base PUBLIC $<$<COMPILE_LANGUAGE:CXX>:-mpopcnt>)
endif()

# Always shared: a program and its shared libraries must agree on one recorder. Never unloaded,
# because its threads and exit handlers may outlive the plug-in that brought it in.
add_library(gridlog_library SHARED)
target_link_libraries(gridlog_library PRIVATE $<BUILD_INTERFACE:gridlog_core>)
target_link_options(gridlog_library PRIVATE
  LINKER:-z,nodelete LINKER:--version-script=${PROJECT_SOURCE_DIR}/cmake/library.map)
set_target_properties(gridlog_library PROPERTIES EXPORT_NAME library INSTALL_RPATH_USE_LINK_PATH ON)
set(binary_version ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
if(SKBUILD)  # a wheel cannot hold symbolic links
  set_target_properties(gridlog_library PROPERTIES OUTPUT_NAME gridlog-${binary_version})
else()
  set_target_properties(gridlog_library PROPERTIES OUTPUT_NAME gridlog
    VERSION ${PROJECT_VERSION} SOVERSION ${binary_version})
endif()

add_library(gridlog INTERFACE)
add_library(gridlog::gridlog ALIAS gridlog)
target_include_directories(gridlog INTERFACE
  "$<BUILD_INTERFACE:${public_includes}>" $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_compile_features(gridlog INTERFACE cxx_std_17)
list(APPEND compiled_targets gridlog_library)

# It has the library's objects inside, so it runs anywhere. The exports are built only here, so that
# a program that just logs needs no JSON library.
if(GRIDLOG_COMMAND)
  file(GLOB sources CONFIGURE_DEPENDS analysis/export/*.cpp)
  gridlog_add_objects(gridlog_export ${sources})
  target_link_libraries(gridlog_export PRIVATE gridlog_analysis nlohmann_json::nlohmann_json)
  gridlog_add_objects(gridlog_cli cli/commands.cpp cli/main.cpp cli/progress.cpp)
  target_link_libraries(gridlog_cli PRIVATE gridlog_backend CLI11::CLI11)
  target_compile_definitions(gridlog_cli PRIVATE GRIDLOG_VERSION="${PROJECT_VERSION}")
  add_executable(gridlog_command)
  target_link_libraries(gridlog_command PRIVATE gridlog_cli gridlog_export gridlog_core)
  set_target_properties(gridlog_command PROPERTIES OUTPUT_NAME gridlog
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR} INSTALL_RPATH_USE_LINK_PATH ON)
  list(APPEND compiled_targets gridlog_command)
endif()

if(gridlog_has_cuda)
  file(GLOB sources CONFIGURE_DEPENDS backend/cuda/*.cpp)
  list(FILTER sources EXCLUDE REGEX "(_hooks|/absent|/launch_ledger)[.]cpp$")
  gridlog_add_objects(gridlog_backend_cuda ${sources})

  # Machine code as well as PTX, which a driver older than the toolkit cannot compile.
  set(gencode_flags -gencode=arch=compute_75,code=compute_75)
  set(architectures 75 80 90)
  if(CUDAToolkit_VERSION VERSION_GREATER_EQUAL 12.8)
    list(APPEND architectures 100 120)
  endif()
  foreach(architecture ${architectures})
    list(APPEND gencode_flags -gencode=arch=compute_${architecture},code=sm_${architecture})
  endforeach()
  set(fatbin ${CMAKE_CURRENT_BINARY_DIR}/helper_kernels.fatbin)
  file(GLOB_RECURSE device_headers ${PROJECT_SOURCE_DIR}/device/gridlog/device/*)
  add_custom_command(OUTPUT ${fatbin} DEPENDS backend/cuda/helper_kernels.cu ${device_headers}
    VERBATIM COMMAND_EXPAND_LISTS
    COMMAND ${CUDAToolkit_NVCC_EXECUTABLE} -fatbin -std=c++17 ${gencode_flags} --threads 0
      $<$<BOOL:${gridlog_cuda_host_compiler}>:-ccbin=${gridlog_cuda_host_compiler}>
      -I ${PROJECT_SOURCE_DIR}/device -o ${fatbin}
      ${CMAKE_CURRENT_SOURCE_DIR}/backend/cuda/helper_kernels.cu)
  set_source_files_properties(backend/cuda/helper_kernels.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON
    OBJECT_DEPENDS ${fatbin} COMPILE_DEFINITIONS GRIDLOG_HELPER_KERNELS="${fatbin}")
  target_include_directories(gridlog_backend_cuda SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
  target_link_libraries(gridlog_library PRIVATE ${CMAKE_DL_LIBS})

  add_library(gridlog_hooks STATIC backend/cuda/launch_hooks.cpp backend/cuda/wait_hooks.cpp
    backend/cuda/signal_hooks.cpp)
  target_include_directories(gridlog_hooks PRIVATE . ${public_includes})
  target_include_directories(gridlog_hooks SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
  target_link_libraries(gridlog_hooks INTERFACE gridlog_library)
  set_target_properties(gridlog_hooks PROPERTIES EXPORT_NAME hooks)
  list(APPEND compiled_targets gridlog_hooks)

  include(../cmake/hooks.cmake)
  list(TRANSFORM gridlog_hook_flags PREPEND LINKER:)
  target_link_libraries(gridlog INTERFACE gridlog_hooks)
  target_link_options(gridlog INTERFACE "$<HOST_LINK:${gridlog_hook_flags}>")

  add_library(gridlog_printf INTERFACE)
  add_library(gridlog::printf ALIAS gridlog_printf)
  set_target_properties(gridlog_printf PROPERTIES EXPORT_NAME printf)
  target_link_libraries(gridlog_printf INTERFACE gridlog)
  target_compile_options(gridlog_printf INTERFACE
    $<$<COMPILE_LANGUAGE:CUDA>:--pre-include=gridlog/printf.cuh>)
else()
  gridlog_add_objects(gridlog_backend_cuda backend/cuda/absent.cpp backend/cuda/recorder_calls.cpp)
  target_link_libraries(gridlog INTERFACE gridlog_library)
endif()
target_link_libraries(gridlog_backend_cuda PRIVATE gridlog_backend)
target_link_libraries(gridlog_library PRIVATE $<BUILD_INTERFACE:gridlog_backend_cuda>)

foreach(target ${compiled_targets})
  gridlog_compile_options(${target})
  set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE ON
    CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
  if(NOT PROJECT_IS_TOP_LEVEL)
    # A program is most often built for debugging when it prints, and should still print fast.
    target_compile_options(${target} PRIVATE -O3)
  endif()
endforeach()
