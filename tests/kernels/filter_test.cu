// The `filter` and `keep` options.
#include "support/typed_text.hpp"

namespace {

__global__ void log_indices() {
  GRIDLOG_PRINTF("%u.%u ", blockIdx.x, threadIdx.y * blockDim.x + threadIdx.x);
}

__global__ void print_coordinates() {
  GRIDLOG_PRINTF("%u%u%u.%u%u%u ", blockIdx.x, blockIdx.y, blockIdx.z, threadIdx.x, threadIdx.y,
                 threadIdx.z);
}

__global__ void log_at_three_sites() {
  GRIDLOG_INFO("a");
  GRIDLOG_PRINTF("b\n");
  GRIDLOG_WARN("c");
}
constexpr int line_of_a = __LINE__ - 4;

__global__ void log_steps(int base) {
  for (int step = 0; step < 3; ++step) {
    GRIDLOG_PRINTF("%u.%u:%d ", blockIdx.x, threadIdx.x, base + step);
    if (step == 1) GRIDLOG_PRINTF("| ");
  }
}

__global__ void log_descending_keys() {
  for (int i = 3; i > 0; --i) GRIDLOG_PRINTF("%u:%d ", threadIdx.x, i, gridlog::key(i));
}

__global__ void log_small_tile() {
  for (int i = 0; i < 2; ++i) GRIDLOG_TILE("t", 0, i, i);
}

gridlog::options make_options(const char* gridlog::options::* field, const char* text) {
  gridlog::options settings = make_no_prefix_options();
  settings.*field = text;
  return settings;
}

std::string get_filtered_text(const std::string& filter) {
  return get_kernel_text(make_options(&gridlog::options::filter, filter.c_str()),
                         log_at_three_sites, 1, 1);
}

template <class Predicate>
void check_threads(const char* filter, Predicate is_selected) {
  std::string expected;
  for (unsigned block = 0; block < 6; ++block) {
    for (unsigned thread = 0; thread < 100; ++thread) {
      if (is_selected(block, thread)) expected += format_c_style("%u.%u ", block, thread);
    }
  }
  CHECK(get_kernel_text(make_options(&gridlog::options::filter, filter), log_indices, 6,
                        dim3(20, 5)) == expected);
}

std::string get_kept_text(const char* rule) {
  gridlog::recorder recorder(make_options(&gridlog::options::keep, rule));
  launch(log_steps, 2, 2, 0);
  const gridlog::capture first_log = recorder.drain();
  CHECK(first_log.size() ==
        static_cast<std::size_t>(std::distance(first_log.begin(), first_log.end())));
  launch(log_steps, 1, 1, 10);
  launch(log_steps, 1, 1, 20);
  const std::string snapshot_text = (wait_for_kernels(), recorder.snapshot().text());
  CHECK(recorder.drain().text() == snapshot_text);
  return first_log.text() + "/ " + snapshot_text;
}

}  // namespace

TEST_CASE("a filter selects blocks, threads, warps and lanes by range") {
  check_threads("block 1,4- thread 30-33", [](unsigned block, unsigned thread) {
    return (block == 1 || block >= 4) && thread >= 30 && thread <= 33;
  });
  check_threads("warp 1-3 lane 0,31", [](unsigned /*block*/, unsigned thread) {
    return thread >= 32 && (thread + 1) % 32 < 2;
  });
  check_threads("block 5", [](unsigned block, unsigned /*thread*/) { return block == 5; });
}

TEST_CASE("a filter selects blocks and threads by coordinates") {
  const auto get_text = [](const char* filter) {
    return get_kernel_text(make_options(&gridlog::options::filter, filter), print_coordinates,
                           dim3(4, 3, 2), dim3(5, 4, 3));
  };
  CHECK(get_text("block (1,2,0), (3,0,1) thread (4,3,2)") == "120.432 301.432 ");
  CHECK(get_text("blockIdx.x=3 blockIdx.z=1 thread 7") == "301.210 311.210 321.210 ");
  CHECK(get_text("block 5 threadIdx.y 1-2 threadIdx.x > 3 threadIdx.z 0,2") ==
        "110.410 110.420 110.412 110.422 ");
  CHECK(get_text("blockIdx.x 4").empty());
  check_threads("threadIdx.y 0-3 blockIdx.x 2",
                [](unsigned block, unsigned thread) { return block == 2 && thread < 80; });
}

TEST_CASE("a filter selects calls by file and line") {
  CHECK(get_filtered_text("file other.cu, src/Filter_Test.cu") == "a\nb\nc\n");
  CHECK(get_filtered_text(format_c_style("file filter_test.cu:%d,%d", line_of_a, line_of_a + 2)) ==
        "a\nc\n");
  CHECK(get_filtered_text(format_c_style("line %d-", line_of_a + 1)) == "b\nc\n");
  CHECK(get_filtered_text(format_c_style("line %d file filter_test.cu", line_of_a)) == "a\n");
  CHECK(get_filtered_text("file test.cu").empty());
}

TEST_CASE("a filtered-out call uses no space in the ring") {
  gridlog::options settings = make_ring_options(min_ring_size, gridlog::ring_placement::device);
  settings.filter = "block 399 thread 31";
  CHECK(get_kernel_text(settings, log_steps, 400, 32, 0) == "399.31:0 399.31:1 | 399.31:2 ");
}

TEST_CASE("the keep option selects the first or last records in logical order") {
  CHECK(get_kept_text("first 1 per thread") == "0.0:0 0.1:0 1.0:0 1.1:0 / 0.0:10 0.0:20 ");
  CHECK(get_kept_text("last 2 per thread") ==
        "| 0.0:2 | 0.1:2 | 1.0:2 | 1.1:2 / | 0.0:12 | 0.0:22 ");
  CHECK(get_kept_text("first 2 per site") == "0.0:0 0.0:1 | | / ");
  CHECK(get_kept_text("first 5 per site") == "0.0:0 0.0:1 | 0.0:2 0.1:0 0.1:1 | | | / | ");
  CHECK(get_kept_text("last 1 per site") == "| 1.1:2 / | 0.0:22 ");
  CHECK(get_kernel_text(make_options(&gridlog::options::keep, "first 1 per thread"),
                        log_descending_keys, 1, 2) == "0:1 1:1 ");
}

TEST_CASE("the keep option does not remove elements of a tile") {
  CHECK(get_kernel_text(make_options(&gridlog::options::keep, "first 1 per thread"), log_small_tile,
                        1, 1) == "t: launch 0 block 0 step 0, 1 x 2\n  | 0 1\n0 | 0 1\n");
}
