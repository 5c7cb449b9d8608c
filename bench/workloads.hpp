// The benchmark workloads. kernels.cuh is compiled once for each definition of PRINT.
#pragma once

#include <cuda_runtime_api.h>

enum class workload {
  integers,
  floats,
  strings,
  one_lane,
  one_thread,
  divergent,
  barriers,
  long_strings,
  forty_arguments,
  many_sites,
  small_launches,
  // Only for printf.
  runtime_format,
  runtime_format_loop,
  local_text,
  many_formats
};

struct matrix_operands {
  const float* left;
  const float* right;
  float* product;
  int size;  // a multiple of 16
};

struct kernel_set {
  void (*launch_without_logging)(cudaStream_t stream);
  cudaError_t (*synchronize_stream)(cudaStream_t stream);
  cudaError_t (*synchronize_device)();
  // `line_count` must be less than 256 or a multiple of 256.
  void (*launch_workload)(workload kind, int line_count);
  void (*multiply_matrices)(const matrix_operands& operands);
  void (*reduce_values)(const float* values, float* sums, int count);
};

extern const kernel_set native_kernels;
extern const kernel_set logged_kernels;

// A baseline log in device memory, with one atomic and one store for each record.
struct simple_log {
  struct alignas(16) entry {
    unsigned thread;
    int values[3];
  };
  unsigned* count;
  entry* entries;
};

// If the compiler can prove that a warp's atomics share an address, it merges them into one.
void store_each_record(const simple_log& log, int line_count, bool let_compiler_merge);

struct minimal_ring {
  unsigned* words;  // in host memory, large enough for all packets
  unsigned* head;
};

// Stores packets of three integers and a 32-byte header, with no checksum, filter, phase or
// backpressure.
// `kind` is `integers`, `one_lane` or `one_thread`.
void store_minimal_packets(const minimal_ring& ring, workload kind, int line_count);
