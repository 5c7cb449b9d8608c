// Scenarios that produce the captures for the command's tests. The first argument is the scenario
// name, and the second is a numeric parameter.
#include <unistd.h>

#include <climits>
#include <cmath>
#include <cstdlib>
#include <cstring>

#include "support/kernel.hpp"
#ifdef __CUDACC__
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_fp8.h>

#include <cuda/std/complex>
#endif

namespace {

struct cell {
  int id;
  double weight;
};

__host__ __device__ auto gridlog_format_as(const cell& value) {
  return GRIDLOG_FORMAT("cell {} of {}", value.id, value.weight);
}

__global__ void log_lines() {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  GRIDLOG_PRINTF("%u is %s\n", i, i % 3 == 0 ? "a third" : "not");
  __syncthreads();
  const float half = static_cast<float>(i) / 2;
  if (i % 2 == 0) GRIDLOG_DUMP(i, half);
  __syncwarp();
  GRIDLOG_WARN("warp {}", threadIdx.x / 32);
  GRIDLOG_DEBUG("{}", gridlog::span(&"a longer word"[i % 5], i % 7));
}

__global__ void log_with_keys(int count) {
  const auto step = static_cast<int>(gridDim.x * blockDim.x);
  for (auto i = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x); i < count; i += step) {
    GRIDLOG_INFO("item {}", i, gridlog::key(50 - i));
  }
}

__global__ void log_tiles() {
  const int row = static_cast<int>(threadIdx.x) / 4;
  const int column = static_cast<int>(threadIdx.x) % 4;
  GRIDLOG_TILE("acc", row + 10, column, static_cast<float>(threadIdx.x) / 10);
  if (threadIdx.x != 5) GRIDLOG_TILE("../ids", row, column, LLONG_MAX - threadIdx.x);
  GRIDLOG_TILE("clash", 0, 0, threadIdx.x);
}

__global__ void log_extreme_values(const void* address) {
  const char* const null_string = nullptr;
  const int triple[] = {1, -2, 3};
  GRIDLOG_INFO("{} {} {} {}", LLONG_MIN, ULLONG_MAX, 1LL << 52, ~__uint128_t{0});
  GRIDLOG_INFO("{} {} {} {} {}", 0.1F, 1.0, -0.0, NAN, -INFINITY);
  GRIDLOG_INFO("{} {} {} {}", "caf\xc3\xa9 \"a,b\"\n", "\xff\\", "", null_string);
  GRIDLOG_INFO("{} {} {} {} {}", true, 'c', triple, cell{7, 0.5}, address);
  GRIDLOG_INFO("{}{}{}{}{}", "=1+1", "+2", "-3", " @x", "'y");
  GRIDLOG_DUMP(-triple[0], triple[1]);
  GRIDLOG_PRINTF("%ls %c%*d\n", L"\u03c0", 0, 3, 4);
  GRIDLOG_CHECK(address == nullptr, "at {}", 1);
#ifdef __CUDACC__
  GRIDLOG_INFO("{} {} {} {} {} {}", __float2half(1.5F), __float2bfloat16(-3), __nv_fp8_e4m3(448.F),
               __nv_fp8_e5m2(0.25F), make_int2(1, 2), cuda::std::complex<float>(1, -2));
#endif
}

// Thread 35 of block 1 logs the first differing value. Thread 0 logs it again after the barrier.
__global__ void log_sums(unsigned ulps, const void* address) {
  const unsigned bits = 0x3f800000 + (blockIdx.x == 1 ? ulps : 0);
  float perturbed = 0;
  memcpy(&perturbed, &bits, sizeof perturbed);
  const float partial = threadIdx.x == 35 ? perturbed : 1;
  GRIDLOG_DUMP(address, partial);
  __syncthreads();
  if (threadIdx.x == 0) GRIDLOG_INFO("total {}", perturbed);
}

__global__ void log_steps(unsigned last_thread) {
  GRIDLOG_INFO("start");
  if (threadIdx.x == last_thread) GRIDLOG_INFO("one more");
}

__global__ void log_moved_steps(unsigned last_thread) {
  GRIDLOG_INFO("start");
  if (threadIdx.x == last_thread) GRIDLOG_INFO("one more");
}

__global__ void log_mixed_keys(unsigned logging_thread) {
  if (threadIdx.x == logging_thread) GRIDLOG_INFO("me");
  GRIDLOG_INFO("item", gridlog::key(threadIdx.x));
}

__global__ void log_scattered() {
  const unsigned message = blockIdx.x % 4;
  if (blockIdx.x / 4 == 0) GRIDLOG_INFO("early {}", message);
  if (blockIdx.x / 4 == 1) GRIDLOG_INFO("midway {}", message);
  if (blockIdx.x / 4 == 2) GRIDLOG_INFO("late {}", message);
}

__global__ void log_shared_key(unsigned logging_thread) {
  if (threadIdx.x == logging_thread) GRIDLOG_INFO("one", gridlog::key(7));
  if (threadIdx.x == 1) GRIDLOG_INFO("another", gridlog::key(7));
}

__global__ void log_flood(unsigned count) {
  for (unsigned i = 0; i < count; ++i) GRIDLOG_PRINTF("%u %u %u\n", blockIdx.x, threadIdx.x, i);
}

__global__ void print_coordinates(unsigned step) {
  GRIDLOG_PRINTF("%u: %u %u %u, %u %u %u\n", step, blockIdx.x, blockIdx.y, blockIdx.z, threadIdx.x,
                 threadIdx.y, threadIdx.z);
}

// Launches with equal block and warp counts, and different dimensions.
void launch_dimensions(gridlog::recorder& recorder) {
  launch(print_coordinates, dim3(4, 3), dim3(8, 5), 0U);
  launch(print_coordinates, 12, 40, 1U);
  launch(print_coordinates, dim3(2, 3, 2), dim3(2, 5, 4), 2U);
  const gridlog::capture log = recorder.drain();
  log.write();
  log.save("saved.glog");
}

__global__ void print_large_integers() {
  const long long large = (1LL << 53) + 1;
  GRIDLOG_DUMP(large, gridlog::key(large));
  GRIDLOG_INFO("{} {}", ULLONG_MAX, 0.1);
  GRIDLOG_PRINTF("%d\n", threadIdx.x - 1);
}

// Blocks 2 and above, and warp 2 of every block, never log.
__global__ void log_and_hang() {
  if (blockIdx.x > 1 || threadIdx.x >= 64) return;
  GRIDLOG_INFO("thread {} has begun", threadIdx.x);
  if (blockIdx.x == 1 && threadIdx.x >= 48) {
    GRIDLOG_INFO("stuck");
#ifdef __CUDA_ARCH__
    for (const long long start = clock64(); clock64() - start < 40'000'000'000LL;) {
    }
#else
    sleep(20);
#endif
  }
}

__global__ void fail_assertion() { GRIDLOG_ASSERT(threadIdx.x < 1, "{} is too far", threadIdx.x); }

void log_everything() {
  {
    gridlog::recorder recorder;
    launch(log_lines, 3, 40);
    launch(log_with_keys, 2, 33, 100);
    recorder.dump();
    launch(log_tiles, 1, 12);
    launch(log_extreme_values, 1, 1, reinterpret_cast<const void*>(0x1000));
  }
  gridlog::options settings;
  settings.prefix = "{launch}/{thread}";
  settings.table = true;
  const gridlog::recorder second(settings);
  launch(log_lines, 1, 3);
}

void record_around_fork() {
  {
    const gridlog::recorder first;
    if (fork() == 0) {
      close(STDOUT_FILENO);
      close(STDERR_FILENO);
      sleep(2);
      _exit(0);
    }
  }
  const gridlog::recorder second;
  launch(log_steps, 1, 1, 0U);
}

int run_scenario(const std::string& name, unsigned parameter) {
  if (name == "everything") return log_everything(), 0;
  if (name == "fork") return record_around_fork(), 0;
  gridlog::recorder recorder;
  if (name == "lines") launch(log_lines, 3, 70);
  if (name == "keyed") launch(log_with_keys, parameter, 16, 100);
  if (name == "sums")
    launch(log_sums, 3, 64, parameter, reinterpret_cast<const void*>(0x1000L * getpid()));
  if (name == "steps") launch(log_steps, 2, 4, parameter);
  if (name == "moved") launch(log_moved_steps, 2, 4, parameter);
  if (name == "mixed") launch(log_mixed_keys, 1, 8, parameter);
  if (name == "scattered") launch(log_scattered, 12, 1);
  if (name == "shared-key") launch(log_shared_key, 1, 3, parameter);
  if (name == "flood") launch(log_flood, 4, 64, parameter);
  if (name == "dimensions") launch_dimensions(recorder);
  if (name == "large-integers") launch(print_large_integers, 1, 2);
  if (name == "hang") launch(log_and_hang, 5, 96);
  if (name == "exit") launch(log_steps, 2, 4, parameter), std::exit(0);
  if (name == "saved") {
    launch(log_steps, 1, 2, 0U);
    recorder.dump([](std::string_view /*text*/) {});
    launch(log_steps, 1, 2, 1U);
    if (on_gpu) launch(fail_assertion, 1, 2);
    const gridlog::capture log = recorder.drain();
    log.write();
    log.save("saved.glog");
    return 0;
  }
  return recorder.dump().ok() ? 0 : 2;
}

}  // namespace

int main(int argc, char** argv) {
  try {
    return run_scenario(argv[1], argc > 2 ? static_cast<unsigned>(std::stoul(argv[2])) : 0);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "caught: %s\n", error.what());
    return 1;
  }
}
