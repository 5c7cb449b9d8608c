// Uses of the name `printf` in user programs. This file also compiles without the drop-in.
#include <cooperative_groups.h>
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <thrust/device_vector.h>
#include <thrust/for_each.h>

#include <cinttypes>
#include <cstdio>
#include <cub/block/block_reduce.cuh>
#include <string>

extern "C" int printf(const char*, ...);

void report_error(const char* format, ...) __attribute__((format(printf, 1, 2)));

namespace project {
using std::printf;
}

struct logger {
  __host__ __device__ void printf(int level) const { ::printf("%d\n", level); }
};

constexpr int host_constant = 3;
constexpr const char* host_format = "%d\n";
enum color { red };

struct flags {
  static const int count = 2;
  unsigned low : 3;
};

struct host_half {
  operator float() const { return bits; }
  short bits;
};

struct string_owner {
  std::string text;
};

__host__ __device__ int print_value(int value) { return std::printf("%d\n", value); }

__global__ void print_every_form(const char* format, flags bits, volatile int* shared, __half half,
                                 __nv_bfloat16 bfloat, const float* __restrict__ values) {
  printf("no arguments\n");
  (printf)("%d %d %d\n", host_constant, flags::count, red);
  ::printf(host_format, *shared);
  project::printf(format, bits.low, values, print_value, nullptr, half, bfloat, threadIdx, bits);
  printf(format);
  printf(format, std::integral_constant<int, 3>{});
  printf(bits.low != 0 ? "%" PRIu64 "\n" : "%" PRIx64 "\n", std::uint64_t{1});
  logger{}.printf(1);
  static_assert(sizeof printf("%d", 1) == sizeof(int));
  *shared = [] { return printf("%d\n", 1); }();
}

struct message {
  char text[16];
};

__global__ void print_parameters(message copied, const __grid_constant__ message in_place) {
  printf(copied.text);
  printf(in_place.text);
  printf(in_place.text, copied.text, in_place.text);
}

__global__ void print_with_libraries() {
  __shared__ cub::BlockReduce<int, 64>::TempStorage storage;
  const int sum = cub::BlockReduce<int, 64>(storage).Sum(1);
  cooperative_groups::this_thread_block().sync();
  printf("%d\n", sum);
}

struct value_printer {
  __device__ void operator()(int value) const { printf("%d\n", value); }
};

void print_on_host(const char* format, long double long_double, __int128 int128,
                   const string_owner& owner) {
  int (*const pointer)(const char*, ...) = printf;
  pointer("%Lf\n", long_double);
  printf("%Lf\n", long_double);
  printf(format, int128, &logger::printf, L"wide", owner.text.c_str(), owner.text.begin());
  printf(format, host_half{});
#ifdef __x86_64__
  printf(format, __float128{});
#endif
  thrust::device_vector<int> values(4);
  printf(format, values[0]);
  thrust::for_each(values.begin(), values.end(), value_printer{});
}
