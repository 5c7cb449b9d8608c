// Maps a packet's %gridid to a sequence number that increases in submission order, including across
// graph replays.
#pragma once

#include <algorithm>
#include <gridlog/device/wire/config.hpp>
#include <map>

namespace gridlog::detail {

// Must be called with packets in ring order.
class launch_sequencer {
 public:
  // Launch `mark_id` begins a replay of the graph whose kernel ids are between `lower_id` and
  // `upper_id`.
  void begin_replay(u64 mark_id, u64 lower_id, u64 upper_id) {
    replays_[upper_id] = {lower_id, register_launch(mark_id)};
  }

  // Launch `mark_id` begins a replay of an unknown graph, and may belong to that graph. Until the
  // next mark, each id that is not new is assigned its sequence number when it first logs.
  void begin_unknown_replay(u64 mark_id) {
    replays_.clear();
    assigned_numbers_.clear();
    if (mark_id > max_grid_id_) assigned_numbers_[mark_id] = register_launch(mark_id);
    first_new_id_ = max_grid_id_ + 1;
  }

  u64 get_sequence_number(u64 grid_id) {
    const auto replay = replays_.upper_bound(grid_id);
    if (replay != replays_.end() && grid_id > replay->second.lower_id) {
      return update_max_sequence_number(
          replay->second.base_number +
          std::min(grid_id - replay->second.lower_id, max_replay_offset));
    }
    if (grid_id >= first_new_id_ && grid_id < first_device_launch_id)
      return register_launch(grid_id);
    if (assigned_numbers_.size() > max_assigned_count) assigned_numbers_.clear();
    const auto [iterator, is_inserted] =
        assigned_numbers_.try_emplace(grid_id, max_sequence_number_ + 1);
    if (is_inserted && update_max_sequence_number(iterator->second) ==
                           get_non_graph_sequence_number(max_grid_id_ + 1))
      ++carry_count_;
    return iterator->second;
  }

  // For a launch outside any graph, which need not have logged.
  [[nodiscard]] u64 get_non_graph_sequence_number(u64 grid_id) const {
    return (grid_id + carry_count_) << replay_bits;
  }

 private:
  static constexpr int replay_bits = 22;  // for graph kernels between two non-graph launches
  static constexpr u64 max_replay_offset = (u64{1} << replay_bits) - 1;

  // Evicting an assigned number can split a launch in two, which still preserves each thread's
  // order.
  static constexpr std::size_t max_assigned_count = 1U << 16;

  // Device-side launches have negative ids, so they too are assigned a number when they first log.
  static constexpr u64 first_device_launch_id = u64{1} << 63;

  u64 update_max_sequence_number(u64 sequence_number) {
    max_sequence_number_ = std::max(max_sequence_number_, sequence_number);
    return sequence_number;
  }
  u64 register_launch(u64 grid_id) {
    if (grid_id > max_grid_id_) {
      max_grid_id_ = grid_id;
      assigned_numbers_.erase(assigned_numbers_.lower_bound(first_device_launch_id),
                              assigned_numbers_.end());  // ids may be reused
    }
    return update_max_sequence_number(get_non_graph_sequence_number(grid_id));
  }

  struct replay_info {
    u64 lower_id;
    u64 base_number;
  };
  std::map<u64, replay_info> replays_;
  std::map<u64, u64> assigned_numbers_;
  u64 first_new_id_ = 0;
  u64 max_grid_id_ = 0;
  u64 max_sequence_number_ = 0;
  u64 carry_count_ = 0;  // times that unknown replays exhausted the numbers between two ids
};

}  // namespace gridlog::detail
