#include <gridlog/gridlog.cuh>

#define SELECT_STATEMENT(typed, with_printf) typed
#include "typed_kernels.cuh"

const typed_kernel_set logged_typed_kernels = local_typed_kernels;
