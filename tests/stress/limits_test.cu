// Counter wraparound, and kernels that use all shared memory.
#include <doctest/doctest.h>

#include "support/kernel.hpp"
#include "support/text.hpp"

namespace {

constexpr unsigned row_words = 64;

__global__ void dump_wide_rows(unsigned iteration) {
  unsigned row[row_words];
  for (unsigned i = 0; i < row_words; ++i)
    row[i] = (blockIdx.x * 256 + threadIdx.x) * i + iteration;
  GRIDLOG_DUMP(row);
}

__global__ void log_sparsely(unsigned long long step) {
  const auto block = static_cast<unsigned long long>(blockIdx.y) * gridDim.x + blockIdx.x;
  const unsigned long long index = block * blockDim.x + threadIdx.x;
  if ((index & (step - 1)) == step - 1) GRIDLOG_PRINTF("%llu\n", index);
}

__global__ void fill_shared(unsigned bytes) {
  extern __shared__ char buffer[];
  for (unsigned i = threadIdx.x; i < bytes; i += blockDim.x)
    buffer[i] = i + 1 == bytes ? 0 : 'a' + i % 8;
  if (threadIdx.x == 1023) GRIDLOG_PRINTF("filled\n");
  __syncthreads();
  if (threadIdx.x < 2) GRIDLOG_PRINTF("%s\n", buffer + bytes - 4 + threadIdx.x);
  __syncthreads();
  for (unsigned i = threadIdx.x; i + 1 < bytes; i += blockDim.x)
    GRIDLOG_CHECK(buffer[i] == 'a' + i % 8);
}

}  // namespace

TEST_CASE("a ring works after 4 GiB, and after 2^32 words, have been written") {
  constexpr unsigned record_count = 1U << 20;
  gridlog::recorder recorder;
  for (unsigned iteration = 0; iteration < (1ULL << 32) / record_count / row_words + 2;
       ++iteration) {
    launch(dump_wide_rows, record_count / 256, 256, iteration);
    const gridlog::capture log = recorder.drain();
    REQUIRE(log.report().ok());
    REQUIRE(log.size() == record_count);
    unsigned index = 0;
    unsigned mismatch_count = 0;
    for (const gridlog::record record : log) {
      const unsigned column = index / 31 % row_words;
      if (index % 31 == 0 && record[0][column].as_uint() != index * column + iteration)
        ++mismatch_count;
      ++index;
    }
    REQUIRE(mismatch_count == 0);
  }
}

TEST_CASE("sparse logging works in a grid of more than 2^32 threads, or 2^31 blocks") {
  constexpr unsigned long long step = 1ULL << 28;
  gridlog::recorder recorder;
  for (const auto& [rows, threads] : {std::pair(17U, 512U), std::pair(2304U, 1U)}) {
    launch(log_sparsely, dim3(1U << 20, rows), threads, step);
    const gridlog::capture log = recorder.drain();
    CHECK(log.size() == (std::uint64_t{rows} * threads << 20) / step);
    unsigned long long expected = step - 1;
    for (const gridlog::record record : log) {
      CHECK(record[0].as_uint() == expected);
      CHECK(record.block() * threads + record.thread() == expected);
      expected += step;
    }
  }
}

TEST_CASE("a kernel that uses all shared memory can log from it, and it is not modified") {
  int bytes = 0;
  check_cuda(cudaDeviceGetAttribute(&bytes, cudaDevAttrMaxSharedMemoryPerBlockOptin, 0));
  check_cuda(cudaFuncSetAttribute(fill_shared, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes));
  gridlog::recorder recorder;
  fill_shared<<<2, 1024, bytes>>>(bytes);
  check_cuda(cudaGetLastError());
  CHECK(recorder.drain().text() == "filled\nefg\nfg\nfilled\nefg\nfg\n");
}
