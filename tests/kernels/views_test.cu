// Tables and collapsed lines.
#include "support/typed_text.hpp"

namespace {

__global__ void dump_rows() {
  const unsigned row = threadIdx.x * 1000;
  const char* const name = threadIdx.x == 0 ? "é" : "longer";
  GRIDLOG_DUMP(row, name);
  if (threadIdx.x == 0) GRIDLOG_PRINTF("block %u\n", blockIdx.x);
}

__global__ void dump_many_rows() {
  for (unsigned i = 0; i < 600; ++i) GRIDLOG_DUMP(i * i * threadIdx.x);
}

__global__ void log_common_lines() {
  if (threadIdx.x == 5 && blockIdx.x == 1) GRIDLOG_WARN("only {}", threadIdx.x);
  for (int i = 0; i < 2; ++i) GRIDLOG_INFO("twice");
  GRIDLOG_INFO("odd {}", threadIdx.x % 2 == 1);
  if (threadIdx.x < 2 + blockIdx.x / 2) GRIDLOG_INFO("few");
}

__global__ void log_partial_lines() {
  GRIDLOG_PRINTF("hello, ");
  GRIDLOG_PRINTF("%s\n", threadIdx.x == 2 ? "two" : "all");
  __syncthreads();
  GRIDLOG_TILE("t", 0, threadIdx.x, 1);
  __syncthreads();
  GRIDLOG_PRINTF("%u%s", threadIdx.x % 2, threadIdx.x % 2 == 1 ? "\n" : " ");
}

__global__ void log_across_barrier() {
  for (unsigned step = 0; step < 2; ++step) {
    if (threadIdx.x / 2 == step) GRIDLOG_INFO("turn");
    __syncthreads();
  }
}

__global__ void log_unique_then_common() {
  if (blockIdx.x + threadIdx.x == 0) GRIDLOG_INFO("hello");
  __syncwarp();
  GRIDLOG_INFO("same");
}

__global__ void log_with_keys() {
  for (int step = -2; step < 2; ++step) GRIDLOG_INFO("{}", step < 0, gridlog::key(step));
}

constexpr int long_log_steps = 12'000;

__global__ void log_many_steps() {
  for (int step = 0; step < long_log_steps; ++step) {
    GRIDLOG_PRINTF("step %d", step / 2);
    GRIDLOG_PRINTF("\n");
    if (step % 3 == static_cast<int>(threadIdx.x)) GRIDLOG_INFO("mine {}", step);
  }
}

gridlog::options make_collapse_options(const char* prefix = gridlog::options{}.prefix) {
  gridlog::options settings;
  settings.collapse = true;
  settings.prefix = prefix;
  return settings;
}

}  // namespace

TEST_CASE("a table has one header per site and launch, and aligned rows") {
  gridlog::options settings;
  settings.table = true;
  gridlog::recorder recorder(settings);
  launch(dump_rows, 2, 2);
  launch(dump_rows, 1, 1);
  CHECK(recorder.drain().text() ==
        "launch  block  thread   row    name\n"
        "     0      0       0     0       é\n"
        "     0      0       1  1000  longer\n"
        "     0      1       0     0       é\n"
        "     0      1       1  1000  longer\n"
        "block 0\nblock 1\n"
        "launch  block  thread  row  name\n"
        "     1      0       0    0     é\n"
        "block 0\n");

  launch(dump_many_rows, 1, 64);
  std::string expected = "launch  block  thread  i * i * threadIdx.x\n";
  for (unsigned n = 0; n < 64 * 600; ++n) {
    expected +=
        format_c_style("     2      0  %6u  %19u\n", n / 600, n % 600 * (n % 600) * (n / 600));
  }
  CHECK(describe_difference(recorder.drain().text(), expected) == "");
}

TEST_CASE("identical lines print once with their thread ranges, and per-thread order is kept") {
  CHECK(get_kernel_text(make_collapse_options(), log_common_lines, 3, 64) ==
        "[warn] launch 0 block 1 thread 5: only 5\n"
        "[info] launch 0 blocks 0-2 threads 0-63: twice\n"
        "[info] launch 0 blocks 0-2 threads 0-63: twice\n"
        "[info] launch 0 blocks 0-2 threads 0-62 step 2: odd false\n"
        "[info] launch 0 blocks 0-2 threads 1-63 step 2: odd true\n"
        "[info] launch 0 blocks 0-1 threads 0-1; block 2 threads 0-2: few\n");
}

TEST_CASE("complete printf lines collapse, and a line written by several threads does not") {
  CHECK(get_kernel_text(make_collapse_options(), log_partial_lines, 1, 4) ==
        "launch 0 block 0 threads 0-1,3: hello, all\n"
        "hello, two\n"
        "t: launch 0 block 0 step 0, 1 x 4\n  | 0 1 2 3\n0 | 1 1 1 1\n"
        "0 1\n0 1\n");
}

TEST_CASE("lines do not collapse across a barrier, and threads are listed with any prefix") {
  CHECK(get_kernel_text(make_collapse_options("{thread}>"), log_across_barrier, 1, 4) ==
        "0-1> turn\n2-3> turn\n");
  CHECK(get_kernel_text(make_collapse_options(""), log_across_barrier, 1, 3) ==
        "launch 0 block 0 threads 0-1: turn\nturn\n");
}

TEST_CASE("a line from only one warp does not prevent the next line from collapsing") {
  CHECK(get_kernel_text(make_collapse_options("{block}.{thread}"), log_unique_then_common, 2, 64) ==
        "0.0 hello\n0-1.0-63 same\n");
}

TEST_CASE("keyed lines collapse into key ranges") {
  CHECK(get_kernel_text(make_collapse_options("{where}:"), log_with_keys, 1, 1) ==
        "launch 0 keys -2 to -1: true\nlaunch 0 keys 0-1: false\n");
  CHECK(get_kernel_text(make_collapse_options("{where}:"), log_with_keys, 2, 3) ==
        "launch 0 keys -2 to -1, 12 times: true\nlaunch 0 keys 0-1, 12 times: false\n");
}

TEST_CASE("a long log collapses identically for any host thread count") {
  std::string expected;
  for (int step = 0; step < long_log_steps; ++step) {
    expected += "launch 0 block 0 threads 0-2: step " + std::to_string(step / 2) + "\n";
    expected += std::to_string(step % 3) + " mine " + std::to_string(step) + "\n";
  }
  for (const unsigned threads : {1U, 2U, 5U}) {
    gridlog::options settings = make_collapse_options("{thread}");
    settings.host_threads = threads;
    CHECK(describe_difference(get_kernel_text(settings, log_many_steps, 1, 3), expected) == "");
  }
}
