"""A PyTorch extension finds the step at which its half values overflow, inside a CUDA graph."""

import gridlog
import torch
from torch.utils.cpp_extension import load_inline

source = r"""
#include <c10/cuda/CUDAStream.h>

__global__ void square_kernel(at::Half* values) {
  at::Half x = values[threadIdx.x];
  at::Half squared = x * x;
  if (threadIdx.x == 0) GRIDLOG_DUMP(x, squared);
  GRIDLOG_CHECK(isfinite(squared), "{} is too large", x);
  values[threadIdx.x] = squared;
}

void square(torch::Tensor values) {
  square_kernel<<<1, values.numel(), 0, c10::cuda::getCurrentCUDAStream()>>>(
      values.data_ptr<at::Half>());
}
"""

extension = load_inline(
    "overflow",
    cpp_sources="void square(torch::Tensor values);",
    cuda_sources='#line 1 "square.cu"' + source,
    functions=["square"],
    extra_cuda_cflags=gridlog.compile_options(),
    extra_ldflags=gridlog.link_options(),
)

values = torch.tensor([2, 3, 5], dtype=torch.half, device="cuda")
graph = torch.cuda.CUDAGraph()
with torch.cuda.graph(graph):
    extension.square(values)

with gridlog.Recorder() as recorder:
    while not recorder.check_failed():
        graph.replay()
        torch.cuda.synchronize()
