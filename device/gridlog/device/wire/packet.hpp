// The layout of a packet: the records of the lanes of one warp that execute one call together.
//
//   header        12 words, as `packet_header`
//   columns       for each word of each argument, that word from every lane, lowest lane first
//   strings       for each string argument and each word of it, that word from every lane whose
//                 string is long enough; the argument's column holds a `string_slot`
//   metadata      only if `has_metadata`: the site metadata (site.hpp)
//   dimensions    only if `has_dimensions`: the `launch_dimensions` of a 2-D or 3-D launch
//   padding       to `packet_alignment`; never written and never read
//
// Sizes and positions are in 32-bit words. Positions increase monotonically. A packet starts at its
// position modulo the ring's capacity and is contiguous: the ring has `max_packet_words` extra
// words at its end. Stores become visible to the host in any order, so a packet is complete only
// once its position tag and checksum both match.
#pragma once

#include <gridlog/device/wire/config.hpp>

namespace gridlog::detail {

inline constexpr u32 warp_lanes = 32;
inline constexpr u32 header_words = 12;
inline constexpr u32 dimension_words = 3;
inline constexpr u32 packet_alignment = 8;
inline constexpr u32 max_packet_words = 1U << 17;
inline constexpr u32 max_metadata_words = 1U << 13;
inline constexpr u32 max_arguments = 96;
inline constexpr u32 max_string_bytes = 4096;

inline constexpr u32 max_record_words =
    max_packet_words - header_words - max_metadata_words - dimension_words;
static_assert(max_arguments * (1 + max_string_bytes / 4) <= max_record_words);

// A full warp of records of this size fits in one packet. If the records of a warp exceed one
// packet, each lane writes its own.
inline constexpr u32 max_warp_record_words = max_record_words / warp_lanes;

struct packet_header {
  u32 checksum;      // see `compute_checksum_term`
  u32 position_tag;  // the low 32 bits of the position
  u32 size_info;     // a packed `packet_size_info`
  u32 lane_mask;     // one bit for each lane that has a record in this packet
  u64 site;          // hash of the site metadata
  u64 launch;        // %gridid
  u64 packed_block;  // a packed `block_index_and_count`
  u32 phase;         // the two counters of phase.hpp
  u32 warp_phase;    //
};
static_assert(sizeof(packet_header) == sizeof(u32) * header_words);

struct packet_size_info {
  u32 word_count;  // without padding
  u32 warp;
  u32 warp_count;  // in the block
  bool has_metadata;
  bool has_dimensions;

  [[nodiscard]] GRIDLOG_DETAIL_HOST_DEVICE constexpr u32 pack() const {
    return word_count | (has_dimensions ? 1U << 19 : 0) | warp << 20 |
           (has_metadata ? 1U << 25 : 0) | warp_count << 26;
  }
  GRIDLOG_DETAIL_HOST_DEVICE static constexpr packet_size_info unpack(u32 bits) {
    return {bits & 0x7ffffU, bits >> 20 & 31, bits >> 26, (bits >> 25 & 1) != 0,
            (bits >> 19 & 1) != 0};
  }
};

// The block count lets the host list the blocks without records. Within one launch, packed values
// sort in the order of their block indices.
struct block_index_and_count {
  static constexpr u64 max_block_count = 0x7fffffff;
  static constexpr u64 has_count_bit = u64{1} << 63;

  u64 block_index;  // linear index
  u64 block_count;  // unpacks as 0 if it exceeded `max_block_count`

  [[nodiscard]] GRIDLOG_DETAIL_HOST_DEVICE constexpr u64 pack() const {
    return block_count <= max_block_count ? has_count_bit | block_count << 32 | block_index
                                          : block_index;
  }
  GRIDLOG_DETAIL_HOST_DEVICE static constexpr block_index_and_count unpack(u64 bits) {
    if (bits < has_count_bit) return {bits, 0};
    return {bits & 0xffffffffU, bits >> 32 & max_block_count};
  }
};

// Used to convert linear indices to coordinates. The defaults are valid for any 1-D launch. It fits
// in the padding of a full-warp packet.
struct launch_dimensions {
  u32 grid_x = ~0U;
  u32 grid_y = 1;
  u32 block_xy = ~0U;  // blockDim.x | blockDim.y << 16
};
static_assert(sizeof(launch_dimensions) == sizeof(u32) * dimension_words);

struct string_slot {
  // In the ring: 0, or 1 + the index of an earlier record with the same string, in which case this
  // record stores no string words. The host makes each string contiguous and sets this to its
  // start.
  u32 offset;
  u32 bytes;
  bool is_truncated;
  bool is_null;

  [[nodiscard]] GRIDLOG_DETAIL_HOST_DEVICE constexpr u32 pack() const {
    return offset | bytes << 17 | (is_truncated ? 1U << 30 : 0) | (is_null ? 1U << 31 : 0);
  }
  GRIDLOG_DETAIL_HOST_DEVICE static constexpr string_slot unpack(u32 bits) {
    return {bits & 0x1ffffU, bits >> 17 & 0x1fffU, (bits >> 30 & 1) != 0, bits >> 31 != 0};
  }
};

GRIDLOG_DETAIL_HOST_DEVICE constexpr u32 get_word_count(u32 bytes) { return (bytes + 3) / 4; }

GRIDLOG_DETAIL_HOST_DEVICE constexpr u32 get_padded_words(u32 word_count) {
  return (word_count + packet_alignment - 1) & ~(packet_alignment - 1);
}

GRIDLOG_DETAIL_HOST_DEVICE constexpr u32 mix_index(u32 word, u32 index) {
  return word + index * 0x9e3779b1U;
}

// Only the low 32 bits of the result are used.
GRIDLOG_DETAIL_HOST_DEVICE constexpr u64 fold_halves(u64 product) {
  return product ^ product >> 32;
}

GRIDLOG_DETAIL_HOST_DEVICE constexpr u64 compute_wide_checksum_term(u32 mixed_word) {
  return fold_halves(u64{mixed_word} * 0x85ebca6bU);
}

// The checksum is `compute_header_checksum` plus one term for each word after the header, so each
// lane can sum its own terms. `fold_halves` makes a term non-linear: in a plain weighted sum, two
// stale floats that differ only in sign would cancel out.
GRIDLOG_DETAIL_HOST_DEVICE constexpr u32 compute_checksum_term(u32 word, u32 index) {
  return static_cast<u32>(compute_wide_checksum_term(mix_index(word, index)));
}

// Every word of a packet is stored XORed with this mask. Otherwise a word equal to the ring's old
// content would pass the checksum before its store is visible, and that store could then overwrite
// a packet after the next wraparound. The flag bits of `position_tag` are ignored.
GRIDLOG_DETAIL_HOST_DEVICE constexpr u32 get_xor_mask(u32 position_tag) {
  return compute_checksum_term(position_tag | (packet_alignment - 1), 1);
}

// Uses one multiply-add per pair of words, because a single lane computes it.
GRIDLOG_DETAIL_HOST_DEVICE constexpr u32 compute_header_checksum(const packet_header& header,
                                                                 u64 position) {
  const auto multiply_pair = [](u64 low, u64 high, u32 index) {
    return u64{mix_index(static_cast<u32>(low), index)} *
           mix_index(static_cast<u32>(high), index + 1);
  };
  return static_cast<u32>(
      fold_halves(multiply_pair(header.site, header.site >> 32, 5) +
                  multiply_pair(position, position >> 32, 1) +
                  multiply_pair(header.size_info, header.lane_mask, 3) +
                  multiply_pair(header.launch, header.launch >> 32, 7) +
                  multiply_pair(header.packed_block, header.packed_block >> 32, 9) +
                  multiply_pair(header.phase, header.warp_phase, 11)));
}

}  // namespace gridlog::detail
