// Reserves space in the ring. If the ring is full, waits or drops the packet.
#pragma once

#include <gridlog/device/wire/ring_view.hpp>

namespace gridlog::detail {

// Positions are multiples of `packet_alignment`, so their low bits are free for these flags.
inline constexpr u32 reservation_has_metadata = 1;
inline constexpr u32 reservation_dropped = 2;

// Waits until the host's tail reaches `required_tail`. Returns false if it has not and `ring.mode`
// is not `wait`.
template <class Hardware>
GRIDLOG_DETAIL_DEVICE bool wait_for_tail(const ring_view& ring, long long required_tail) {
  GRIDLOG_DETAIL_ROLLED
  for (;;) {
    const u64 tail =
        Hardware::load_from_host(&Hardware::prevent_hoisting(ring.control_block)->tail);
    Hardware::atomic_max(&Hardware::prevent_hoisting(ring.counters)->cached_tail, tail);
    if (static_cast<long long>(tail) >= required_tail) return true;
    if (ring.mode != ring_mode::wait) return false;
    if (Hardware::should_send_heartbeat())
      Hardware::store_to_host(&Hardware::prevent_hoisting(ring.control_block)->writer_heartbeat, 1);
    Hardware::sleep_for_backoff();
  }
}

// Returns the position of `word_count` writable words, or `reservation_dropped`.
template <class Hardware>
GRIDLOG_DETAIL_DEVICE u64 reserve_packet(const ring_view& ring, u32 word_count, u32 lane_mask) {
  const auto get_counters = [&] { return Hardware::prevent_hoisting(ring.counters); };
  // To save registers, only this value is live across the wait; the position is derived from it.
  const auto required_tail = Hardware::prevent_hoisting(
      static_cast<long long>(Hardware::atomic_add(&get_counters()->reserved_head, word_count) +
                             word_count - ring.capacity));
  if (static_cast<long long>(Hardware::load(&get_counters()->cached_tail)) < required_tail &&
      !wait_for_tail<Hardware>(ring, required_tail)) {
    if (ring.mode == ring_mode::drop)
      Hardware::atomic_add_no_return(&get_counters()->reserved_head,
                                     u64{0} - Hardware::prevent_hoisting(word_count));
    Hardware::atomic_add_no_return(&get_counters()->dropped, Hardware::popcount(lane_mask));
    Hardware::store_to_host(&Hardware::prevent_hoisting(ring.control_block)->dropped,
                            Hardware::load(&get_counters()->dropped));
    return reservation_dropped;
  }
  // All successful reservations fit together, so their positions may be allocated in any order.
  if (ring.mode == ring_mode::drop)
    return Hardware::atomic_add(&get_counters()->allocated_head,
                                Hardware::prevent_hoisting(word_count));
  return static_cast<u64>(required_tail) + (ring.capacity - word_count);
}

}  // namespace gridlog::detail
