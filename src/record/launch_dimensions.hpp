// Recovers blockIdx and threadIdx from the linear indices stored in a packet.
#pragma once

#include <gridlog/device/wire/packet.hpp>
#include <gridlog/device/wire/ring_view.hpp>
#include <utility>
#include <vector>

namespace gridlog::detail {

// The 2-D and 3-D launches of a batch, sorted by launch.
using dimension_list = std::vector<std::pair<u64, launch_dimensions>>;

inline bool is_valid(const launch_dimensions& dimensions) {
  return dimensions.grid_x != 0 && dimensions.grid_y != 0 && (dimensions.block_xy & 0xffff) != 0 &&
         dimensions.block_xy >> 16 != 0;
}

inline u32 get_coordinate(const launch_dimensions& dimensions, u64 block, u32 thread, u32 axis) {
  const bool is_block_axis = axis < first_thread_axis;
  const u64 index = is_block_axis ? block : thread;
  const u64 size_x = is_block_axis ? dimensions.grid_x : dimensions.block_xy & 0xffff;
  const u64 size_y = is_block_axis ? dimensions.grid_y : dimensions.block_xy >> 16;
  switch (axis % first_thread_axis) {
    case 0: return static_cast<u32>(index % size_x);
    case 1: return static_cast<u32>(index / size_x % size_y);
    default: return static_cast<u32>(index / size_x / size_y);
  }
}

}  // namespace gridlog::detail
