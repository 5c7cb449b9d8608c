// The host's representation of a validated packet: an unpacked header and a pointer to the body in
// a `body_chunk`.
#pragma once

#include <bit>
#include <gridlog/device/wire/packet.hpp>

#include "record/call_site_info.hpp"

namespace gridlog::detail {

inline constexpr u32 max_block_warps = 32;
inline constexpr u32 max_block_threads = max_block_warps * warp_lanes;

struct packet {
  u64 launch;        // from `launch_sequencer`, until the packets are sorted
  u64 packed_block;  // a packed `block_index_and_count`
  const u32* body;   // columns, then strings
  const call_site_info* site;
  u32 lane_mask;
  u32 phase;
  u32 warp_phase;
  u32 warp : 5;
  u32 warp_count : 6;
  u32 body_words : 21;

  [[nodiscard]] u64 get_block_index() const {
    return block_index_and_count::unpack(packed_block).block_index;
  }
};

// Sums the checksum terms of `words`, where `first_index` is the index of the first word. Of the
// loop forms measured, this one vectorizes best.
inline u32 sum_checksum_terms(std::span<const u32> words, u32 first_index) {
  u64 sum = 0;
  u32 salt = mix_index(0, first_index);
  for (const u32 word : words) {
    sum += compute_wide_checksum_term(word + salt);
    salt = mix_index(salt, 1);
  }
  return static_cast<u32>(sum);
}

inline u32 count_records_in(const packet& source) {
  return static_cast<u32>(std::popcount(source.lane_mask));
}

inline u32 get_lane_rank(const packet& source, u32 lane) {
  return static_cast<u32>(std::popcount(source.lane_mask & ((1U << lane) - 1)));
}

inline u32 get_thread_index(const packet& source, u32 lane) {
  return source.warp * warp_lanes + lane;
}

struct record_ref {
  const packet* source;
  u32 lane;
};

// Returns a cursor at the first column of the record of `lane`.
inline column_cursor get_column_cursor(const packet& source, u32 lane) {
  return {source.body + get_lane_rank(source, lane), count_records_in(source), source.body};
}

// Accesses the arguments of one lane of a packet. Their types must not be composite.
class lane_arguments {
 public:
  lane_arguments(const packet& source, u32 lane)
      : arguments_(source.site->arguments.data()), cursor_(get_column_cursor(source, lane)) {}

  value operator()(u32 index) const {
    return load_value(arguments_[index].type,
                      advance_columns(cursor_, arguments_[index].first_column));
  }

 private:
  const type_node* arguments_;
  column_cursor cursor_;
};

inline value get_record_key(const packet& source, u32 lane) {
  if (!source.site->has_key) return {argument_type::int32};
  return lane_arguments(source, lane)(static_cast<u32>(source.site->arguments.size() - 1));
}

// A typed record's message has no prefix and no newline.
inline void format_message(text_buffer& out, const packet& source, u32 lane) {
  const call_site_info& site = *source.site;
  if (is_typed(site.kind))
    return site.message_plan.format(out, site.arguments, get_column_cursor(source, lane));
  site.plan.format(out, lane_arguments(source, lane));
}

}  // namespace gridlog::detail
