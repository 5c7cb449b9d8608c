// Reads the valid packets from a ring that writers may be modifying concurrently.
#pragma once

#include "base/thread_pool.hpp"
#include "collect/packet_decoder.hpp"

namespace gridlog::detail {

class ring_reader {
 public:
  // `words` has `capacity + max_packet_words` words, and is aligned to 16 bytes.
  ring_reader(const u32* words, u32 capacity) : words_(words), capacity_(capacity) {}

  // Decodes the packets that start in [begin_position, end_position). Stops at the first that is
  // incomplete or whose allocation fails. Returns the position after the last decoded packet.
  u64 read_in_order(u64 begin_position, u64 end_position, packet_decoder& decoder) const;

  struct position_range {
    u64 begin = 0;
    u64 end = 0;
  };

  // Like `read_in_order`, but starts at the first valid packet within `max_scan_words` of
  // `begin_position`. Returns an empty range if there is none.
  position_range read_from_first_valid(u64 begin_position, u64 end_position, u32 max_scan_words,
                                       packet_decoder& decoder) const;

  // Returns whether writers are so far ahead of `tail` that the next one may block.
  [[nodiscard]] bool is_nearly_full(u64 tail) const;

  struct scan_result {
    u64 end;        // of the last valid packet
    u64 gap_count;  // ranges before `end_position` without a valid packet
  };

  // Decodes every valid packet that starts in [begin_position, end_position) and within the ring's
  // capacity of `begin_position`.
  scan_result scan_packets(u64 begin_position, u64 end_position, packet_decoder& decoder) const;

 private:
  [[nodiscard]] const u32* get_address(u64 position) const {
    return words_ + (position & (capacity_ - 1));
  }
  [[nodiscard]] bool has_position_tag(u64 position) const;

  // Returns the packet's padded size in words, or 0 if no valid packet starts at `position`.
  u32 read_packet(u64 position, packet_decoder& decoder) const;

  const u32* words_;
  u32 capacity_;
};

// Reads a long backlog on several threads. Each decodes a slice of the ring, from the first valid
// packet that it finds. A slice is committed only if it begins where the previous one ended.
class backlog_reader {
 public:
  static constexpr u32 slice_words = 1U << 18;

  backlog_reader(packet_decoder& decoder, unsigned thread_count);

  // Like `ring_reader::read_in_order`, but reads at most one slice per thread.
  u64 read_in_order(const ring_reader& reader, u64 begin_position, u64 end_position);

 private:
  struct alignas(128) slice {
    packet_decoder speculative;
    ring_reader::position_range decoded_range;
  };

  packet_decoder& decoder_;
  std::vector<slice> speculative_slices_;  // the first slice uses `decoder_` directly
};

}  // namespace gridlog::detail
