// The baselines, in a library that has neither gridlog's header nor its link flags.
#include <cstdio>

#define PRINT printf
#define SUPPORTS_RUNTIME_FORMATS
#define LIMITED_TO_32_ARGUMENTS
#include "kernels.cuh"

#define SELECT_STATEMENT(typed, with_printf) with_printf
#include "typed_kernels.cuh"

const kernel_set native_kernels = local_kernels;
const typed_kernel_set native_typed_kernels = local_typed_kernels;

namespace {

template <bool Merged>
__global__ void store_record(simple_log log, unsigned zero) {
  const unsigned i = get_global_index();
  const unsigned slot = atomicAdd(log.count + (Merged ? 0 : i & zero), 1);
  log.entries[slot] = {
      i, {static_cast<int>(blockIdx.x), static_cast<int>(threadIdx.x), static_cast<int>(i * 7919)}};
}

__global__ void store_minimal_packet(minimal_ring ring, unsigned lane_stride, int repeat_count) {
  if (threadIdx.x % lane_stride != 0) return;
  for (int repeat = 0; repeat < repeat_count; ++repeat) {
    const unsigned lane_mask = __activemask();
    const unsigned lane_count = __popc(lane_mask);
    const unsigned rank = __popc(lane_mask & ((1U << threadIdx.x % 32) - 1));
    const unsigned word_offset =
        rank == 0 ? atomicAdd(ring.head, (8 + 3 * lane_count + 7) / 8 * 8) : 0;
    unsigned* const packet = ring.words + __shfl_sync(lane_mask, word_offset, __ffs(lane_mask) - 1);
    for (unsigned column = 0; column < 3; ++column) {
      packet[8 + column * lane_count + rank] = get_global_index() + column;
    }
    if (rank == 0) {
      auto* const header = reinterpret_cast<uint4*>(packet);
      header[0] = header[1] = {lane_mask, word_offset, blockIdx.x, threadIdx.x};
    }
    __threadfence_system();
    __syncwarp(lane_mask);
  }
}

}  // namespace

void store_minimal_packets(const minimal_ring& ring, workload kind, int line_count) {
  if (kind == workload::one_thread) return store_minimal_packet<<<1, 1>>>(ring, 1, line_count);
  const unsigned lane_stride = kind == workload::one_lane ? 32 : 1;
  store_minimal_packet<<<line_count / threads_per_block * lane_stride, threads_per_block>>>(
      ring, lane_stride, 1);
}

void store_each_record(const simple_log& log, int line_count, bool let_compiler_merge) {
  const auto kernel = let_compiler_merge ? store_record<true> : store_record<false>;
  kernel<<<line_count / threads_per_block, threads_per_block>>>(log, 0);
}
