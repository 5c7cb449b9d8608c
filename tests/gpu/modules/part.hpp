#pragma once

#include "support/kernel.hpp"

// One call site that is compiled into every module.
__device__ inline void log_name(const char* name) { GRIDLOG_PRINTF("%s ", name); }

void run_other_unit();
void run_linked_library();
extern "C" void run_plugin();

#ifdef __CUDACC_RDC__
__device__ void log_in_other_unit();
#endif
