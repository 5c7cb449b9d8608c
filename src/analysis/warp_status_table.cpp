#include "analysis/warp_status_table.hpp"

#include "analysis/call_text.hpp"
#include "render/thread_set.hpp"

namespace gridlog::detail {
namespace {

constexpr std::size_t max_message_count = 4;

void join_lanes(std::optional<u32>& merged, std::optional<u32> added) {
  if (added) merged = merged.value_or(*added) == *added ? *added : 0;
}

}  // namespace

void warp_set::add(u64 block, u32 warps) {
  if (blocks_.empty() || blocks_.back().first != block) blocks_.emplace_back(block, 0);
  blocks_.back().second |= warps;
}

void warp_set::add(const warp_set& added) {
  decltype(blocks_) merged;
  std::ranges::merge(std::exchange(blocks_, {}), added.blocks_, std::back_inserter(merged));
  for (const auto& [block, warps] : merged) add(block, warps);
}

u64 warp_set::size() const {
  u64 count = 0;
  for (const auto& [block, warps] : blocks_) count += static_cast<u64>(std::popcount(warps));
  return count;
}

std::string warp_set::format_ranges() const {
  block_groups groups;
  for (const auto& [block, warps] : blocks_) groups.add_block(block, get_set_bits(warps));
  text_buffer out;
  groups.append_to(out, "warp");
  return std::string(get_view(out).substr(out.size() == 0 ? 0 : 1));
}

warp_status_table::warp_status_table(const packet& first_packet)
    : launch_(first_packet.launch),
      blocks_(block_index_and_count::unpack(first_packet.packed_block).block_count),
      warps_in_block_(first_packet.warp_count) {}

void warp_status_table::add(std::span<const packet> block) {
  const u64 index = block.front().get_block_index();
  if (index > next_block_) missing_blocks_.emplace_back(next_block_, index - 1);
  next_block_ = index + 1;

  struct warp_part {
    record_ref lowest;
    u32 lanes;
  };
  std::array<std::vector<warp_part>, max_block_warps> parts;
  std::array<u32, max_block_warps> seen_lanes{};
  for (std::size_t i = block.size(); i-- != 0;) {
    const packet& entry = block[i];
    const u32 lanes = entry.lane_mask & ~seen_lanes[entry.warp];
    if (lanes == 0) continue;
    seen_lanes[entry.warp] |= lanes;
    const record_ref lowest{&entry, static_cast<u32>(std::countr_zero(lanes))};
    std::vector<warp_part>& merged = parts[entry.warp];
    const auto same_site = std::ranges::find(
        merged, entry.site, [](const warp_part& part) { return part.lowest.source->site; });
    if (same_site == merged.end()) {
      merged.push_back({lowest, lanes});
    } else {
      *same_site = {lowest.lane < same_site->lowest.lane ? lowest : same_site->lowest,
                    same_site->lanes | lanes};
    }
  }
  u32 missing_warps = 0;
  for (u32 warp = 0; warp < max_block_warps; ++warp) {
    if (parts[warp].empty() && warp < warps_in_block_) missing_warps |= 1U << warp;
    for (const warp_part& entry : parts[warp])
      add_part(entry.lowest, entry.lanes, parts[warp].size() > 1);
  }
  if (missing_warps != 0) missing_warps_.add(index, missing_warps);
}

void warp_status_table::add_part(const record_ref& lowest, u32 lanes, bool is_split) {
  std::vector<group>& groups = by_site_[lowest.source->site];
  auto target = groups.begin();
  if (groups.empty() || !target->varies) {
    std::string message = format_message_line(lowest, 400);
    target = std::ranges::find(groups, message, &group::message);
    if (target == groups.end())
      target = groups.insert(target, {lowest.source->site, std::move(message)});
  }
  target->warps.add(lowest.source->get_block_index(), 1U << lowest.source->warp);
  if (is_split) join_lanes(target->lanes, lanes);
  if (groups.size() <= max_message_count) return;
  for (const group& entry : std::span(groups).subspan(1)) {
    groups[0].warps.add(entry.warps);
    join_lanes(groups[0].lanes, entry.lanes);
  }
  groups.erase(groups.begin() + 1, groups.end());
  groups[0].varies = true;
}

std::vector<warp_status_table::group> warp_status_table::get_groups() const {
  std::vector<std::pair<u64, const group*>> sized_groups;
  for (const auto& [site, groups] : by_site_) {
    for (const group& entry : groups) sized_groups.emplace_back(entry.warps.size(), &entry);
  }
  std::ranges::stable_sort(sized_groups, {}, [](const auto& entry) {
    return std::pair(entry.first, get_source_order_key(*entry.second->site));
  });
  std::vector<group> result;
  result.reserve(sized_groups.size());
  for (const auto& [size, entry] : sized_groups) result.push_back(*entry);
  return result;
}

std::vector<std::pair<u64, u64>> warp_status_table::get_missing_blocks() const {
  std::vector<std::pair<u64, u64>> ranges = missing_blocks_;
  if (next_block_ < blocks_) ranges.emplace_back(next_block_, blocks_ - 1);
  return ranges;
}

}  // namespace gridlog::detail
