#include <gridlog/gridlog.cuh>

#define PRINT GRIDLOG_PRINTF
#include "kernels.cuh"

const kernel_set logged_kernels = local_kernels;
