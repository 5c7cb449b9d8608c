// Compiles a simple kernel with a host C++ compiler and runs it on CPU threads, one block at a
// time. It is not an emulator: it provides only CUDA's indices, `__shared__`, `__syncthreads` and
// `__syncwarp`. Include it instead of <gridlog/gridlog.cuh>.
#pragma once

#if defined(__CUDACC__) || defined(GRIDLOG_PRINTF)
#error "gridlog: <gridlog/cpu.hpp> is for a plain C++ compiler, and replaces <gridlog/gridlog.cuh>"
#endif

#include <gridlog/detail/cpu_hardware.hpp>

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming): CUDA's names
#define __global__
#define __device__
#define __host__
#define __shared__ static
#define threadIdx (::gridlog::detail::get_current_cpu_thread().thread_index)
#define blockIdx (::gridlog::detail::get_current_cpu_thread().block_index)
#define blockDim (::gridlog::detail::get_current_cpu_thread().block_dim)
#define gridDim (::gridlog::detail::get_current_cpu_thread().grid_dim)

using gridlog::cpu::dim3;  // NOLINT(misc-unused-using-decls): for kernels

inline void __syncthreads() { gridlog::detail::sync_cpu_block(); }
// Synchronizes all lanes of the warp, regardless of the mask.
inline void __syncwarp(unsigned /*lane_mask*/ = ~0U) { gridlog::detail::sync_cpu_warp(); }
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)

#define GRIDLOG_DETAIL_CPU_KERNELS
#include <gridlog/gridlog.cuh>

namespace gridlog::cpu {

// Runs `kernel<<<grid, block>>>(arguments...)` and blocks until it ends. Launches are serialized.
// Throws `gridlog::error` if a dimension is 0 or `block` has more than 1,024 threads.
template <class Kernel, class... Arguments>
void launch(Kernel kernel, dim3 grid, dim3 block, Arguments... arguments) {
  const auto body = [&] { kernel(arguments...); };
  const auto invoke_body = [](const void* context) { (*static_cast<decltype(&body)>(context))(); };
  detail::run_cpu_grid(grid, block, invoke_body, &body);
}

}  // namespace gridlog::cpu
