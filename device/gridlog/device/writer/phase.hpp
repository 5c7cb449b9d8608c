// Barrier tracking.
//
// Each block and each warp has a counter in global memory. A thread reads the counter before a
// barrier and stores that value plus one after it. All threads store the same value, and none
// stores the next value until all have reached the next barrier. So regardless of which threads
// have exited, a logging thread reads one value throughout a phase and another in the next. The
// host detects only changes, so counters are never reset. The barrier itself is unmodified.
//
// A flag set only by logging threads would avoid the store, but cannot be exact: a thread that
// finds it set after a barrier cannot distinguish a logging thread that exited before the barrier
// from one that passed the barrier first.
#pragma once

#include <gridlog/device/wire/ring_view.hpp>

namespace gridlog::detail {

enum class barrier_scope { block, warp };

inline constexpr u32 phase_slot_bits = 22;
inline constexpr u32 phase_slots = 1U << phase_slot_bits;

// Any `phase_slots` consecutive blocks, or warps, of one launch have distinct counters. Fibonacci
// hashing of the grid id gives consecutive launches widely separated start offsets.
template <class Hardware, barrier_scope Scope>
GRIDLOG_DETAIL_DEVICE u32* get_phase_counter() {
  const ring_view& ring = Hardware::get_ring();
  u32 index = static_cast<u32>(Hardware::get_block_index());
  if constexpr (Scope == barrier_scope::warp)
    index = index * Hardware::get_warp_count() + Hardware::get_warp_index();
  index += static_cast<u32>(Hardware::get_grid_id()) * 0x9e3779b9U >> (32 - phase_slot_bits);
  // Counters in the same 32-byte sector would contend for it; an odd stride keeps slots distinct.
  index = index * 9 & ring.phase_mask;
  return ring.phases + (Scope == barrier_scope::warp ? index + ring.phase_mask + 1 : index);
}

// Scope guard around one barrier: loads the counter before it, and stores the increment after it.
template <class Hardware, barrier_scope Scope>
class phase_guard {
 public:
  GRIDLOG_DETAIL_DEVICE phase_guard()
      : counter_(get_phase_counter<Hardware, Scope>()),
        initial_value_(Hardware::load_phase(counter_)) {}
  GRIDLOG_DETAIL_DEVICE ~phase_guard() { Hardware::store_phase(counter_, initial_value_ + 1); }
  phase_guard(const phase_guard&) = delete;
  phase_guard& operator=(const phase_guard&) = delete;

 private:
  u32* counter_;
  u32 initial_value_;
};

}  // namespace gridlog::detail
