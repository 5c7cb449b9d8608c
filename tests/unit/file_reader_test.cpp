// Records kernels on CPU threads to a capture file, and loads it.
#include <doctest/doctest.h>
#include <unistd.h>

#include <filesystem>
#include <gridlog/cpu.hpp>

#include "capture/capture_file.hpp"
#include "config/filter_parser.hpp"

namespace {

struct temporary_capture {
  std::string path = "file-reader-" + std::to_string(getpid()) + ".glog";
  ~temporary_capture() { std::filesystem::remove(path); }
};

void print_step(int step, int repeat_count) {
  for (int i = 0; i < repeat_count; ++i) GRIDLOG_PRINTF("%d %u\n", step, threadIdx.y);
}

}  // namespace

TEST_CASE_FIXTURE(temporary_capture, "loading merges small dumps, and keeps their launch numbers") {
  constexpr int dump_count = 500;
  {
    gridlog::recorder recorder({.capture = path.c_str(), .text = false});
    for (int step = 0; step < dump_count; ++step) {
      gridlog::cpu::launch(print_step, 1, 1, step, 1);
      recorder.dump();
    }
  }
  const gridlog::capture log = gridlog::load(path);
  CHECK(log.get_impl().segments.size() == 1);
  std::uint64_t step = 0;
  for (const gridlog::record record : log) {
    REQUIRE(record.launch() == step);
    REQUIRE(record[0].as_uint() == step++);
  }
  CHECK(step == dump_count);
}

TEST_CASE_FIXTURE(temporary_capture, "launch dimensions survive decoding on several threads") {
  // A device ring is read only at the dump, so its 8 MB are one backlog.
  constexpr int launch_count = 200;
  constexpr int repeat_count = 100;
  {
    const gridlog::recorder recorder({.placement = gridlog::ring_placement::device,
                                      .host_threads = 8,
                                      .capture = path.c_str(),
                                      .text = false});
    for (int step = 0; step < launch_count; ++step) {
      gridlog::cpu::launch(print_step, 1, step % 2 == 0 ? dim3(2, 2) : dim3(1, 4), step,
                           repeat_count);
    }
  }
  const gridlog::capture log(gridlog::detail::capture_file(path).load_records(
      {[](gridlog::detail::configuration& settings) {
        settings.parsed_filter = gridlog::detail::parse_filter("threadidx.y 1");
      }}));
  CHECK(log.size() == launch_count / 2 * (2 + 1) * repeat_count);
  CHECK(std::all_of(log.begin(), log.end(),
                    [](const gridlog::record record) { return record[1].as_int() == 1; }));
}
