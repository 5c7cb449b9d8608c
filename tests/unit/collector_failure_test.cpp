// What the collector does when an allocation or a disk read fails.
#include <doctest/doctest.h>
#include <sys/resource.h>

#include <filesystem>
#include <fstream>
#include <gridlog/cpu.hpp>
#include <gridlog/error.hpp>
#include <semaphore>

#include "support/spill_files.hpp"
#include "support/test_ring.hpp"

namespace {

using namespace gridlog::detail;

struct single_lane_writer : cpu_hardware {
  static inline ring_view view;
  static inline u64 current_launch = 1;

  static const ring_view& get_ring() { return view; }
  static u64 get_grid_id() { return current_launch; }
  static u64 get_block_index() { return 0; }
  static u64 get_block_count() { return 1; }
  static u32 get_warp_index() { return 0; }
  static u32 get_warp_count() { return 1; }
  static u32 get_lane_index() { return 0; }
  static u32 get_lower_lane_mask() { return 0; }
  static u32 get_active_mask() { return 1; }
};

std::shared_ptr<test_ring> write_to_new_ring(collector& rings, int device) {
  static u32 phases[2];
  static u32 generation = 0;
  auto source = std::make_shared<test_ring>(device);
  single_lane_writer::view.phases = phases;
  source->fill_device_view(single_lane_writer::view, ++generation);
  rings.add_ring(source);
  return source;
}

void log_page(u64 launch) {
  static const std::string page(4096, 'x');
  const auto call = GRIDLOG_DETAIL_CALL("%s", );
  single_lane_writer::current_launch = launch;
  write_call<single_lane_writer, call_site<std::decay_t<decltype(call)>, const char*>>(
      index_sequence<0>{}, page.c_str());
}

// Inverts the first byte of each spill file that has one.
void flip_spilled_bytes() {
  for (const auto& path : list_spill_files()) {
    std::fstream file(path);
    const int first = file.get();
    file.seekp(0).put(static_cast<char>(~first));
  }
}

}  // namespace

TEST_CASE("an extraction that fails on one device's spill keeps the records of every device") {
  collector rings(resolve_settings({.memory_limit = 512 << 10}));
  write_to_new_ring(rings, 0);
  log_page(1);
  rings.synchronize_and_drain();
  const auto second = write_to_new_ring(rings, 1);
  for (u64 i = 0; i < 400; ++i) log_page(1 + i % 2);
  rings.drain_available();
  rings.mark_launches_complete(
      *second, 1);  // the extraction must read the spill file to separate the two launches
  flip_spilled_bytes();
  CHECK_THROWS_AS(rings.extract_batches(gridlog::detail::extraction_mode::completed),
                  gridlog::file_error);
  flip_spilled_bytes();
  CHECK(drain(rings).text().size() == 401 * 4096);
}

// The sanitizers cannot run under a limit on the address space.
TEST_CASE("while allocations fail, the writer waits and no record is lost" *
          doctest::skip(SANITIZED)) {
  constexpr u32 total_call_count = 20'000;
  // Allocations of this size are served from cached pages first, which earlier tests may have left.
  const std::vector<large_vector<char>> cached_pages(16, large_vector<char>(huge_page_bytes));
  collector rings(resolve_settings({.host_threads = 1}));
  write_to_new_ring(rings, 0);
  std::atomic<u32> call_count = 0;
  std::binary_semaphore is_limited(0);
  std::thread writer([&] {
    for (; call_count != total_call_count; ++call_count) {
      log_page(1);
      if (call_count == 1500) is_limited.acquire();
    }
  });
  const auto wait_until_stalled = [&] {
    for (u32 seen = 0; seen == 0 || seen != call_count;) {
      seen = call_count;
      std::this_thread::sleep_for(std::chrono::milliseconds(200));
    }
  };
  wait_until_stalled();
  rlimit before{};
  getrlimit(RLIMIT_AS, &before);
  const rlimit no_memory{0, before.rlim_max};
  setrlimit(RLIMIT_AS, &no_memory);
  is_limited.release();
  wait_until_stalled();
  setrlimit(RLIMIT_AS, &before);
  const bool has_waited = call_count < total_call_count;
  writer.join();
  const gridlog::capture log = drain(rings);
  CHECK(has_waited);
  CHECK(log.report().ok());
  CHECK(log.size() == total_call_count);
}
