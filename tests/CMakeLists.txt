# Host code at -O3 takes twice as long to compile, and no test is timed. Kernels stay optimized.
string(REPLACE -O3 -O1 CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")
string(REPLACE -O3 -O1 CMAKE_CUDA_FLAGS_RELEASE "${CMAKE_CUDA_FLAGS_RELEASE}")

add_library(test_main OBJECT support/main.cpp)
target_link_libraries(test_main PUBLIC doctest::doctest)
target_include_directories(test_main PUBLIC .)
# doctest uses __COUNTER__ and <ciso646>.
target_compile_options(test_main PUBLIC
  "$<$<COMPILE_LANG_AND_ID:CXX,Clang>:-Wno-c2y-extensions;-Wno-cpp>")

function(gridlog_register_test name)
  add_test(NAME ${name} COMMAND ${ARGN})
  set_tests_properties(${name} PROPERTIES TIMEOUT 900 SKIP_RETURN_CODE 77)
  if(gridlog_cuda_host_compiler)
    set_tests_properties(${name} PROPERTIES ENVIRONMENT
      "NVCC_CCBIN=${gridlog_cuda_host_compiler};CUDAHOSTCXX=${gridlog_cuda_host_compiler}")
  endif()
  if(name MATCHES "^gpu_")
    set_tests_properties(${name} PROPERTIES LABELS gpu)
  endif()
endfunction()

function(gridlog_test name)
  gridlog_program(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE test_main)
  if(name MATCHES "^gpu_")
    target_link_libraries(${name} PRIVATE needs_gpu)
  endif()
  gridlog_register_test(${name} ${name})
endfunction()

function(gridlog_process_test name scenario pyramid tiles)
  gridlog_test(${name} process/process_test.cpp)
  target_include_directories(${scenario} PRIVATE .)
  add_dependencies(${name} ${scenario} ${pyramid} ${tiles})
  target_compile_definitions(${name} PRIVATE
    SCENARIO_PATH="$<TARGET_FILE:${scenario}>" PYRAMID_PATH="$<TARGET_FILE:${pyramid}>"
    TILES_PATH="$<TARGET_FILE:${tiles}>")
endfunction()

function(gridlog_endings_test name program)
  gridlog_test(${name} drop_in/endings_test.cpp)
  target_include_directories(${program} PRIVATE .)
  add_dependencies(${name} ${program})
  target_compile_definitions(${name} PRIVATE ENDINGS_PATH="$<TARGET_FILE:${program}>")
endfunction()

# scripts/test puts NumPy, pandas and pytest there if the system lacks them.
find_program(python python3 HINTS ${PROJECT_SOURCE_DIR}/build-python/bin NO_CACHE)

function(gridlog_command_test name runs)
  target_include_directories(${runs} PRIVATE .)
  if(GRIDLOG_COMMAND)
    gridlog_register_test(${name} ${python} -B -m pytest -q -rs -p no:cacheprovider
      ${CMAKE_CURRENT_SOURCE_DIR}/command --command=$<TARGET_FILE:gridlog_command>
      --runs=$<TARGET_FILE:${runs}> ${ARGN})
  endif()
endfunction()

gridlog_register_test(layers ${CMAKE_COMMAND} -P ${CMAKE_CURRENT_SOURCE_DIR}/check_layers.cmake)

file(GLOB unit_sources CONFIGURE_DEPENDS unit/*.cpp)
add_executable(unit ${unit_sources})
target_link_libraries(unit PRIVATE gridlog_core test_main)
string(COMPARE NOTEQUAL "${GRIDLOG_SANITIZE}" "" is_sanitized)
target_compile_definitions(unit PRIVATE FIXTURES="${CMAKE_CURRENT_SOURCE_DIR}/fixtures"
  SANITIZED=${is_sanitized})
gridlog_compile_options(unit)
gridlog_enable_unity(unit)
gridlog_register_test(unit unit)

set(kernel_sources kernels/arguments_test.cu kernels/capture_test.cu kernels/order_test.cu
  kernels/recorder_test.cu kernels/stray_write_test.cu)
gridlog_cpu_sources(kernels_on_cpu ${kernel_sources} kernels/printf_test.cu)
gridlog_test(cpu_kernels ${kernels_on_cpu})

set(typed_sources kernels/filter_test.cu kernels/lines_test.cu kernels/tile_test.cu
  kernels/types_test.cu kernels/views_test.cu)
gridlog_cpu_sources(typed_on_cpu ${typed_sources})
gridlog_test(cpu_typed ${typed_on_cpu})

gridlog_cpu_sources(scenario_on_cpu process/scenario.cu)
gridlog_program(scenario_cpu ${scenario_on_cpu})
gridlog_process_test(cpu_process scenario_cpu pyramid_cpu tiles_cpu)

gridlog_cpu_sources(runs_on_cpu command/runs.cu)
gridlog_program(runs_cpu ${runs_on_cpu})
gridlog_command_test(cpu_command runs_cpu)

gridlog_cpu_sources(endings_on_cpu drop_in/endings.cu)
# The hooks must wrap the program's calls and not the library's, so that is a binary of its own.
add_library(visible_watcher SHARED drop_in/watch_cpu.cpp)
target_link_libraries(visible_watcher PRIVATE gridlog_core)
add_executable(endings_cpu ${endings_on_cpu} ../src/backend/cuda/signal_hooks.cpp)
target_include_directories(endings_cpu PRIVATE $<TARGET_PROPERTY:gridlog_base,INCLUDE_DIRECTORIES>)
target_link_libraries(endings_cpu PRIVATE visible_watcher)
target_link_options(endings_cpu PRIVATE LINKER:--wrap=signal,--wrap=sigaction)
gridlog_compile_options(visible_watcher)
gridlog_compile_options(endings_cpu)
gridlog_endings_test(cpu_endings endings_cpu)

if(gridlog_has_cuda)
  # Already loaded under the driver's name, it is what the library's dlopen finds.
  add_library(fake_driver SHARED driver/fake_driver.cpp)
  set_target_properties(fake_driver PROPERTIES OUTPUT_NAME cuda SOVERSION 1
    LIBRARY_OUTPUT_DIRECTORY fake_driver)
  gridlog_compile_options(fake_driver)
  foreach(name devices waits)
    gridlog_test(${name} driver/${name}_test.cpp)
    target_link_libraries(${name} PRIVATE fake_driver)
    target_link_options(${name} PRIVATE LINKER:--disable-new-dtags)  # ahead of LD_LIBRARY_PATH
  endforeach()

  add_library(needs_gpu OBJECT support/needs_gpu.cu)

  gridlog_test(gpu_kernels ${kernel_sources} gpu/barriers_test.cu gpu/graphs_test.cu
    gpu/lifetime_test.cu)

  gridlog_test(gpu_typed ${typed_sources} gpu/cuda_types_test.cu)
  # For cuda_fp4.h.
  set_source_files_properties(gpu/cuda_types_test.cu PROPERTIES
    COMPILE_OPTIONS -Xcompiler=-Wno-unused-parameter)

  # The same order and text from unoptimized code, as C++20, for the oldest architecture.
  gridlog_test(gpu_kernels_debug kernels/arguments_test.cu kernels/order_test.cu
    kernels/lines_test.cu kernels/types_test.cu)
  target_compile_options(gpu_kernels_debug PRIVATE -G)
  set_target_properties(gpu_kernels_debug PROPERTIES CUDA_STANDARD 20 CUDA_ARCHITECTURES 75)

  gridlog_program(scenario process/scenario.cu)
  gridlog_process_test(gpu_process scenario pyramid tiles)
  target_compile_definitions(gpu_process PRIVATE ON_GPU RECORDS_PATH="$<TARGET_FILE:records>"
    FIRST_NAN_PATH="$<TARGET_FILE:first_nan>" LEVELS_PATH="$<TARGET_FILE:levels>")
  add_dependencies(gpu_process records first_nan levels)

  gridlog_program(runs command/runs.cu)
  gridlog_command_test(gpu_command runs --samples=$<TARGET_FILE_DIR:deadlock>)

  gridlog_test(gpu_printf kernels/printf_test.cu drop_in/recorder_test.cu)
  target_compile_options(gpu_printf PRIVATE -Xcompiler=-Wno-format,-Wno-format-security)
  gridlog_program(endings drop_in/endings.cu)
  gridlog_endings_test(gpu_endings endings)
  gridlog_test(gpu_drop_in drop_in/drop_in_test.cpp)
  foreach(program unchanged unchanged_debug unchanged_per_thread)
    gridlog_program(${program} drop_in/program.cu)
    target_link_libraries(${program} PRIVATE CUDA::cuda_driver)
    add_dependencies(gpu_drop_in ${program})
    string(APPEND program_paths "\"$<TARGET_FILE:${program}>\",")
  endforeach()
  target_compile_definitions(gpu_drop_in PRIVATE PROGRAM_PATHS=${program_paths})
  target_compile_options(unchanged_debug PRIVATE -G)
  set_target_properties(unchanged_debug PROPERTIES CUDA_SEPARABLE_COMPILATION ON)
  target_compile_options(unchanged_per_thread PRIVATE --default-stream=per-thread)
  foreach(target gpu_printf endings unchanged unchanged_debug unchanged_per_thread)
    target_link_libraries(${target} PRIVATE gridlog::printf)
  endforeach()

  add_library(linked_library SHARED gpu/modules/linked_library.cu)
  add_library(plugin MODULE gpu/modules/plugin.cu)
  foreach(library linked_library plugin)
    target_link_libraries(${library} PRIVATE gridlog::gridlog)
    target_include_directories(${library} PRIVATE .)
    gridlog_compile_options(${library})
  endforeach()
  target_compile_options(plugin PRIVATE --default-stream=per-thread)
  foreach(name gpu_modules gpu_modules_rdc)
    gridlog_test(${name} gpu/modules/modules_test.cu gpu/modules/other_unit.cu)
    target_link_libraries(${name} PRIVATE linked_library ${CMAKE_DL_LIBS})
    target_compile_definitions(${name} PRIVATE PLUGIN_PATH="$<TARGET_FILE:plugin>")
    add_dependencies(${name} plugin)
  endforeach()
  set_target_properties(gpu_modules_rdc PROPERTIES CUDA_SEPARABLE_COMPILATION ON)

  gridlog_program(fault stress/fault.cu)
  target_include_directories(fault PRIVATE .)
  gridlog_test(gpu_stress stress/limits_test.cu stress/repeats_test.cu stress/processes_test.cpp)
  add_dependencies(gpu_stress fault)
  target_compile_definitions(gpu_stress PRIVATE FAULT_PATH="$<TARGET_FILE:fault>"
    STRESS_PATH="$<TARGET_FILE:gpu_stress>")
  set_tests_properties(gpu_stress PROPERTIES RUN_SERIAL ON)
  gridlog_test(gpu_specialised stress/specialised_test.cu)
  set_target_properties(gpu_specialised PROPERTIES CUDA_ARCHITECTURES OFF)
  target_compile_options(gpu_specialised PRIVATE -gencode=arch=compute_90a,code=sm_90a)

  gridlog_test(gpu_attach gpu/attach_test.cpp)
  target_link_libraries(gpu_attach PRIVATE CUDA::nvrtc CUDA::cudart_static)
  target_compile_definitions(gpu_attach PRIVATE SOURCE_ROOT="${PROJECT_SOURCE_DIR}")

  gridlog_program(record_images fixtures/record_images.cu)
  target_include_directories(record_images PRIVATE .)
  foreach(target record_images runs)  # their file names go into fixtures
    target_compile_options(${target} PRIVATE -Xcompiler=-fmacro-prefix-map=${PROJECT_SOURCE_DIR}/=)
  endforeach()
elseif(NOT GRIDLOG_SANITIZE)
  gridlog_register_test(gpu_tests_need_nvcc sh -c [[test "$GRIDLOG_REQUIRE_GPU" = 1 && exit 1 || exit 77]])
endif()

if(GRIDLOG_SANITIZE MATCHES fuzzer-no-link)
  add_subdirectory(fuzz)
endif()

# A sanitized library cannot be used by a program that is not.
if(NOT GRIDLOG_SANITIZE)
  gridlog_test(compile compile/compile_test.cpp)
  target_compile_definitions(compile PRIVATE
    SOURCE_ROOT="${PROJECT_SOURCE_DIR}" CXX_PATH="${CMAKE_CXX_COMPILER}"
    SPDLOG_FLAGS="-idirafter$<JOIN:$<TARGET_PROPERTY:spdlog::spdlog,INTERFACE_INCLUDE_DIRECTORIES>,\ -idirafter>\ -D$<JOIN:$<TARGET_PROPERTY:spdlog::spdlog,INTERFACE_COMPILE_DEFINITIONS>,\ -D>")
  if(gridlog_has_cuda)
    target_compile_definitions(compile PRIVATE
      NVCC_PATH="${CMAKE_CUDA_COMPILER}" NVCC_MAJOR=${CUDAToolkit_VERSION_MAJOR}
      CUDA_INCLUDE_PATH="$<LIST:GET,${CUDAToolkit_INCLUDE_DIRS},0>")
    target_link_libraries(compile PRIVATE CUDA::nvrtc)
  endif()

  foreach(mode installed fetched)
    gridlog_register_test(consumer_${mode} ${CMAKE_CURRENT_SOURCE_DIR}/consumer/check.sh
      ${mode} ${PROJECT_SOURCE_DIR} ${PROJECT_BINARY_DIR} ${CMAKE_CUDA_COMPILER})
  endforeach()
  set_tests_properties(consumer_fetched cpu_endings PROPERTIES COST 100)  # long, so they start first
endif()
