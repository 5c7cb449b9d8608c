// Before including this file, define SELECT_STATEMENT(typed, with_printf) as one of its arguments.
#pragma once

#include <cuda_fp16.h>

#include <algorithm>

#include "typed_workloads.hpp"

#define PRINT_WITH_PREFIX(level, format, ...)                                                \
  printf("[" level "] launch 100 block %u thread %u: " format "\n", blockIdx.x, threadIdx.x, \
         __VA_ARGS__)

namespace {

template <typed_workload Kind>
__global__ void log_once() {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  [[maybe_unused]] const int value = i % 100003 * 7919;
  if constexpr (Kind == typed_workload::integers) {
    SELECT_STATEMENT(GRIDLOG_INFO("item {} value {}", i, value),
                     PRINT_WITH_PREFIX("info", "item %d value %d", i, value));
  } else if constexpr (Kind == typed_workload::fixed_floats) {
    SELECT_STATEMENT(GRIDLOG_WARN("x = {:.3f}, y = {:12.4e}", i * 0.37F, 1.0 / (i + 3)),
                     PRINT_WITH_PREFIX("warn", "x = %.3f, y = %12.4e", i * 0.37F, 1.0 / (i + 3)));
  } else if constexpr (Kind == typed_workload::shortest_floats) {
    const float x = i % 9973 / 100.0F;
    SELECT_STATEMENT(GRIDLOG_DEBUG("{} is {}", "x", x),
                     PRINT_WITH_PREFIX("debug", "%s is %g", "x", x));
  } else if constexpr (Kind == typed_workload::dump) {
    SELECT_STATEMENT(GRIDLOG_DUMP(i, value), PRINT_WITH_PREFIX("info", "i=%d value=%d", i, value));
  } else if constexpr (Kind == typed_workload::compound) {
    const __half half_value = i % 512 * 0.25F;
    const int3 position{i, i / 7, value};
    const int pair[] = {i % 5, i % 11};
    SELECT_STATEMENT(GRIDLOG_TRACE("{:.2f} {} {}", half_value, position, gridlog::span(pair, 2)),
                     PRINT_WITH_PREFIX("trace", "%.2f (%d, %d, %d) [%d, %d]", float(half_value),
                                       position.x, position.y, position.z, pair[0], pair[1]));
  } else if constexpr (Kind == typed_workload::failed_check) {
    // One line, so that both variants have the same __LINE__.
    // clang-format off
    SELECT_STATEMENT(GRIDLOG_CHECK(i < 0, "{}", i), PRINT_WITH_PREFIX("error", "%s:%d: check failed: i < 0: %d", __FILE__, __LINE__, i));
    // clang-format on
  } else if constexpr (Kind == typed_workload::keyed) {
    const unsigned key = i * 2654435761U % (gridDim.x * blockDim.x);
    SELECT_STATEMENT(GRIDLOG_ERROR("value {}", value, gridlog::key(key)),
                     printf("[error] launch 100 key %u: value %d\n", key, value));
  } else if constexpr (Kind == typed_workload::equal_lines) {
    SELECT_STATEMENT(GRIDLOG_INFO("warp {}", threadIdx.x / 32), );
  } else if constexpr (Kind == typed_workload::tile_from_grid) {
    SELECT_STATEMENT(GRIDLOG_TILE("all", i / 1024, i % 1024, i * 0.37F, gridlog::key(0)), );
  } else {
    SELECT_STATEMENT(GRIDLOG_TILE("acc", threadIdx.x / 16, threadIdx.x % 16, i * 0.37F), );
  }
}

__global__ void log_tile(int row_count) {
  for (int row = 0; row < row_count; ++row)
    SELECT_STATEMENT(GRIDLOG_TILE("acc", row, threadIdx.x, row * 0.37F + threadIdx.x), );
}

__global__ void log_repeatedly(int repeat_count) {
  for (int i = 0; i < repeat_count; ++i)
    SELECT_STATEMENT(GRIDLOG_INFO("item {} value {}", i, i * threadIdx.x), );
}

template <int Count>
struct alignas(4 * Count) float_vector {
  float elements[Count];
};

template <bool UseAssert>
__device__ __forceinline__ void scale_value(float& value, [[maybe_unused]] int i,
                                            [[maybe_unused]] int k) {
  if constexpr (UseAssert) {
    SELECT_STATEMENT(GRIDLOG_ASSERT(!isnan(value), "value {}.{}", i, k), );
  } else {
    SELECT_STATEMENT(GRIDLOG_CHECK(!isnan(value), "value {}.{}", i, k), );
  }
  value *= 2;
}

template <int Count, bool Unroll, bool UseAssert>
__global__ void scale_values(const float* input, float* output) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  float_vector<Count> values = reinterpret_cast<const float_vector<Count>*>(input)[i];
  if constexpr (Unroll) {
#pragma unroll
    for (int k = 0; k < Count; ++k) scale_value<UseAssert>(values.elements[k], i, k);
  } else {
    for (int k = 0; k < Count; ++k) scale_value<UseAssert>(values.elements[k], i, k);
  }
  reinterpret_cast<float_vector<Count>*>(output)[i] = values;
}

template <typed_workload... Kinds>
void dispatch_workload(typed_workload kind, int record_count) {
  const int thread_count = std::min(record_count, 256);
  ((kind == Kinds ? log_once<Kinds><<<record_count / thread_count, thread_count>>>() : void()),
   ...);
}

void launch_typed_workload(typed_workload kind, int record_count) {
  if (kind == typed_workload::tile_from_one_block)
    return log_tile<<<1, 1024>>>(record_count / 1024);
  dispatch_workload<typed_workload::integers, typed_workload::fixed_floats,
                    typed_workload::shortest_floats, typed_workload::dump, typed_workload::compound,
                    typed_workload::failed_check, typed_workload::keyed,
                    typed_workload::equal_lines, typed_workload::tile_from_grid,
                    typed_workload::small_tiles>(kind, record_count);
}

void print_repeatedly(int block_count, int thread_count, int repeat_count) {
  log_repeatedly<<<block_count, thread_count>>>(repeat_count);
}

template <int Count, bool Unroll>
void launch_scale_kernel(const float* input, float* output, int count, bool use_assert) {
  const auto kernel =
      use_assert ? scale_values<Count, Unroll, true> : scale_values<Count, Unroll, false>;
  kernel<<<count / (Count * 256), 256>>>(input, output);
}

void scale_array(const float* input, float* output, int count, scale_mode mode, bool use_assert) {
  const auto launch = mode == scale_mode::one             ? launch_scale_kernel<1, false>
                      : mode == scale_mode::four_unrolled ? launch_scale_kernel<4, true>
                                                          : launch_scale_kernel<4, false>;
  launch(input, output, count, use_assert);
}

constexpr typed_kernel_set local_typed_kernels{launch_typed_workload, print_repeatedly,
                                               scale_array};

}  // namespace
