# Links libstdc++ statically, except for the two parts that a process must have only once. The
# unwinder stays in libgcc_s. The per-thread exception state stays in the system's libstdc++.so.6,
# of any version, or std::uncaught_exceptions() would drift with each exception that leaves gridlog.
function(gridlog_link_runtime_statically)
  set(stub ${PROJECT_BINARY_DIR}/exception_state)
  file(CONFIGURE OUTPUT ${stub}.cpp CONTENT
    "extern \"C\" void __cxa_get_globals() {}\nextern \"C\" void __cxa_get_globals_fast() {}\n")
  file(CONFIGURE OUTPUT ${stub}.map CONTENT "CXXABI_1.3 { global: __cxa_get_globals*; local: *; };\n")
  # Used only at link time, where it takes precedence over those two symbols in libstdc++.a.
  add_library(gridlog_exception_state SHARED ${stub}.cpp)
  set_target_properties(gridlog_exception_state PROPERTIES NO_SONAME ON)
  target_link_options(gridlog_exception_state PRIVATE -nostdlib
    LINKER:-soname,libstdc++.so.6 LINKER:--version-script=${stub}.map)
  foreach(target ${ARGN})
    if(TARGET ${target})
      add_dependencies(${target} gridlog_exception_state)
      target_link_options(${target} PRIVATE -static-libstdc++ $<TARGET_FILE:gridlog_exception_state>)
    endif()
  endforeach()
endfunction()
