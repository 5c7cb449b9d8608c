#include "part.hpp"

namespace {
__global__ void log_from_other_unit() { log_name("other_unit"); }
}  // namespace

void run_other_unit() { launch(log_from_other_unit, 1, 1); }

#ifdef __CUDACC_RDC__
__device__ void log_in_other_unit() { GRIDLOG_PRINTF("called "); }
#endif
