// Define PRINT before including this file. Also define SUPPORTS_RUNTIME_FORMATS and
// LIMITED_TO_32_ARGUMENTS if they apply to PRINT.
#pragma once

#include <algorithm>
#include <stdexcept>

#include "workloads.hpp"

namespace {

constexpr int threads_per_block = 256;
constexpr int tile_size = 16;

__device__ unsigned get_global_index() { return blockIdx.x * blockDim.x + threadIdx.x; }

__global__ void print_integers() {
  PRINT("block %d thread %d value %d\n", blockIdx.x, threadIdx.x,
        static_cast<int>(get_global_index() * 7919));
}

__global__ void print_floats() {
  const unsigned i = get_global_index();
  PRINT("x=%f y=%e z=%g\n", i * 0.37F, 1.0 / (i + 3), sqrtf(i));
}

__global__ void print_strings() {
  const unsigned i = get_global_index();
  PRINT("%d is %s\n", i, i % 2 == 0 ? "an even number" : "odd");
}

__global__ void print_from_one_lane() {
  const unsigned i = get_global_index();
  if (i % 32 == 0) PRINT("warp %d value %d\n", i / 32, static_cast<int>(i * 7919));
}

__global__ void print_in_loop(int line_count) {
  for (int i = 0; i < line_count; ++i) PRINT("step %d value %d\n", i, i * 7919);
}

__global__ void print_divergent() {
  const unsigned i = get_global_index();
  switch (i * 2654435761U >> 30) {
    case 0: PRINT("%u went north\n", i); break;
    case 1: PRINT("%8x went east by %5d\n", i, threadIdx.x); break;
    case 2: PRINT("%u went south by %.2f\n", i, i * 0.01); break;
    default: PRINT("%llu went west\n", i * 1000003ULL);
  }
}

__global__ void print_with_barriers() {
  for (int step = 0; step < 16; ++step) {
    PRINT("step %d thread %d\n", step, get_global_index());
    __syncthreads();
  }
}

__device__ char long_text[2001];

__global__ void fill_long_text() {
  long_text[get_global_index() % 2000] = 'a' + get_global_index() % 2000 % 23;
}

// Each lane prints a different string.
__global__ void print_long_strings() { PRINT("%s\n", long_text + 984 + threadIdx.x % 32); }

#define TEN_FIELDS "%u %x %u %x %u %x %u %x %u %x"
#define TEN_VALUES(i) i, i + 1, i * 2, i * 3, i ^ 4, i / 5, i % 6, i * 77, ~(i), i + 9

__global__ void print_forty_arguments() {
  const unsigned i = get_global_index();
  const unsigned j = i * 7919;
#ifdef LIMITED_TO_32_ARGUMENTS
  PRINT(TEN_FIELDS TEN_FIELDS, TEN_VALUES(i), TEN_VALUES(j));
  PRINT(TEN_FIELDS TEN_FIELDS "\n", TEN_VALUES(j), TEN_VALUES(i));
#else
  PRINT(TEN_FIELDS TEN_FIELDS TEN_FIELDS TEN_FIELDS "\n", TEN_VALUES(i), TEN_VALUES(j),
        TEN_VALUES(j), TEN_VALUES(i));
#endif
}

#define SITE(name) \
  if (--site_selector == 0) PRINT("site " name " thread %u\n", get_global_index());
#define TEN_SITES(a) \
  SITE(a "0")        \
  SITE(a "1")        \
  SITE(a "2") SITE(a "3") SITE(a "4") SITE(a "5") SITE(a "6") SITE(a "7") SITE(a "8") SITE(a "9")

__global__ void print_many_sites() {
  unsigned site_selector = 1 + get_global_index() / 8 % 30;
  TEN_SITES("a") TEN_SITES("b") TEN_SITES("c")
}

#ifdef SUPPORTS_RUNTIME_FORMATS
constexpr int format_count = 10'000;
__device__ char format_table[format_count][24];

__global__ void fill_format_table() {
  char* const format = format_table[get_global_index() % format_count];
  memcpy(format, "site 0000 thread %u\n", 21);
  for (unsigned remaining = get_global_index() % format_count, digit_index = 8; remaining != 0;
       remaining /= 10)
    format[digit_index--] = '0' + remaining % 10;
}

__global__ void print_many_formats() {
  PRINT(format_table[get_global_index() / 8 % format_count], get_global_index());
}

// Not const, so the format is unknown at compile time.
__device__ char mutable_format[] = "block %d thread %d value %d\n";

__global__ void print_runtime_format(int repeat_count) {
  for (int i = 0; i < repeat_count; ++i) {
    PRINT(mutable_format, blockIdx.x, threadIdx.x,
          static_cast<int>((get_global_index() + i) * 7919));
  }
}

__global__ void print_local_text() {
  char text[] = "thread 0000000 built this\n";
  for (unsigned remaining = get_global_index(), digit_index = 13; remaining != 0; remaining /= 10)
    text[digit_index--] += remaining % 10;
  PRINT(text);
}
#endif

__global__ void compute_tiled_product(matrix_operands operands) {
  __shared__ float left[tile_size][tile_size];
  __shared__ float right[tile_size][tile_size];
  const int x = threadIdx.x;
  const int y = threadIdx.y;
  const int row = blockIdx.y * tile_size + y;
  const int column = blockIdx.x * tile_size + x;
  float sum = 0;
  for (int start = 0; start < operands.size; start += tile_size) {
    left[y][x] = operands.left[row * operands.size + start + x];
    right[y][x] = operands.right[(start + y) * operands.size + column];
    __syncthreads();
    for (int k = 0; k < tile_size; ++k) sum += left[y][k] * right[k][x];
    __syncthreads();
  }
  operands.product[row * operands.size + column] = sum;
}

__global__ void compute_tree_sum(const float* values, float* sums) {
  __shared__ float partial[threads_per_block];
  partial[threadIdx.x] = values[get_global_index()];
  __syncthreads();
  for (unsigned stride = threads_per_block / 2; stride != 0; stride /= 2) {
    if (threadIdx.x < stride) partial[threadIdx.x] += partial[threadIdx.x + stride];
    __syncthreads();
  }
  if (threadIdx.x == 0) sums[blockIdx.x] = partial[0];
}

void launch_workload(workload kind, int line_count) {
  const int thread_count = std::min(line_count, threads_per_block);
  const int block_count = line_count / thread_count;
  switch (kind) {
    case workload::integers: return print_integers<<<block_count, thread_count>>>();
    case workload::floats: return print_floats<<<block_count, thread_count>>>();
    case workload::strings: return print_strings<<<block_count, thread_count>>>();
    case workload::one_lane: return print_from_one_lane<<<block_count * 32, thread_count>>>();
    case workload::one_thread: return print_in_loop<<<1, 1>>>(line_count);
    case workload::divergent: return print_divergent<<<block_count, thread_count>>>();
    case workload::barriers: return print_with_barriers<<<block_count / 16, thread_count>>>();
    case workload::long_strings:
      fill_long_text<<<8, 250>>>();
      return print_long_strings<<<block_count, thread_count>>>();
    case workload::forty_arguments: return print_forty_arguments<<<block_count, thread_count>>>();
    case workload::many_sites: return print_many_sites<<<block_count, thread_count>>>();
    case workload::small_launches:
      for (int i = 0; i < line_count / 4; ++i) print_integers<<<1, 4>>>();
      return;
#ifdef SUPPORTS_RUNTIME_FORMATS
    case workload::many_formats:
      fill_format_table<<<format_count / 250, 250>>>();
      return print_many_formats<<<block_count, thread_count>>>();
    case workload::runtime_format: return print_runtime_format<<<block_count, thread_count>>>(1);
    case workload::runtime_format_loop: return print_runtime_format<<<1, 1>>>(line_count);
    case workload::local_text: return print_local_text<<<block_count, thread_count>>>();
#else
    default: throw std::logic_error("this workload needs printf");
#endif
  }
}

void launch_without_logging(cudaStream_t stream) { print_in_loop<<<1, 1, 0, stream>>>(0); }

void multiply_matrices(const matrix_operands& operands) {
  compute_tiled_product<<<dim3(operands.size / tile_size, operands.size / tile_size),
                          dim3(tile_size, tile_size)>>>(operands);
}

void reduce_values(const float* values, float* sums, int count) {
  compute_tree_sum<<<count / threads_per_block, threads_per_block>>>(values, sums);
}

constexpr kernel_set local_kernels{launch_without_logging, cudaStreamSynchronize,
                                   cudaDeviceSynchronize,  launch_workload,
                                   multiply_matrices,      reduce_values};

}  // namespace
