// Lets one test source run its kernels on a GPU (nvcc) or on CPU threads (the C++ compiler).
#pragma once

#ifdef __CUDACC__
#include <gridlog/gridlog.cuh>
#else
#include <gridlog/cpu.hpp>
#endif

#include <gridlog/error.hpp>
#include <string>

#ifdef __CUDACC__
inline constexpr bool on_gpu = true;

inline void check_cuda(cudaError_t status) {
  if (status != cudaSuccess) throw std::runtime_error(cudaGetErrorName(status));
}

template <class Kernel, class... Arguments>
void launch(Kernel kernel, dim3 grid, dim3 block, Arguments... arguments) {
  kernel<<<grid, block>>>(arguments...);
  check_cuda(cudaGetLastError());
}

inline void wait_for_kernels() { check_cuda(cudaDeviceSynchronize()); }
#else
inline constexpr bool on_gpu = false;

using gridlog::cpu::launch;

inline void wait_for_kernels() {}
#endif

inline constexpr std::uint64_t min_ring_size = 512 << 10;

inline gridlog::options make_ring_options(
    std::uint64_t size, gridlog::ring_placement placement = gridlog::ring_placement::host) {
  gridlog::options settings;
  settings.ring_size = size;
  settings.placement = placement;
  return settings;
}
