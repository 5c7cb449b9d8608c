#include "render/tile_set.hpp"

#include <algorithm>
#include <map>

namespace gridlog::detail {

template <class GetTile>
void tile_set::assign_to_tiles(const packet& source, GetTile get_tile_index) {
  const packet_coordinates positions(source);
  const u32 count = count_records_in(source);
  std::array<std::size_t, warp_lanes> tile_indices;
  for_each_lane({&source, source.lane_mask}, [&](u32 lane, u32 rank) {
    tile_indices[rank] = get_tile_index(lane, positions[rank]);
  });
  for (u32 rank = 0, remaining_lanes = source.lane_mask; rank != count;) {
    const std::size_t tile_index = tile_indices[rank];
    const u32 initial_lanes = remaining_lanes;
    tile_box box;
    for (; rank != count && tile_indices[rank] == tile_index;
         ++rank, remaining_lanes &= remaining_lanes - 1)
      box.expand_to(positions[rank]);
    tiles_[tile_index]->add_batch({&source, initial_lanes ^ remaining_lanes, box});
    assignments_.push_back({tile_index, initial_lanes ^ remaining_lanes});
  }
}

// The tiles with one name, either all with keys or all without. Packets must be added in batch
// order.
class tile_set::tile_series {
 public:
  explicit tile_series(tile_set& owner) : owner_(&owner) {}

  void add_unkeyed(const packet& source) {
    const order_boundary crossed = get_boundary(std::exchange(previous_, &source), source);
    if (crossed >= order_boundary::phase) {
      earlier_step_count_ =
          crossed == order_boundary::block ? 0 : earlier_step_count_ + steps_.size();
      end_phase();
    }
    if (crossed >= order_boundary::warp) {
      lanes_seen_ = 0;
      warp_step_count_ = 0;
      first_step_ = 0;
    } else if (crossed == order_boundary::warp_phase) {
      lanes_seen_ = 0;
      first_step_ = warp_step_count_;
    }
    owner_->assign_to_tiles(source, [&](u32 lane, coordinates position) {
      lane_progress& progress = lanes_[lane];
      if ((lanes_seen_ >> lane & 1) == 0) {
        lanes_seen_ |= 1U << lane;
        progress.first_position = position;
        join_step(progress, first_step_);
      } else if (position == progress.first_position) {
        has_inferred_step_ = true;
        join_step(progress, progress.step + 1);
      }
      return progress.tile;
    });
  }

  // Adds the first packet of `remaining`, which extends to the end of the batch.
  void add_keyed(std::span<const packet> remaining) {
    const packet& source = remaining.front();
    const packet* const previous = std::exchange(previous_, &source);
    if (previous == nullptr || previous->launch != source.launch) {
      tiles_by_key_.clear();
      merged_tile_ = try_create_merged_tile(remaining);
    }
    std::array<i128, warp_lanes> keys;
    for_each_in_column(source, 3, [&](u32 rank, const value& key) { keys[rank] = to_int128(key); });
    auto key_entry = tiles_by_key_.end();
    owner_->assign_to_tiles(source, [&](u32 lane, coordinates /*position*/) {
      if (merged_tile_) return *merged_tile_;
      const i128 key = keys[get_lane_rank(source, lane)];
      if (key_entry != tiles_by_key_.end() && key_entry->first == key) return key_entry->second;
      key_entry = tiles_by_key_.find(key);
      if (key_entry == tiles_by_key_.end()) {
        key_entry =
            tiles_by_key_.emplace(key, owner_->create_tile(format_text(" key {}", key))).first;
      }
      return key_entry->second;
    });
  }

  // A thread that skips a loop iteration is counted one step behind from then on, so inferred steps
  // with unequal thread counts are marked as ambiguous.
  void end_phase() {
    if (std::exchange(has_inferred_step_, false) &&
        std::ranges::adjacent_find(steps_, std::not_equal_to(), &step::thread_count) !=
            steps_.end()) {
      for (const step& entry : steps_) owner_->tiles_[entry.tile]->set_step_ambiguous();
    }
    steps_.clear();
  }

 private:
  struct step {
    std::size_t tile;
    u32 thread_count;
  };

  struct lane_progress {
    coordinates first_position;
    std::size_t step;
    std::size_t tile;
  };

  void join_step(lane_progress& progress, std::size_t step_index) {
    if (step_index == steps_.size()) {
      const u64 block_step_index = earlier_step_count_ + step_index;
      steps_.push_back({owner_->create_tile(format_text(
                            " block {} step {}", previous_->get_block_index(), block_step_index)),
                        0});
    }
    ++steps_[step_index].thread_count;
    warp_step_count_ = std::max(warp_step_count_, step_index + 1);
    progress.step = step_index;
    progress.tile = steps_[step_index].tile;
  }

  // Creates one tile for the launch of `packets.front()`, if that launch has several keys and none
  // repeats.
  std::optional<std::size_t> try_create_merged_tile(std::span<const packet> packets) {
    const packet& first = packets.front();
    large_vector<i128> keys;
    for (const packet& source : packets) {
      if (source.launch != first.launch) break;
      const call_site_info& site = *source.site;
      if (site.kind != site_kind::tile || !site.has_key || site.format != first.site->format)
        continue;
      for_each_in_column(source, 3,
                         [&](u32 /*rank*/, const value& key) { keys.push_back(to_int128(key)); });
      if (keys.size() > 1 && keys.back() == keys.end()[-2]) return std::nullopt;
    }
    if (!std::ranges::is_sorted(keys)) std::ranges::sort(keys);
    if (keys.size() == 1 || std::ranges::adjacent_find(keys) != keys.end()) return std::nullopt;
    return owner_->create_tile(format_text(" keys {} to {}", keys.front(), keys.back()));
  }

  tile_set* owner_;
  const packet* previous_ = nullptr;

  u64 earlier_step_count_ = 0;  // in this block
  std::vector<step> steps_;     // in this phase
  bool has_inferred_step_ = false;
  std::size_t warp_step_count_ = 0;  // steps that this warp has joined in this phase
  std::size_t first_step_ = 0;       // of the current warp phase
  u32 lanes_seen_ = 0;               // in the current warp phase
  std::array<lane_progress, warp_lanes> lanes_{};

  std::map<i128, std::size_t> tiles_by_key_;  // in this launch
  std::optional<std::size_t> merged_tile_;
};

tile_set::tile_set(const render_context& context) : context_(context) {
  const std::span<const packet> packets = context.log.get_packets();
  std::map<std::pair<std::string_view, bool>, tile_series> series_by_name;
  first_assignment_.reserve(packets.size() + 1);
  for (const packet& source : packets) {
    first_assignment_.push_back(assignments_.size());
    if (source.site->kind != site_kind::tile) continue;
    prefetch_columns(
        packets[std::min(first_assignment_.size() + prefetch_distance, packets.size() - 1)]);
    tile_series& series =
        series_by_name.try_emplace({source.site->format, source.site->has_key}, *this)
            .first->second;
    source.site->has_key ? series.add_keyed(packets.subspan(first_assignment_.size() - 1))
                         : series.add_unkeyed(source);
  }
  first_assignment_.push_back(assignments_.size());
  for (auto& [name, series] : series_by_name) series.end_phase();
}

std::size_t tile_set::create_tile(std::string title) {
  tiles_.push_back(std::make_unique<tile>(context_, std::move(title)));
  return tiles_.size() - 1;
}

std::unique_ptr<tile> tile_set::extract_tile(std::size_t packet_index, u32 lane) {
  std::size_t index = first_assignment_[packet_index];
  while ((assignments_[index].lanes >> lane & 1) == 0) ++index;
  return std::move(tiles_[assignments_[index].tile]);
}

}  // namespace gridlog::detail
