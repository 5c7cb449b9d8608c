#include <doctest/doctest.h>

#include "support/random_program.hpp"

namespace {

program make_sized_program(unsigned seed) {
  if (!on_gpu) return make_program(seed, 2, 100);
  return make_program(seed, seed % 10 == 0 ? 100 : 4, 1024);
}

__global__ void log_and_exit_early(unsigned exiting_thread, unsigned remaining_thread) {
  if (threadIdx.x == exiting_thread) {
#ifdef __CUDA_ARCH__
    __nanosleep(20000);  // the other warps reach the barrier first
#endif
    GRIDLOG_PRINTF("before ");
  }
  if (threadIdx.x / 32 == exiting_thread / 32) return;
  __syncthreads();
  if (threadIdx.x == remaining_thread) GRIDLOG_PRINTF("after ");
}

__global__ void log_grid_stride(int count) {
  const auto first = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
  for (int i = first; i < count; i += static_cast<int>(gridDim.x * blockDim.x)) {
    GRIDLOG_PRINTF("%d\n", i, gridlog::key(i));
  }
}

__global__ void log_extreme_keys() {
  GRIDLOG_PRINTF("huge ", gridlog::key(~0ULL));
  GRIDLOG_PRINTF("large ", gridlog::key(~0U));
  GRIDLOG_PRINTF("none ");
  GRIDLOG_PRINTF("negative ", gridlog::key(-1));
  GRIDLOG_PRINTF("lowest ", gridlog::key(-0x7fffffffffffffffLL - 1));
}

__global__ void log_count_per_lane(unsigned count) {
  for (unsigned i = 0; i < count; ++i) GRIDLOG_PRINTF("%u.%u\n", threadIdx.x, i);
}

__global__ void sync_with_runtime_mask(unsigned mask) {
  if (threadIdx.x < 2) GRIDLOG_PRINTF("a%u ", threadIdx.x);
  __syncwarp(mask);
  if (threadIdx.x < 2) GRIDLOG_PRINTF("b%u ", threadIdx.x);
  __syncwarp(0xffffffff);
  if (threadIdx.x < 2) GRIDLOG_PRINTF("c%u ", threadIdx.x);
}

}  // namespace

TEST_CASE("random programs produce the records of the sequential model") {
  gridlog::recorder recorder;
  std::uint64_t nonempty_launch_count = 0;
  for (unsigned seed = 0; seed < (on_gpu ? 200 : 60); ++seed) {
    CAPTURE(seed);
    const program code = make_sized_program(seed);
    launch_program(code);
    const gridlog::capture log = recorder.drain();
    const std::vector<expected_record> expected = get_expected_records(code);
    REQUIRE(log.report().ok());
    REQUIRE(log.size() == expected.size());
    auto next = expected.begin();
    const auto matches_next = [&](const gridlog::record& actual) {
      const expected_record& reference = *next++;
      return actual.launch() == nonempty_launch_count && actual.block() == reference.block &&
             actual.thread() == reference.thread && actual.sequence() == reference.sequence &&
             actual.key().as_int() == reference.key && actual.text() == reference.text;
    };
    REQUIRE(std::all_of(log.begin(), log.end(), matches_next));
    REQUIRE(next == expected.end());
    nonempty_launch_count += log.empty() ? 0 : 1;
  }
}

TEST_CASE("ring size, placement and host thread count do not change the text") {
  std::vector<program> programs;
  std::string expected;
  for (unsigned seed = 500; seed < 530; ++seed) {
    programs.push_back(make_sized_program(seed));
    expected += get_expected_text(programs.back());
  }
  const std::uint64_t max_ring_size = std::uint64_t{4} << 30;
  const std::pair<gridlog::options, unsigned> variants[] = {
      {make_ring_options(min_ring_size), 1},
      {make_ring_options(max_ring_size), 3},
      {make_ring_options(max_ring_size / 8, gridlog::ring_placement::device), 16}};
  for (auto [settings, threads] : variants) {
    settings.host_threads = threads;
    gridlog::recorder recorder(settings);
    for (const program& code : programs) launch_program(code);
    CHECK(describe_difference(recorder.drain().text(), expected) == "");
  }
}

TEST_CASE("a record from an exited thread precedes the barrier that the thread skipped") {
  gridlog::recorder recorder;
  launch(log_and_exit_early, 50, 96, 70U, 3U);
  std::string expected;
  for (int block = 0; block < 50; ++block) expected += "before after ";
  CHECK(recorder.drain().text() == expected);
}

TEST_CASE("keys make the output of a grid-stride loop independent of the launch dimensions") {
  gridlog::recorder recorder;
  std::string expected;
  for (int i = 0; i < 5000; ++i) expected += format_c_style("%d\n", i);
  for (const auto& [blocks, threads] :
       {std::pair(1U, 1U), std::pair(3U, 50U), std::pair(20U, 7U)}) {
    launch(log_grid_stride, blocks, threads, 5000);
    CHECK(describe_difference(recorder.drain().text(), expected) == "");
  }
}

TEST_CASE("keys of different types are compared by value") {
  gridlog::recorder recorder;
  launch(log_extreme_keys, 1, 1);
  CHECK(recorder.drain().text() == "lowest negative none large huge ");
}

TEST_CASE("many records from one warp are ordered by lane") {
  gridlog::recorder recorder;
  launch(log_count_per_lane, 1, 35, 2500U);
  std::string expected;
  for (unsigned i = 0; i < 35 * 2500; ++i)
    expected += format_c_style("%u.%u\n", i / 2500, i % 2500);
  CHECK(describe_difference(recorder.drain().text(), expected) == "");
}

TEST_CASE("only __syncwarp with a constant full mask starts a warp phase") {
  gridlog::recorder recorder;
  launch(sync_with_runtime_mask, 1, 32, ~0U);
  CHECK(recorder.drain().text() == "a0 b0 a1 b1 c0 c1 ");
}
