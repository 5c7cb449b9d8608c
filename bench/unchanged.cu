// The baselines' source, compiled with the drop-in's flags.
#include <cstdio>

#define PRINT printf
#define SUPPORTS_RUNTIME_FORMATS
#include "kernels.cuh"

const kernel_set logged_kernels = local_kernels;
