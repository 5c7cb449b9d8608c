// clang-format off
#include "support/kernel.hpp"
#include <cooperative_groups.h>
// clang-format on
#include <doctest/doctest.h>

#include <cub/block/block_reduce.cuh>

#include "support/text.hpp"

namespace {

// The last thread logs before the barrier and thread 0 after it, which is the reverse of thread
// order.
template <class Barrier>
__device__ void log_across(Barrier barrier) {
  if (threadIdx.x == blockDim.x - 1) GRIDLOG_PRINTF("(");
  const int result = barrier();
  if (threadIdx.x == 0) GRIDLOG_PRINTF("%d)", result);
}

__global__ void run_every_barrier() {
  log_across([] { return __syncthreads_and(threadIdx.x < 5); });
  log_across([] { return __syncthreads_or(threadIdx.x < 5); });
  log_across([] { return ::__syncthreads_count(threadIdx.x < 5); });
  log_across([] { return cooperative_groups::this_thread_block().sync(), 7; });
  log_across([] { return cooperative_groups::sync(cooperative_groups::this_thread_block()), 8; });
  log_across([] { return cub::BlockReduce<int, 96>().Sum(1); });
}

__global__ void pair_with_raw_barrier() {
  __shared__ int message;
  for (int iteration = 0; iteration < 3; ++iteration) {
    if (threadIdx.x < 32) {
      message = iteration;
      asm volatile("barrier.sync 0;" ::: "memory");
      asm volatile("barrier.sync 0;" ::: "memory");
    } else {
      cooperative_groups::this_thread_block().sync();
      if (threadIdx.x == 32) GRIDLOG_PRINTF("%d", message);
      cooperative_groups::this_thread_block().sync();
    }
  }
}

// Block 0 is still logging while millions of others pass their barriers.
__global__ void log_in_slow_block() {
  for (int iteration = 0; iteration < (blockIdx.x == 0 ? 300 : 1); ++iteration) {
    if (blockIdx.x == 0 && threadIdx.x % 32 == 0) GRIDLOG_PRINTF("%d.%u ", iteration, threadIdx.x);
    __syncthreads();
  }
}

__global__ void log_between_barriers(int tag) {
  for (int iteration = 0; iteration < 20; ++iteration) {
    if (threadIdx.x % 32 == 0) GRIDLOG_PRINTF("%d.%d.%u ", tag, iteration, threadIdx.x);
    __syncthreads();
  }
}

}  // namespace

TEST_CASE("every form of block barrier starts a phase and returns its result") {
  gridlog::recorder recorder;
  launch(run_every_barrier, 2, 96);
  CHECK(recorder.drain().text() == "(0)(1)(5)(7)(8)(96)(0)(1)(5)(7)(8)(96)");
}

TEST_CASE("a tracked barrier pairs with a raw PTX barrier") {
  gridlog::recorder recorder;
  launch(pair_with_raw_barrier, 1, 64);
  CHECK(recorder.drain().text() == "012");
}

TEST_CASE("barriers in other blocks do not affect the record order of a block that logs") {
  gridlog::recorder recorder;
  launch(log_in_slow_block, 4'000'000, 128);
  std::string expected;
  for (int i = 0; i < 300 * 4; ++i) expected += format_c_style("%d.%d ", i / 4, i % 4 * 32);
  CHECK(describe_difference(recorder.drain().text(), expected) == "");
}

TEST_CASE("launches on different streams are printed in submission order") {
  gridlog::recorder recorder;
  cudaStream_t streams[8];
  for (cudaStream_t& stream : streams)
    check_cuda(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  std::string expected;
  for (int tag = 0; tag < 200; ++tag) {
    log_between_barriers<<<3, 128, 0, streams[tag * 5 % 8]>>>(tag);
    for (int i = 0; i < 3 * 20 * 4; ++i)
      expected += format_c_style("%d.%d.%d ", tag, i / 4 % 20, i % 4 * 32);
  }
  CHECK(describe_difference(recorder.drain().text(), expected) == "");
  for (cudaStream_t stream : streams) check_cuda(cudaStreamDestroy(stream));
}
