// Decides whether a call is recorded, before it reserves space in the ring.
#pragma once

#include <gridlog/device/wire/packet.hpp>
#include <gridlog/device/wire/ring_view.hpp>

namespace gridlog::detail {

// Hashes the base name of `path`, ignoring spaces and case. Never returns `any_file`.
GRIDLOG_DETAIL_HOST_DEVICE constexpr u32 hash_file_name(const char* path) {
  u32 hash = 0;
  for (; *path != '\0'; ++path) {
    if (*path == ' ') continue;
    hash = *path == '/' ? 0 : compute_checksum_term(hash, static_cast<u8>(to_lower(*path)));
  }
  return hash == any_file ? hash + 1 : hash;
}

template <class Table, class Thread>
GRIDLOG_DETAIL_DEVICE bool matches_coordinates(Table get_table, Thread caller) {
  const u32 box_count = get_table()->box_count;
  GRIDLOG_DETAIL_ROLLED
  for (u32 i = 0; i < box_count; ++i) {
    bool is_inside = true;  // a rolled loop over the axes needs 8 more registers
    GRIDLOG_DETAIL_UNROLLED
    for (u32 axis = 0; axis < axis_count; ++axis) {
      const coordinate_range range = get_table()->boxes[i].axes[axis];
      is_inside =
          is_inside && caller.get_coordinate(axis) - range.first <= range.last - range.first;
    }
    if (is_inside) return true;
  }
  return box_count == 0;
}

// `get_table()` returns the `filter_table`. The host also calls this, for records in a capture
// file.
template <class Table, class Thread>
GRIDLOG_DETAIL_DEVICE bool matches_filter(filter_summary summary, Table get_table, Thread caller,
                                          level severity, u32 file_hash, u32 line) {
  if (severity < summary.min_level) return false;
  if (summary.by_thread &&
      ((get_table()->lane_masks[caller.get_warp_index()] >> caller.get_lane_index() & 1) == 0 ||
       !matches_coordinates(get_table, caller))) {
    return false;
  }
  bool is_block_selected = summary.block_range_count == 0;
  GRIDLOG_DETAIL_ROLLED
  for (u32 i = 0; i < summary.block_range_count && !is_block_selected; ++i) {
    const index_range& range = get_table()->block_ranges[i];
    is_block_selected = caller.get_block_index() - range.first <= range.last - range.first;
  }
  if (!is_block_selected || summary.source_range_count == 0) return is_block_selected;
  GRIDLOG_DETAIL_ROLLED
  for (u32 i = 0; i < summary.source_range_count; ++i) {
    const source_range& range = get_table()->source_ranges[i];
    if ((range.file == any_file || range.file == file_hash) &&
        line - range.first_line <= range.last_line - range.first_line) {
      return true;
    }
  }
  return false;
}

template <class Hardware, class Site>
GRIDLOG_DETAIL_DEVICE bool passes_filter(const ring_view& ring) {
  const u32 summary = Hardware::prevent_hoisting(ring.filter);
  const auto get_table = [&] { return &Hardware::prevent_hoisting(ring.counters)->filter; };
  return summary == 0 || matches_filter(__builtin_bit_cast(filter_summary, summary), get_table,
                                        Hardware{}, Site::severity, Site::file_hash, Site::line);
}

// Returns false if there is no recorder, or if its filter rejects this thread's call.
template <class Hardware, class Site>
GRIDLOG_DETAIL_DEVICE bool should_record() {
  const ring_view& ring = Hardware::get_ring();
  if (Hardware::prevent_hoisting(ring.generation) == 0) {
    if (ring.no_recorder_flag != nullptr) Hardware::store_to_host(ring.no_recorder_flag, 1);
    return false;
  }
  if (!Site::may_be_filtered || passes_filter<Hardware, Site>(ring)) return true;
  u32* const is_reported = &Hardware::prevent_hoisting(ring.counters)->is_filter_reported;
  if (Hardware::load_cached_flag(is_reported) == 0) {
    Hardware::store_to_host(&Hardware::prevent_hoisting(ring.control_block)->has_filtered_calls, 1);
    Hardware::store_cached_flag(is_reported, 1);
  }
  return false;
}

}  // namespace gridlog::detail
