# Warnings and sanitizers for the project's own targets. Consumers get none of them.
function(gridlog_compile_options target)
  set(cxx -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-missing-field-initializers)
  set(cuda -Xcompiler=-Wall,-Wextra)
  if(GRIDLOG_WERROR)
    list(APPEND cxx -Werror)
    list(APPEND cuda -Werror=all-warnings)
  endif()
  if(GRIDLOG_SANITIZE)
    list(APPEND cxx -fsanitize=${GRIDLOG_SANITIZE} -fno-sanitize-recover=all -g)
    # libstdc++ asks for loops to be unrolled, which clang cannot do once they are instrumented.
    list(APPEND cxx $<$<CXX_COMPILER_ID:Clang>:-Wno-pass-failed>)
    target_link_options(${target} PRIVATE -fsanitize=${GRIDLOG_SANITIZE})
  endif()
  target_compile_options(${target} PRIVATE
    "$<$<COMPILE_LANGUAGE:CXX>:${cxx}>" "$<$<COMPILE_LANGUAGE:CUDA>:${cuda}>")
endfunction()

# One translation unit for the target: the headers and templates that its files share dominate the
# compile time. clang's static analyzer skips included files, unless the unit has this name.
function(gridlog_enable_unity target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${GRIDLOG_UNITY} UNITY_BUILD_BATCH_SIZE 0
    UNITY_BUILD_CODE_BEFORE_INCLUDE "// NOLINTNEXTLINE(bugprone-suspicious-include)"
    UNITY_BUILD_FILENAME_PREFIX UnifiedSource)
endfunction()
