// Packets of many lanes under limits so small that the log is partitioned on every field of the
// sort key.
#include <doctest/doctest.h>

#include <gridlog/compare.hpp>
#include <random>

#include "base/diagnostic_buffer.hpp"
#include "capture/capture_file.hpp"
#include "config/settings.hpp"
#include "store/packet_buffer.hpp"
#include "support/spill_files.hpp"
#include "support/text.hpp"

namespace {

using namespace gridlog::detail;

const std::string released_file = FIXTURES "/version-1.glog";

gridlog::capture load_released_file(u64 memory_limit,
                                    const std::function<void(configuration&)>& change) {
  return gridlog::capture(capture_file(released_file).load_records({[&](configuration& settings) {
    settings.memory_limit = memory_limit;
    change(settings);
  }}));
}

// The released file's packets, many times over in random blocks, warps and phases of four launches.
class shuffled_packets {
 public:
  explicit shuffled_packets(u64 blocks, u32 rounds = 1) {
    std::minstd_rand random(static_cast<unsigned>(blocks));
    std::vector<packet> models;
    for (const auto& log : source_.get_impl().segments) {
      for (const packet& source : log->load_sorted_batch().get_packets()) {
        if (source.site->kind != site_kind::tile) models.push_back(source);
      }
    }
    for (u32 count = 0; count < 6000 * rounds; ++count) {
      const u32 i = count / rounds;
      packet& shuffled = packets_.emplace_back(models[random() % models.size()]);
      shuffled.launch =
          shuffled.site->has_key ? 9 : i / 2000 + (i % 2000 > 1500 ? random() % 2 : 0);
      shuffled.packed_block = block_index_and_count{random() % blocks, blocks}.pack();
      shuffled.warp = random() % 3 & 31;
      shuffled.phase = 0xffffffff + i / 700;
      shuffled.warp_phase = i / 300;
    }
  }

  // Launches are extracted while later ones are still arriving.
  [[nodiscard]] capture_impl extract_through_buffer(const configuration& settings) const {
    memory_budget budget = make_memory_budget(settings);
    packet_buffer buffer(budget);
    body_arena arena;
    capture_impl extracted;
    launch_counters progress;
    const auto shared = std::make_shared<configuration>(settings);
    for (std::size_t i = 0; i < packets_.size(); ++i) {
      packet copy = arena.copy_packet(packets_[i], packets_[i].lane_mask);
      arena.commit(copy.body_words);
      buffer.add_packets(make_packet_group(copy), arena.get_chunk());
      const std::size_t first_flush = packets_.size() * 7 / 20;
      if ((i == first_flush || i == first_flush + 1) && settings.order != log_order::arrival)
        extracted.add_batch(0, buffer.extract_packets(0), shared, progress);
    }
    CHECK(buffer.copy_newest_packets(0, 1, 1).packets.at(0).lane_mask == packets_.back().lane_mask);
    extracted.add_batch(0, buffer.extract_packets(~u64{0}), shared, progress);
    CHECK(budget.used_bytes == 0);
    return extracted;
  }

 private:
  gridlog::capture source_ = gridlog::load(released_file);
  std::vector<packet> packets_;
};

const std::vector<std::function<void(configuration&)>> views{
    [](configuration& /*plain*/) {},
    [](configuration& s) { s.order = log_order::thread; },
    [](configuration& s) { s.order = log_order::site; },
    [](configuration& s) { s.order = log_order::arrival; },
    [](configuration& s) { s.collapse = true; },
    [](configuration& s) { s.table = true; },
    [](configuration& s) { s.parsed_keep = {2, false, false}; },
    [](configuration& s) { s.parsed_keep = {2, true, false}; },
    [](configuration& s) { s.parsed_keep = {300, false, true}; },
    [](configuration& s) { s.parsed_keep = {300, true, true}; },
};

}  // namespace

TEST_CASE("no memory limit changes any view of a file") {
  for (const auto& view : views) {
    const gridlog::capture in_memory = load_released_file(1 << 30, view);
    for (const u64 limit : {16U, 4000U}) {
      CAPTURE(&view - views.data());
      const gridlog::capture spilled = load_released_file(limit, view);
      CHECK(spilled.size() == in_memory.size());
      CHECK(describe_difference(spilled.text(), in_memory.text()) == "");
    }
  }
  CHECK(gridlog::compare(load_released_file(16, views[0]), load_released_file(1 << 30, views[0]))
            .same());
}

TEST_CASE("no memory limit changes any view of a log with many spill segments") {
  for (const u64 blocks : {1U, 40U}) {
    const shuffled_packets log(blocks);
    for (const auto& view : views) {
      CAPTURE(blocks);
      CAPTURE(&view - views.data());
      configuration settings = resolve_settings({});
      view(settings);
      const gridlog::capture in_memory(log.extract_through_buffer(settings));
      settings.memory_limit = 100'000;
      const gridlog::capture spilled(log.extract_through_buffer(settings));
      CHECK(spilled.size() == in_memory.size());
      CHECK(describe_difference(spilled.text(), in_memory.text()) == "");
    }
  }
}

TEST_CASE("spilling and partitioning on several threads do not change the text") {
  const shuffled_packets log(40, 8);
  configuration settings = resolve_settings({.host_threads = 1});
  const std::string in_memory = gridlog::capture(log.extract_through_buffer(settings)).text();
  settings.host_threads = 6;
  settings.memory_limit = 4 << 20;
  capture_impl spilled = log.extract_through_buffer(settings);
  u64 partition_count = 0;
  spilled.segments.back()->for_each_partition(
      partition_constraint::text, [&](const shared_sorted_batch&) { ++partition_count; });
  CHECK(partition_count > 4);
  CHECK(describe_difference(gridlog::capture(std::move(spilled)).text(), in_memory) == "");
}

TEST_CASE("each partition of a spilled log fits a quarter of memory_limit") {
  configuration settings = resolve_settings({});
  settings.memory_limit = 40'000;
  const shuffled_packets packets(1);
  u64 largest = 0;
  u64 partition_count = 0;
  const capture_impl extracted = packets.extract_through_buffer(settings);
  for (const auto& log : extracted.segments) {
    log->for_each_partition(partition_constraint::text, [&](const shared_sorted_batch& partition) {
      u64 memory = 0;
      for (const packet& source : partition->get_packets()) memory += get_packet_memory(source);
      largest = std::max(largest, memory);
      ++partition_count;
    });
  }
  CHECK(largest <= settings.memory_limit / 4);
  CHECK(partition_count > 100);
}

TEST_CASE(
    "a launch that exceeds the memory ceiling is partitioned as text and rejected as records") {
  configuration settings = resolve_settings({});
  settings.table = true;
  const shuffled_packets packets(1);
  const auto count_tables = [](const std::string& text) {
    std::size_t count = 0;
    for (std::size_t at = 0; (at = text.find("launch  block", at)) != std::string::npos; ++at)
      ++count;
    return count;
  };
  const std::string unpartitioned =
      gridlog::capture(packets.extract_through_buffer(settings)).text();

  settings.memory_limit = settings.hard_memory_limit = 100'000;
  const gridlog::capture log(packets.extract_through_buffer(settings));
  std::string warnings;
  const diagnostic_buffer capture_warnings(warnings);
  const std::string text = log.text();
  CHECK(warnings.contains("restart in each partition"));
  // Each partition repeats the table headers, and no other line is added or lost.
  const std::size_t added_headers = count_tables(text) - count_tables(unpartitioned);
  CHECK(added_headers > 10);
  CHECK(std::ranges::count(text, '\n') - std::ranges::count(unpartitioned, '\n') == added_headers);
  CHECK_THROWS_WITH(static_cast<void>(gridlog::compare(log, log)),
                    doctest::Contains("exceeds the memory limit of 100000 bytes"));
}

TEST_CASE("small spill blocks are packed, and count against disk_limit by their slot size") {
  constexpr u32 block_count = 1000;
  const auto pool =
      std::make_shared<spill_file_pool>("/var/tmp", spill_file_pool::limits{128 * block_count, 1});
  std::vector<std::shared_ptr<const spill_file_pool::spill_block>> blocks;
  blocks.reserve(block_count + 1);
  for (u32 i = 0; i < block_count; ++i)
    blocks.push_back(pool->store_block(std::vector<u32>(17 + i % 16, i), false));
  CHECK_FALSE(pool->is_full());
  u64 file_bytes = 0;
  for (const auto& path : list_spill_files()) file_bytes += std::filesystem::file_size(path);
  CHECK(file_bytes <= 128 * block_count);
  CHECK(file_bytes >= 68 * block_count);
  for (u32 i = 0; i < block_count; ++i) {
    std::vector<u32> words(blocks[i]->get_word_count());
    blocks[i]->read_words(words.data());
    REQUIRE(words == std::vector<u32>(17 + i % 16, i));
  }
  blocks.push_back(pool->store_block(std::vector<u32>(1), false));
  CHECK(pool->is_full());
}
