// Applies a filter to recorded packets, with the same code that kernels use.
#pragma once

#include <gridlog/device/writer/filter.hpp>

#include "config/configuration.hpp"
#include "record/launch_dimensions.hpp"
#include "record/packet.hpp"

namespace gridlog::detail {

// Returns the lanes of `source` that the device would have recorded.
inline u32 get_matching_lanes(const record_filter& filter, const packet& source,
                              const launch_dimensions& dimensions) {
  struct recorded_thread {
    const packet* source;
    const launch_dimensions* dimensions;
    u32 lane_index;

    [[nodiscard]] u64 get_block_index() const { return source->get_block_index(); }
    [[nodiscard]] u32 get_warp_index() const { return source->warp; }
    [[nodiscard]] u32 get_lane_index() const { return lane_index; }
    [[nodiscard]] u32 get_coordinate(u32 axis) const {
      return detail::get_coordinate(*dimensions, get_block_index(),
                                    get_thread_index(*source, lane_index), axis);
    }
  };
  const call_site_info& site = *source.site;
  if (std::bit_cast<u32>(filter.summary) == 0 || !is_filterable(site.kind)) return source.lane_mask;
  u32 lanes = 0;
  for (u32 remaining_lanes = source.lane_mask; remaining_lanes != 0;
       remaining_lanes &= remaining_lanes - 1) {
    const recorded_thread caller{&source, &dimensions,
                                 static_cast<u32>(std::countr_zero(remaining_lanes))};
    const auto get_table = [&] { return &filter.table; };
    if (matches_filter(filter.summary, get_table, caller, site.view.level, site.file_hash,
                       site.view.line)) {
      lanes |= 1U << caller.get_lane_index();
    }
    if (!filter.summary.by_thread) return lanes == 0 ? 0 : source.lane_mask;
  }
  return lanes;
}

}  // namespace gridlog::detail
