// Captures that are saved, loaded, compared and spilled, through the public interface.
#include <unistd.h>

#include <gridlog/compare.hpp>

#include "support/random_program.hpp"
#include "support/typed_text.hpp"

namespace {

struct temporary_file {
  ~temporary_file() { std::remove(path.c_str()); }
  std::string path = "capture-" + std::to_string(getpid()) + ".glog";
};

gridlog::options make_spill_options(gridlog::options settings = {}) {
  settings.memory_limit = 512 << 10;
  return settings;
}

__global__ void log_in_two_phases(unsigned count) {
  for (unsigned i = 0; i < count; ++i) {
    GRIDLOG_INFO("{} {}", i, select_word(i + threadIdx.x));
    if (i == count / 2) __syncthreads();
  }
}

__global__ void log_keyed_indices(int first_key, unsigned divisor, unsigned corrupt_index) {
  for (unsigned i = blockIdx.x * blockDim.x + threadIdx.x; i < 960; i += gridDim.x * blockDim.x) {
    GRIDLOG_INFO("{}", i == corrupt_index ? 0 : i,
                 gridlog::key(first_key + static_cast<int>(i / divisor)));
  }
}

template <class T>
__global__ void log_array(T number) {
  const T values[] = {1, number};
  GRIDLOG_INFO("{}", values);
}

template <class T>
gridlog::capture capture_number(T number) {
  gridlog::recorder recorder;
  launch(log_array<T>, 1, 1, number);
  return recorder.drain();
}

}  // namespace

TEST_CASE("a saved capture loads with the same records, and can be used as a golden file") {
  const temporary_file file;
  for (const char* keep : {"all", "first 2 per thread", "last 5 per site"}) {
    gridlog::options settings;
    settings.keep = keep;
    gridlog::recorder recorder(settings);
    const auto run_kernels = [&](unsigned seed) {
      launch_program(make_program(seed, 2, 70));
      launch(log_in_two_phases, 2, 40, 3U);
      return recorder.drain();
    };
    const gridlog::capture golden = run_kernels(3);
    golden.save(file.path);
    const gridlog::capture loaded = gridlog::load(file.path);
    CHECK(loaded.report().ok());
    CHECK(loaded.size() == golden.size());
    CHECK(describe_difference(loaded.text(), golden.text()) == "");
    CHECK(gridlog::compare(loaded, run_kernels(3)).same());
    CHECK(gridlog::compare(loaded, run_kernels(7)).differs());
  }
}

TEST_CASE("a capture file receives records before any dump, and save() cannot overwrite it") {
  const temporary_file file;
  gridlog::options settings;
  settings.capture = file.path.c_str();
  gridlog::recorder recorder(settings);
  launch(log_in_two_phases, 1, 2, 2U);
  for (int attempt = 0; attempt < 1000 && gridlog::load(file.path).size() != 4; ++attempt)
    usleep(10'000);
  const gridlog::capture incomplete_log = gridlog::load(file.path);
  CHECK(incomplete_log.report().incomplete);
  const gridlog::comparison result = gridlog::compare(incomplete_log, recorder.drain());
  CHECK(result.compared == 4);
  CHECK_FALSE(result.same());
  CHECK_THROWS_AS(incomplete_log.save(file.path), gridlog::file_error);
  CHECK_THROWS_AS(static_cast<void>(gridlog::load("absent.glog")), gridlog::file_error);
}

TEST_CASE("a spilled log produces the same text, records and file as an in-memory log") {
  const auto run_and_drain = [](const gridlog::options& settings) {
    gridlog::recorder recorder(settings);
    launch(log_in_two_phases, 2, 64, 700U);
    launch(log_in_two_phases, 1, 33, 2U);
    wait_for_kernels();
    const std::string snapshot_text = recorder.snapshot().text();
    CHECK_THROWS(recorder.dump([](std::string_view /*text*/) { throw gridlog::error("no"); }));
    gridlog::capture log = recorder.drain();
    CHECK(describe_difference(snapshot_text, log.text()) == "");
    launch(log_in_two_phases, 1, 1, 1U);
    CHECK((*recorder.drain().begin()).launch() == 2);
    return log;
  };
  const gridlog::capture in_memory = run_and_drain({});
  const gridlog::capture spilled = run_and_drain(make_spill_options());
  CHECK(spilled.report().ok());
  CHECK(describe_difference(spilled.text(), in_memory.text()) == "");
  CHECK(std::equal(in_memory.begin(), in_memory.end(), spilled.begin(), spilled.end(),
                   [](const gridlog::record& a, const gridlog::record& b) {
                     return a.sequence() == b.sequence() && a.text() == b.text();
                   }));
  const temporary_file file;
  spilled.save(file.path);
  const gridlog::comparison result = gridlog::compare(gridlog::load(file.path), in_memory);
  CHECK(result.same());
  CHECK(result.compared == 2 * 64 * 700 + 33 * 2);
}

TEST_CASE("keys that mostly increase within each warp are sorted and compared correctly") {
  const auto run_and_drain = [](unsigned blocks, int first_key, unsigned divisor,
                                unsigned corrupt_index) {
    gridlog::recorder recorder(make_no_prefix_options());
    launch(log_keyed_indices, blocks, 48, first_key, divisor, corrupt_index);
    return recorder.drain();
  };
  for (const auto& [first_key, divisor] :
       {std::pair(0, 1U), std::pair(-7, 1U), std::pair(0, 16U), std::pair(0, 48U)}) {
    std::string expected;
    for (unsigned i = 0; i < 960; ++i) expected += format_c_style("%u\n", i);
    const gridlog::capture log = run_and_drain(2, first_key, divisor, 1000);
    CHECK(describe_difference(log.text(), expected) == "");
    const gridlog::comparison result =
        gridlog::compare(log, run_and_drain(5, first_key, divisor, 500));
    CHECK(result.compared == 960);
    CHECK(result.different == 1);
  }
}

TEST_CASE("numbers are compared by value, in ULPs of their own type") {
  const auto compare_numbers = [](auto left, auto right,
                                  const gridlog::compare_options& options = {}) {
    const std::string diff_text =
        gridlog::compare(capture_number(left), capture_number(right), options).text;
    const std::size_t start = diff_text.find("  argument");
    return start == std::string::npos
               ? diff_text
               : diff_text.substr(start, diff_text.find('\n', start) - start);
  };
  const std::string identical_text = "identical: 1 record\n";
  CHECK(compare_numbers(NAN, -NAN) == identical_text);
  CHECK(compare_numbers(0.5F, 0.5) == identical_text);
  CHECK(compare_numbers(-1, -1LL) == identical_text);
  CHECK(compare_numbers(-1LL, ~0ULL) == "  argument 1[1]: -1 and 18446744073709551615");
  CHECK(compare_numbers(0.0F, -0.0F) == "  argument 1[1]: 0 and -0, 0 ULPs apart (0)");
  CHECK(compare_numbers(-5e-324, 5e-324) ==
        "  argument 1[1]: -5e-324 and 5e-324, 2 ULPs apart (9.88e-324)");
  CHECK(compare_numbers(0.1F, 0.1) ==
        "  argument 1[1]: 0.1 and 0.1, of different types, 1.49e-09 apart");
  CHECK(compare_numbers(1.0F, NAN, {1e30, 1e30, ~0ULL}) == "  argument 1[1]: 1 and nan");
  CHECK(compare_numbers(3.4028235e38F, INFINITY, {0, 1, 5}) ==
        "  argument 1[1]: 3.4028235e+38 and inf, 1 ULP apart (inf)");
  CHECK(compare_numbers(1, 2, {5}) == "  argument 1[1]: 1 and 2");
}
