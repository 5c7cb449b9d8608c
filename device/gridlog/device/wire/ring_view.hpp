// The recorder's state that kernels access. Positions and sizes are in words, as in packet.hpp.
#pragma once

#include <gridlog/device/wire/level.hpp>

namespace gridlog::detail {

enum class ring_mode : u32 {
  wait,    // host ring: a writer waits for free space
  drop,    // host ring: a writer reserves capacity before a position, so a drop leaves no gap
  bounded  // device ring: a drop leaves a gap, and nothing is read before a synchronization
};

inline constexpr u32 max_filter_ranges = 32;
inline constexpr u32 max_filter_boxes = 64;
inline constexpr u32 any_file = 0;

// All ranges are inclusive.
struct index_range {
  u64 first;
  u64 last;
};

struct source_range {
  u32 file;  // `any_file`, or a result of `hash_file_name`
  u32 first_line;
  u32 last_line;
};

// Axes are numbered blockIdx.x, .y and .z, then threadIdx.x, .y and .z.
inline constexpr u32 axis_count = 6;
inline constexpr u32 first_thread_axis = 3;

struct alignas(8) coordinate_range {
  u32 first = 0;
  u32 last = ~0U;
};

// Contains the threads whose coordinate is in range on every axis.
struct coordinate_box {
  coordinate_range axes[axis_count];
};

struct filter_table {
  u32 lane_masks[32];  // indexed by warp
  u32 box_count;       // 0 if the filter has no coordinate term
  u32 unused;          // explicit padding
  coordinate_box boxes[max_filter_boxes];
  index_range block_ranges[max_filter_ranges];
  source_range source_ranges[max_filter_ranges];
};

// Indicates which parts of `filter_table` are used, so that an unfiltered call reads none of it.
struct alignas(4) filter_summary {
  level min_level = level::trace;
  bool by_thread = false;  // `lane_masks` and `boxes` are used
  u8 block_range_count = 0;
  u8 source_range_count = 0;
};

// In device memory. The contended atomics and `cached_tail`, which every writer reads, are on
// separate cache lines.
struct ring_counters {
  alignas(128) u64 reserved_head;  // end of the last reservation, unless the mode is `drop`
  u64 allocated_head;  // that end in `drop` mode, where `reserved_head` can be rolled back
  u64 dropped;         // number of records
  alignas(128) u64 cached_tail;  // a recent `host_control_block::tail`
};

// The device-memory state of a ring. `filter` is immutable.
struct ring_state : ring_counters {
  alignas(128) filter_table filter;
  u32 is_filter_reported;  // cached copy of `host_control_block::has_filtered_calls`
};

// In host memory, so that it is accessible without a CUDA call and after a fault.
struct host_control_block {
  alignas(64) u64 tail;     // set by the host: all lower positions may be overwritten
  alignas(64) u64 dropped;  // set by writers, like the rest: a recent `ring_counters::dropped`
  u64 has_records;          // 1 by the time any call has returned
  u64 check_failed;         // 1 once a check has failed
  u64 has_filtered_calls;   // 1 once the filter has rejected a call
  u64 writer_heartbeat;     // set to 1 repeatedly while any writer waits for free space
};

// Fits in one constant cache line, so that a kernel never observes a partial update. Kernels may be
// running during an update, so detaching a recorder changes only `generation`.
struct alignas(64) ring_view {
  u32* phases = nullptr;  // 2 * (phase_mask + 1) words; valid even with no recorder
  u32 phase_mask = 0;
  u32 generation = 0;  // unique per recorder; 0 if there is none
  u32* words = nullptr;
  u64* no_recorder_flag = nullptr;  // in host memory; set by a call made with no recorder
  ring_state* counters = nullptr;
  host_control_block* control_block = nullptr;
  u32 capacity = 0;     // a power of two, at least `max_packet_words`
  u32 offset_mask = 0;  // if computed in the kernel, it would be hoisted and miss an update
  ring_mode mode = ring_mode::wait;
  u32 filter = 0;  // a `filter_summary`, as one word so that an unfiltered call needs one load
};
static_assert(sizeof(ring_view) == 64);

}  // namespace gridlog::detail
