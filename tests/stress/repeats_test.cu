// Runs one program repeatedly under varying settings and load.
#include <doctest/doctest.h>
#include <unistd.h>

#include <atomic>
#include <thread>

#include "support/random_program.hpp"

namespace {

program make_barrier_program(unsigned blocks) {
  program code = make_program(2, 1, 64);
  code.grid[0] = blocks;
  code.grid[1] = code.grid[2] = code.block[1] = code.block[2] = 1;
  code.block[0] = 200;
  for (unsigned step = 1; step < program::step_count; step += 3) {
    code.operations[step] = operation::barrier;
  }
  return code;
}

__global__ void spin_cycles(long long cycles) {
  for (const long long start = clock64(); clock64() - start < cycles;) {
  }
}

// Keeps every CPU core busy until it is destroyed.
class cpu_load {
 public:
  cpu_load() {
    for (unsigned i = 0; i < std::thread::hardware_concurrency(); ++i) {
      threads_.emplace_back([this] {
        while (!is_stopping_) {
        }
      });
    }
  }
  ~cpu_load() {
    is_stopping_ = true;
    for (std::thread& thread : threads_) thread.join();
  }

 private:
  std::atomic<bool> is_stopping_ = false;
  std::vector<std::thread> threads_;
};

__global__ void log_every_macro() {
  __shared__ char name[8];
  if (threadIdx.x < 8) name[threadIdx.x] = "shared\0"[threadIdx.x];
  __syncthreads();
  const float2 position{0.5F, 1.0F * threadIdx.x};
  GRIDLOG_INFO("{} {}", name, gridlog::span(&position.x, 1));
  if (threadIdx.x % 3 == 0) GRIDLOG_DUMP(position);
  __syncwarp();
  GRIDLOG_TILE("t", threadIdx.x / 8, threadIdx.x % 8, position.y);
  GRIDLOG_CHECK(threadIdx.x != 5);
}

}  // namespace

TEST_CASE("1,000 runs produce identical text across ring sizes, host threads and load") {
  const program code = make_barrier_program(120);
  const std::string expected = get_expected_text(code);
  REQUIRE(expected.size() > min_ring_size);
  cudaStream_t other_stream = nullptr;
  check_cuda(cudaStreamCreateWithFlags(&other_stream, cudaStreamNonBlocking));
  int match_count = 0;
  const auto run_variants = [&](bool has_gpu_load) {
    for (const std::uint64_t mebibytes : {0, 1, 2, 8, 32}) {
      for (const unsigned host_threads : {1, 2, 5, 16}) {
        gridlog::options settings = make_ring_options(std::max(mebibytes << 20, min_ring_size));
        settings.host_threads = host_threads;
        gridlog::recorder recorder(settings);
        for (int run = 0; run < 25; ++run) {
          if (has_gpu_load) spin_cycles<<<50 + 9 * run, 1024, 0, other_stream>>>(40'000LL * run);
          launch_program(code);
          match_count += recorder.drain().text() == expected ? 1 : 0;
        }
      }
    }
  };
  run_variants(false);
  const cpu_load load;
  run_variants(true);
  CHECK(match_count == 1000);
}

TEST_CASE("no record is lost if the collector is stopped while writers are blocked") {
  const program code = make_barrier_program(100);
  const std::string launch_text = get_expected_text(code);
  gridlog::recorder recorder(make_ring_options(min_ring_size));
  // The last pause exceeds the timeout after which the collector skips a corrupted packet.
  for (const std::string seconds : {"0.01", "0.2", "3.5"}) {
    std::string expected;
    for (int i = 0; i < 50; ++i) expected += launch_text;
    for (int i = 0; i < 50; ++i) launch_program(code);
    const std::string pid = std::to_string(getpid());
    const std::string command = "kill -STOP " + pid + "; sleep " + seconds + "; kill -CONT " + pid;
    REQUIRE(std::system(command.c_str()) == 0);
    CHECK(cudaStreamQuery(nullptr) == cudaErrorNotReady);
    const gridlog::capture log = recorder.drain();
    CHECK(log.report().ok());
    CHECK(describe_difference(log.text(), expected) == "");
  }
}

TEST_CASE("every macro works with both ring placements: workload for the sanitizer") {
  const program code = make_barrier_program(12);
  for (const auto placement : {gridlog::ring_placement::host, gridlog::ring_placement::device}) {
    const bool is_host = placement == gridlog::ring_placement::host;
    gridlog::recorder recorder(make_ring_options(min_ring_size * (is_host ? 1 : 16), placement));
    launch_program(code);
    CHECK(describe_difference(recorder.drain().text(), get_expected_text(code)) == "");
    launch(log_every_macro, 2, 64);
    CHECK(recorder.drain().size() == 2 * (64 + 22 + 64 + 1));
  }
}
