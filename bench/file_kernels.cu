#include <gridlog/gridlog.cuh>

#include "file_kernels.hpp"

namespace {

constexpr unsigned threads_per_block = 256;
constexpr unsigned resident_block_count = 512;

template <log_pattern Pattern>
__global__ void log_items(unsigned record_count, unsigned ulp_offset) {
  constexpr unsigned lane_stride = Pattern == log_pattern::one_lane ? 32 : 1;
  if (threadIdx.x % lane_stride != 0) return;
  const unsigned stride = gridDim.x * blockDim.x / lane_stride;
  for (unsigned i = (blockIdx.x * blockDim.x + threadIdx.x) / lane_stride; i < record_count;
       i += stride) {
    const float x =
        __uint_as_float(__float_as_uint(i % 9973 * 0.37F) + (i % 1000 == 999 ? ulp_offset : 0));
    if constexpr (Pattern == log_pattern::keyed) {
      GRIDLOG_PRINTF("item %u hash %u x %f\n", i, i * 7919, x, gridlog::key(i));
    } else {
      GRIDLOG_PRINTF("item %u hash %u x %f\n", i, i * 7919, x);
    }
  }
}

}  // namespace

void log_records(log_pattern pattern, unsigned record_count, unsigned ulp_offset) {
  const unsigned block_count = pattern == log_pattern::one_per_thread
                                   ? record_count / threads_per_block
                                   : resident_block_count;
  const auto kernel = pattern == log_pattern::keyed      ? log_items<log_pattern::keyed>
                      : pattern == log_pattern::one_lane ? log_items<log_pattern::one_lane>
                                                         : log_items<log_pattern::one_per_thread>;
  kernel<<<block_count, threads_per_block>>>(record_count, ulp_offset);
}
