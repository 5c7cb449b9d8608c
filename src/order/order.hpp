// The logical order:
//
//   launch > key > block > phase > warp > warp phase > lane > sequence
//
// Ring order determines the sequence, because a thread's reservation positions only increase. It
// also determines the order of phases, because a barrier separates the reservations before it from
// those after it; a packet's phase counters only indicate where a phase ends. All sorts are stable,
// so each thread's records remain in order regardless of those counters. No other property of ring
// order affects the result.
#pragma once

#include <array>
#include <gridlog/capture.hpp>
#include <span>

#include "base/memory.hpp"
#include "base/thread_pool.hpp"
#include "config/configuration.hpp"
#include "record/packet.hpp"

namespace gridlog::detail {

// Consecutive records in output order: for each lane in `lane_mask`, that lane's record from each
// packet that has one. A range is nonempty, and small enough that formatting never has to split it.
struct record_range {
  std::size_t first_packet;
  u32 packet_count;
  u32 lane_mask;
};

// Advances `cursor` to the first record of `range` at or after it. Returns false if there is none.
inline bool find_next_record(const record_range& range, std::span<const packet> packets,
                             record_cursor& cursor) {
  for (; cursor.remaining_lanes != 0; cursor.remaining_lanes &= cursor.remaining_lanes - 1,
                                      cursor.packet_index = range.first_packet) {
    const u32 lane_bit = cursor.remaining_lanes & (0 - cursor.remaining_lanes);
    for (; cursor.packet_index < range.first_packet + range.packet_count; ++cursor.packet_index) {
      if ((packets[cursor.packet_index].lane_mask & lane_bit) != 0) return true;
    }
  }
  return false;
}

inline u32 get_cursor_lane(const record_cursor& cursor) {
  return static_cast<u32>(std::countr_zero(cursor.remaining_lanes));
}

template <class Visit>
void for_each_record(const record_range& range, std::span<const packet> packets, Visit visit) {
  for (record_cursor cursor{0, range.first_packet, range.lane_mask};
       find_next_record(range, packets, cursor); ++cursor.packet_index) {
    visit(packets[cursor.packet_index], get_cursor_lane(cursor));
  }
}

inline std::size_t count_records(std::span<const record_range> ranges,
                                 std::span<const packet> packets) {
  std::size_t record_count = 0;
  for (const record_range& range : ranges) {
    for (const packet& source : packets.subspan(range.first_packet, range.packet_count)) {
      record_count += static_cast<std::size_t>(std::popcount(source.lane_mask & range.lane_mask));
    }
  }
  return record_count;
}

inline record_range make_record_range(const packet& source, u32 lane,
                                      std::span<const packet> packets) {
  return {static_cast<std::size_t>(&source - packets.data()), 1, 1U << lane};
}

// Removes and returns the longest prefix of `items` with equal `get_key`. `items` must not be
// empty.
template <class Item, class GetKey>
std::span<Item> pop_group(std::span<Item>& items, GetKey get_key) {
  std::size_t length = 1;
  while (length < items.size() && get_key(items[length]) == get_key(items[0])) ++length;
  return std::exchange(items, items.subspan(length)).first(length);
}

// Calls `visit` on each maximal group of consecutive items with equal `get_key`.
template <class Item, class GetKey, class Visit>
void for_each_group(std::span<Item> items, GetKey get_key, Visit visit) {
  while (!items.empty()) visit(pop_group(items, get_key));
}

inline constexpr auto by_launch = [](const packet& source) { return source.launch; };
inline constexpr auto by_block = [](const packet& source) {
  return source.packed_block;
};  // within one launch

// The outermost level of the order that ends between two packets.
enum class order_boundary { none, warp_phase, warp, phase, block };

// `previous` is null for the first packet.
inline order_boundary get_boundary(const packet* previous, const packet& current) {
  if (previous == nullptr || previous->launch != current.launch ||
      previous->packed_block != current.packed_block) {
    return order_boundary::block;
  }
  if (previous->phase != current.phase) return order_boundary::phase;
  if (previous->warp != current.warp) return order_boundary::warp;
  return previous->warp_phase != current.warp_phase ? order_boundary::warp_phase
                                                    : order_boundary::none;
}

// Counts the phases of the current block and the warp phases of its current warp.
class phase_tracker {
 public:
  // Call with the packet of each record, in logical order. Returns {phase, warp phase}.
  std::array<u32, 2> advance(const packet& current) {
    switch (get_boundary(std::exchange(previous_, &current), current)) {
      case order_boundary::block: phases_ = {}; break;
      case order_boundary::phase: phases_ = {phases_[0] + 1, 0}; break;
      case order_boundary::warp: phases_[1] = 0; break;
      case order_boundary::warp_phase: ++phases_[1]; break;
      case order_boundary::none: break;
    }
    return phases_;
  }

 private:
  const packet* previous_ = nullptr;
  std::array<u32, 2> phases_{};
};

// The record order, and properties of the packets that are computed in the same pass.
struct sort_result {
  large_vector<record_range> ranges;
  u32 kind_mask = 0;  // union of `get_kind_bit`
  bool has_bad_format = false;
};

using site_ranks = std::unordered_map<const call_site_info*, u64>;

// Assigns each site its rank by file and line.
void rank_sites(site_ranks& sites);

// Sorts `packets`, which must be in ring order, and returns the order of their records.
sort_result sort_packets(std::span<packet> packets, log_order requested_order,
                         unsigned thread_count);

}  // namespace gridlog::detail
