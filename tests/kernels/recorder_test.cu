#include <doctest/doctest.h>

#include <atomic>
#include <optional>
#include <sstream>
#include <thread>
#include <utility>

#include "support/kernel.hpp"
#include "support/text.hpp"

namespace {

__global__ void log_tag(int tag) { GRIDLOG_PRINTF("%d.%u ", tag, threadIdx.x); }

__global__ void log_count(unsigned record_count) {
  for (unsigned i = 0; i < record_count; ++i)
    GRIDLOG_PRINTF("%u %u %u\n", blockIdx.x, threadIdx.x, i);
}

__global__ void log_strings(unsigned line_count) {
  for (unsigned i = 0; i < line_count; ++i) GRIDLOG_PRINTF("%s\n", &"some words"[i % 10]);
}

__global__ void log_wide_field(int width) { GRIDLOG_PRINTF("%*u", width, threadIdx.x); }

constexpr unsigned flood_blocks = on_gpu ? 512 : 4;
constexpr unsigned flood_threads = on_gpu ? 256 : 16;
constexpr unsigned flood_iterations = on_gpu ? 16 : 2000;
constexpr std::uint64_t flood_records =
    std::uint64_t{flood_blocks} * flood_threads * flood_iterations;

void launch_flood() { launch(log_count, flood_blocks, flood_threads, flood_iterations); }

std::string get_flood_text() {
  std::string text;
  for (unsigned i = 0; i < flood_records; ++i) {
    text += format_c_style("%u %u %u\n", i / flood_iterations / flood_threads,
                           i / flood_iterations % flood_threads, i % flood_iterations);
  }
  return text;
}

// The records that remain after a loss must be intact and in order.
bool is_flood_subsequence(const gridlog::capture& log) {
  std::int64_t previous = -1;
  return std::all_of(log.begin(), log.end(), [&](const gridlog::record& record) {
    const auto index =
        (record[0].as_int() * flood_threads + record[1].as_int()) * flood_iterations +
        record[2].as_int();
    return record[0].as_uint() == record.block() && record[1].as_uint() == record.thread() &&
           std::exchange(previous, index) < index;
  });
}

std::string global_text;
void append_to_global(std::string_view text) { global_text += text; }

}  // namespace

TEST_CASE("dump writes to a FILE*, a stream, a lambda or a function") {
  gridlog::recorder recorder;
  launch(log_tag, 1, 2, 1);
  char buffer[32] = {};
  std::FILE* const file = fmemopen(buffer, sizeof buffer, "w");
  CHECK(recorder.dump(file).records == 2);
  CHECK(std::string(buffer) == "1.0 1.1 ");
  std::fclose(file);

  launch(log_tag, 1, 1, 2);
  std::ostringstream stream;
  recorder.dump(stream);
  CHECK(stream.str() == "2.0 ");

  launch(log_tag, 1, 1, 3);
  recorder.dump([&](std::string_view text) { stream << text; });
  CHECK(stream.str() == "2.0 3.0 ");

  launch(log_tag, 1, 1, 4);
  recorder.dump(append_to_global);
  CHECK(global_text == "4.0 ");
  CHECK(recorder.dump(stream).records == 0);
}

TEST_CASE("a snapshot does not remove records from the next drain") {
  gridlog::recorder recorder;
  launch(log_tag, 1, 2, 1);
  wait_for_kernels();
  const gridlog::capture snapshot = recorder.snapshot();
  launch(log_tag, 1, 1, 2);
  CHECK(recorder.drain().text() == "1.0 1.1 2.0 ");
  CHECK(snapshot.text() == "1.0 1.1 ");
  CHECK(recorder.snapshot().empty());
}

TEST_CASE("a capture outlives its recorder, and the next recorder registers the sites again") {
  std::optional<gridlog::capture> first_log;
  for (int iteration = 0; iteration < 2; ++iteration) {
    gridlog::recorder recorder;
    launch(log_tag, 1, 1, iteration);
    if (iteration == 0) first_log = recorder.drain();
    if (iteration == 1) CHECK(recorder.drain().text() == "1.0 ");
  }
  CHECK(first_log->text() == "0.0 ");
}

TEST_CASE("constructing a second recorder throws, and the first remains usable") {
  gridlog::recorder first;
  CHECK_THROWS_WITH_AS(
      gridlog::recorder{},
      "a gridlog::recorder already exists; use that one, or close or destroy it first",
      gridlog::error);
  gridlog::recorder moved = std::move(first);
  launch(log_tag, 1, 1, 1);
  CHECK(moved.drain().text() == "1.0 ");
  // NOLINTNEXTLINE(bugprone-use-after-move, clang-analyzer-cplusplus.Move): intentional
  CHECK_THROWS_AS(first.dump(), gridlog::error);
}

TEST_CASE("writers block on a small ring and lose no record during concurrent snapshots") {
  gridlog::recorder recorder(make_ring_options(min_ring_size));
  std::atomic<bool> is_done = false;
  bool snapshots_are_ordered = true;
  std::thread snapshot_thread([&] {
    for (int i = 0; i < 5 && !is_done; ++i) {
      std::this_thread::sleep_for(std::chrono::milliseconds(2));
      snapshots_are_ordered = is_flood_subsequence(recorder.snapshot()) && snapshots_are_ordered;
    }
  });
  launch_flood();
  wait_for_kernels();
  is_done = true;
  snapshot_thread.join();
  const gridlog::capture log = recorder.drain();
  CHECK(snapshots_are_ordered);
  CHECK(log.report().ok());
  CHECK(describe_difference(log.text(), get_flood_text()) == "");
}

TEST_CASE("a ring with the drop policy counts dropped records exactly, and recovers") {
  for (const auto placement : {gridlog::ring_placement::host, gridlog::ring_placement::device}) {
    gridlog::options settings = make_ring_options(min_ring_size, placement);
    settings.when_full = gridlog::full_policy::drop;
    gridlog::recorder recorder(settings);
    for (int iteration = 0; iteration < 3; ++iteration) {
      launch_flood();
      const gridlog::capture log = recorder.drain();
      CHECK(log.size() + log.report().dropped == flood_records);
      CHECK(log.report().lost() == log.report().dropped);
      CHECK(!log.report().at_least);
      CHECK(log.size() > 1000);
      CHECK(is_flood_subsequence(log));
      // With CPU threads as writers, only a device ring is guaranteed to overflow.
      if (on_gpu || placement == gridlog::ring_placement::device) CHECK(log.report().dropped > 0);
      launch(log_tag, 1, 1, iteration);
      CHECK(recorder.drain().text() == format_c_style("%d.0 ", iteration));
    }
  }
}

TEST_CASE("a device ring wraps around between dumps") {
  gridlog::recorder recorder(make_ring_options(min_ring_size, gridlog::ring_placement::device));
  std::string expected;
  for (unsigned i = 0; i < 3000; ++i) expected += format_c_style("0 0 %u\n", i);
  for (int iteration = 0; iteration < 8; ++iteration) {
    launch(log_count, 1, 1, 3000U);
    CHECK(describe_difference(recorder.drain().text(), expected) == "");
  }
}

TEST_CASE("records over memory_limit and disk_limit are counted, and a drain frees the space") {
  gridlog::options settings;
  settings.memory_limit = 1 << 20;
  settings.disk_limit = 300 << 10;
  gridlog::recorder recorder(settings);
  for (int iteration = 0; iteration < 2; ++iteration) {
    launch_flood();
    const gridlog::capture log = recorder.drain();
    CHECK(log.report().over_limit > 0);
    CHECK(log.size() > 10000);
    CHECK(log.size() + log.report().over_limit == flood_records);
  }
}

TEST_CASE("a dump to a full disk throws output_error and retains the records") {
  gridlog::recorder recorder;
  std::FILE* const full_device = std::fopen("/dev/full", "w");
  launch_flood();
  CHECK_THROWS_WITH_AS(recorder.dump(full_device), "cannot write the text: No space left on device",
                       gridlog::output_error);
  std::fclose(full_device);
  CHECK_THROWS_AS(recorder.dump(static_cast<std::FILE*>(nullptr)), gridlog::output_error);
  launch(log_tag, 1, 1, 1);
  CHECK(describe_difference(recorder.drain().text(), get_flood_text() + "1.0 ") == "");
}

TEST_CASE("a callback receives complete records in chunks of bounded size") {
  for (const unsigned host_threads : {1U, 4U}) {
    gridlog::options settings;
    settings.host_threads = host_threads;
    gridlog::recorder recorder(settings);
    constexpr int width = 1 << 20;
    launch(log_wide_field, 1, 40, width);
    launch_flood();
    std::size_t max_chunk_size = 0;
    std::size_t total_bytes = 0;
    bool ends_on_record = true;
    recorder.dump([&](std::string_view text) {
      max_chunk_size = std::max(max_chunk_size, text.size());
      total_bytes += text.size();
      ends_on_record = ends_on_record && (text.back() == '\n' || total_bytes % width == 0);
    });
    CHECK(ends_on_record);
    CHECK(max_chunk_size <= 6U * width);
    CHECK(total_bytes == std::size_t{40} * width + get_flood_text().size());
  }
}

TEST_CASE("dumps that race with launches lose no record") {
  for (const auto placement : {gridlog::ring_placement::host, gridlog::ring_placement::device}) {
    gridlog::recorder recorder(make_ring_options(32 << 20, placement));
    std::atomic<std::uint64_t> records = 0;
    std::atomic<bool> all_ok = true;
    const auto launch_and_dump = [&] {
      for (int i = 0; i < 50; ++i) {
        launch(log_count, 2, 8, 20U);
        const gridlog::report report = recorder.dump([](std::string_view) {});
        records += report.records;
        if (!report.ok()) all_ok = false;
      }
    };
    std::thread other_thread(launch_and_dump);
    launch_and_dump();
    other_thread.join();
    CHECK(all_ok.load());
    CHECK(records.load() == 2 * 50 * 2 * 8 * 20);
  }
}

TEST_CASE("a dump on another thread never splits a launch") {
  gridlog::recorder recorder;
  std::string expected;
  for (unsigned i = 0; i < 200 * 8 * 50; ++i)
    expected += format_c_style("0 %u %u\n", i / 50 % 8, i % 50);
  std::atomic<bool> is_done = false;
  std::thread launcher([&] {
    for (int i = 0; i < 200; ++i) {
      launch(log_count, 1, 8, 50U);
      if (i % 3 == 0) wait_for_kernels();
    }
    is_done = true;
  });
  std::string text;
  while (!is_done) text += recorder.drain().text();
  launcher.join();
  CHECK(describe_difference(text + recorder.drain().text(), expected) == "");
}

TEST_CASE("a failed dump nested in a failed dump loses no record") {
  gridlog::recorder recorder;
  launch(log_tag, 1, 1, 1);
  const auto throw_error = [](std::string_view) { throw std::runtime_error("no"); };
  CHECK_THROWS(recorder.dump([&](std::string_view) {
    launch(log_tag, 1, 1, 2);
    recorder.dump(throw_error);
  }));
  CHECK(recorder.drain().text() == "1.0 2.0 ");
}

TEST_CASE("a large backlog that several host threads decode produces the expected text") {
  std::string expected = get_flood_text();
  for (unsigned i = 0; i < 32 * 1000; ++i)
    expected += format_c_style("%s\n", &"some words"[i % 10]);
  expected += get_flood_text();
  for (const auto placement : {gridlog::ring_placement::host, gridlog::ring_placement::device}) {
    gridlog::options settings = make_ring_options(
        placement == gridlog::ring_placement::host ? 8 << 20 : 128 << 20, placement);
    settings.host_threads = 12;
    for (const unsigned memory_limit : {0U, 4U << 20}) {
      settings.memory_limit = memory_limit;
      gridlog::recorder recorder(settings);
      for (int iteration = 0; iteration < 2; ++iteration) {
        launch_flood();
        launch(log_strings, 1, 32, 1000U);
        launch_flood();
        CHECK(describe_difference(recorder.drain().text(), expected) == "");
      }
    }
  }
}
