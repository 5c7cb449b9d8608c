// The workloads for the typed macros. typed_kernels.cuh is compiled with and without them.
#pragma once

enum class typed_workload {
  integers,
  fixed_floats,
  shortest_floats,
  dump,
  compound,
  failed_check,
  keyed,
  // Only for gridlog.
  equal_lines,
  tile_from_one_block,
  tile_from_grid,
  small_tiles
};

// The printf baseline prints "launch 100", so gridlog's launch numbers must have three digits too.
constexpr int warmup_launch_count = 100;

// The number of floats per thread, and whether its loop has `#pragma unroll`.
enum class scale_mode { one, four_unrolled, four };

struct typed_kernel_set {
  // `record_count` must be less than 256 or a multiple of 1024.
  void (*launch_workload)(typed_workload kind, int record_count);
  void (*print_repeatedly)(int block_count, int thread_count, int repeat_count);
  void (*scale_array)(const float* input, float* output, int count, scale_mode mode,
                      bool use_assert);
};

extern const typed_kernel_set native_typed_kernels;
extern const typed_kernel_set logged_typed_kernels;
