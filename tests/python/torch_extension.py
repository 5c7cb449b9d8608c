"""Builds the tests' extension, or loads it from PyTorch's cache."""

import gridlog
from torch.utils.cpp_extension import load_inline

SOURCE = r"""
#include <c10/cuda/CUDAStream.h>
#include <cuda_bf16.h>

__global__ void log_values_kernel(const at::Half* values, int* target) {
  const at::Half x = values[threadIdx.x];
  GRIDLOG_DUMP(x, __float2half(x), at::BFloat16(float(x)), __float2bfloat16(x));
  __syncthreads();
  printf("%.1f ", x);
  if (target != nullptr) *target = 1;
}

void log_values(torch::Tensor values, int64_t target) {
  log_values_kernel<<<1, values.numel(), 0, c10::cuda::getCurrentCUDAStream()>>>(
      values.data_ptr<at::Half>(), reinterpret_cast<int*>(target));
}
"""

log_values = load_inline(
    "gridlog_test",
    cpp_sources="void log_values(torch::Tensor values, int64_t target);",
    cuda_sources=SOURCE,
    functions=["log_values"],
    extra_cuda_cflags=gridlog.compile_options(printf=True),
    extra_ldflags=gridlog.link_options(),
).log_values
