#include "order/block_order.hpp"

#include "base/containers.hpp"
#include "base/radix_sort.hpp"

namespace gridlog::detail {
namespace {

constexpr std::size_t max_range_records = 2048;

constexpr auto by_phase = [](const packet& source) { return source.phase; };
constexpr auto by_warp = [](const packet& source) { return u64{source.warp}; };
constexpr auto by_warp_phase = [](const packet& source) { return source.warp_phase; };

u32 merge_lane_masks(std::span<const packet> packets) {
  u32 lane_mask = 0;
  for (const packet& source : packets) lane_mask |= source.lane_mask;
  return lane_mask;
}

class block_sorter {
 public:
  block_sorter(std::span<const packet> all_packets, unsigned thread_count,
               large_vector<record_range>& ranges)
      : packets_(all_packets), sorter_(thread_count), ranges_(ranges) {}

  void add_blocks(std::span<packet> blocks, log_order requested_order) {
    for_each_group(blocks, by_block, [&](std::span<packet> block) {
      requested_order == log_order::thread ? add_block_by_thread(block) : add_block_by_phase(block);
    });
  }

 private:
  void add_block_by_thread(std::span<packet> block) {
    sorter_.sort(block, by_warp);
    for_each_group(block, by_warp, [&](std::span<packet> warp) { add_ranges_by_lane(warp); });
  }

  void add_block_by_phase(std::span<packet> block) {
    for_each_group(block, by_phase, [&](std::span<packet> phase) {
      sorter_.sort(phase, by_warp);
      for_each_group(phase, by_warp, [&](std::span<packet> warp) {
        for_each_group(warp, by_warp_phase,
                       [&](std::span<packet> group) { add_ranges_by_lane(group); });
      });
    });
  }

  void add_ranges_by_lane(std::span<packet> group) {
    const u32 lane_mask = merge_lane_masks(group);
    if (group.size() * warp_lanes <= max_range_records) return add_range(group, lane_mask);
    for (u32 remaining_lanes = lane_mask; remaining_lanes != 0;
         remaining_lanes &= remaining_lanes - 1) {
      const u32 lane_bit = remaining_lanes & (0 - remaining_lanes);
      for (std::size_t offset = 0; offset < group.size(); offset += max_range_records) {
        const auto chunk =
            group.subspan(offset, std::min(max_range_records, group.size() - offset));
        const auto has_lane = [&](const packet& source) {
          return (source.lane_mask & lane_bit) != 0;
        };
        if (std::ranges::any_of(chunk, has_lane)) add_range(chunk, lane_bit);
      }
    }
  }

  void add_range(std::span<packet> group, u32 lane_mask) {
    ranges_.push_back({static_cast<std::size_t>(group.data() - packets_.data()),
                       static_cast<u32>(group.size()), lane_mask});
  }

  std::span<const packet> packets_;
  radix_sorter<packet> sorter_;
  large_vector<record_range>& ranges_;
};

}  // namespace

void sort_within_blocks(std::span<packet> launch, std::span<const packet> all_packets,
                        log_order requested_order, unsigned thread_count,
                        large_vector<record_range>& ranges) {
  const std::size_t chunk_count = get_chunk_count(launch.size(), thread_count);
  if (chunk_count == 1 || launch.front().packed_block == launch.back().packed_block) {
    return block_sorter(all_packets, thread_count, ranges).add_blocks(launch, requested_order);
  }
  std::vector<std::span<packet>> chunks;
  for (std::span<packet> remaining = launch; !remaining.empty();
       remaining = remaining.subspan(chunks.back().size())) {
    const u64 last_block =
        remaining[std::min(launch.size() / chunk_count, remaining.size() - 1)].packed_block;
    chunks.emplace_back(remaining.begin(),
                        std::ranges::upper_bound(remaining, last_block, {}, by_block));
  }
  std::vector<large_vector<record_range>> chunk_ranges(chunks.size());
  parallel_for(chunks.size(), thread_count, [&](std::size_t chunk_index) {
    large_vector<record_range> local_ranges;  // avoids false sharing
    local_ranges.reserve(chunks[chunk_index].size());
    block_sorter(all_packets, 1, local_ranges).add_blocks(chunks[chunk_index], requested_order);
    chunk_ranges[chunk_index] = std::move(local_ranges);
  });
  for (const auto& sorted_ranges : chunk_ranges) append_range(ranges, sorted_ranges);
}

}  // namespace gridlog::detail
