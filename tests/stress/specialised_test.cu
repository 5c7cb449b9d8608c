// A warp-specialized sm_90a kernel: one warp group releases registers with setmaxnreg, and logs.
#include <doctest/doctest.h>

#include "support/kernel.hpp"
#include "support/text.hpp"

namespace {

constexpr int group_size = 128;
constexpr int stage_count = 40;
constexpr int accumulator_count = 200;

__global__ void __launch_bounds__(3 * group_size, 1) run_specialized(float* sums) {
  __shared__ volatile float stage_value;
  if (threadIdx.x < group_size) {
    asm volatile("setmaxnreg.dec.sync.aligned.u32 24;");
    for (int stage = 0; stage < stage_count; ++stage) {
      if (threadIdx.x == 0) stage_value = stage;
      GRIDLOG_PRINTF("stage %d thread %d\n", stage, threadIdx.x);
      asm volatile("bar.sync 1, 384;\nbar.sync 2, 384;" ::: "memory");
    }
  } else {
    asm volatile("setmaxnreg.inc.sync.aligned.u32 240;");
    float accumulators[accumulator_count] = {};
    for (int stage = 0; stage < stage_count; ++stage) {
      asm volatile("bar.sync 1, 384;" ::: "memory");
#pragma unroll
      for (float& accumulator : accumulators) accumulator += stage_value;
      asm volatile("bar.sync 2, 384;" ::: "memory");
    }
    float sum = 0;
#pragma unroll
    for (const float accumulator : accumulators) sum += accumulator;
    sums[blockIdx.x * 2 * group_size + threadIdx.x - group_size] = sum;
  }
}

bool is_hopper() {
  cudaDeviceProp device{};
  return cudaGetDeviceProperties(&device, 0) == cudaSuccess && device.major == 9;
}

}  // namespace

TEST_CASE("a producer warp group that is limited to 24 registers can log" *
          doctest::skip(!is_hopper())) {
  constexpr int block_count = 150;
  float* sums = nullptr;
  check_cuda(cudaMallocHost(&sums, block_count * 2 * group_size * sizeof(float)));
  gridlog::recorder recorder(make_ring_options(min_ring_size));
  launch(run_specialized, block_count, 3 * group_size, sums);
  std::string expected;
  for (int i = 0; i < block_count * group_size * stage_count; ++i) {
    expected +=
        format_c_style("stage %d thread %d\n", i % stage_count, i / stage_count % group_size);
  }
  CHECK(describe_difference(recorder.drain().text(), expected) == "");
  const float expected_sum = accumulator_count * stage_count * (stage_count - 1) / 2;
  CHECK(std::count(sums, sums + block_count * 2 * group_size, expected_sum) ==
        block_count * 2 * group_size);
  check_cuda(cudaFreeHost(sums));
}
