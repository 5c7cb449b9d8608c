// Serializers for the arguments of a call: each field is measured, then written to the packet.
#pragma once

#include <gridlog/device/format/signature.hpp>
#include <gridlog/device/wire/packet.hpp>

// GCC cannot prove that a string is read only up to its measured length.
#ifndef __CUDACC__
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Warray-bounds"
#endif

namespace gridlog::detail {

struct record_size {
  u32 column_count = 0;
  u32 string_words = 0;
  u64 last_number = 0;  // precision of a following `%.*s`; a negative one becomes a huge value
};

template <class Hardware>
GRIDLOG_DETAIL_HOST_DEVICE u32 get_rank_in_mask(u32 lane_mask) {
  return Hardware::popcount(lane_mask & Hardware::get_lower_lane_mask());
}

// One lane's write state within a packet. Indices are relative to the packet's first word.
template <class Hardware>
struct packet_cursor {
  u32* packet;
  u32 xor_mask;
  u32 lane_mask;
  u32 next_column;  // index for this lane
  u32 next_string;  // index for the first lane
  u32 checksum;

  GRIDLOG_DETAIL_HOST_DEVICE void store_word(u32 index, u32 word) {
    Hardware::store(packet + index, word ^ xor_mask);
    checksum += compute_checksum_term(word, index);
  }

  GRIDLOG_DETAIL_HOST_DEVICE void store_column(u32 word) {
    store_word(next_column, word);
    next_column += Hardware::popcount(lane_mask);
  }
};

template <u32 WordCount>
struct number_field {
  static constexpr bool may_be_string = false;
  static constexpr u32 max_words = WordCount;
  u64 bits;
  u64 high_bits = 0;

  GRIDLOG_DETAIL_HOST_DEVICE void measure(record_size& size) const {
    size.column_count += WordCount;
    size.last_number = bits;
  }

  template <class Hardware>
  [[nodiscard]] GRIDLOG_DETAIL_HOST_DEVICE u32 deduplicate_strings(u32 /*lane_mask*/) const {
    return 0;
  }

  template <class Hardware>
  GRIDLOG_DETAIL_HOST_DEVICE void write(packet_cursor<Hardware>& cursor) const {
    cursor.store_column(static_cast<u32>(bits));
    if constexpr (WordCount >= 2) cursor.store_column(static_cast<u32>(bits >> 32));
    if constexpr (WordCount == 4) number_field<2>{high_bits}.write(cursor);
  }
};

// Most strings are literals, so only the lowest lane with a given `text` stores it. Returns this
// lane's `string_slot::offset`. `same_length_mask` has the lanes whose length equals this lane's.
template <class Hardware>
GRIDLOG_DETAIL_HOST_DEVICE u32 find_string_owner(const void* text, u32 lane_mask,
                                                 u32 same_length_mask) {
  const u32 matching_lanes =
      Hardware::match_any(lane_mask, reinterpret_cast<u64>(text)) & same_length_mask;
  if ((matching_lanes & Hardware::get_lower_lane_mask()) == 0 || Hardware::is_thread_local(text))
    return 0;
  return Hardware::popcount(lane_mask & (matching_lanes ^ (matching_lanes - 1)));
}

template <class Char, int Precision>
struct string_field {
  static constexpr bool may_be_string = true;
  static constexpr u32 max_words = 1 + get_word_count(max_string_bytes);
  static constexpr u32 max_chars = max_string_bytes / sizeof(Char);
  static constexpr u32 chars_per_word = sizeof(u32) / sizeof(Char);
  const Char* text;
  u32 length;               // `max_chars + 1` for any string over the limit
  u32 owner_reference = 0;  // the value of `string_slot::offset` in the ring

  GRIDLOG_DETAIL_HOST_DEVICE void measure(record_size& size) {
    const u64 precision =
        Precision == from_argument ? size.last_number : static_cast<u64>(Precision);
    const u32 max_length = precision > max_chars ? max_chars + 1 : static_cast<u32>(precision);
    if (text != nullptr) {
      GRIDLOG_DETAIL_ROLLED
      while (length != max_length && text[length] != 0) ++length;
    }
    ++size.column_count;
    size.string_words += get_word_count(get_stored_length() * sizeof(Char));
  }

  // Returns the number of string words that this lane will store.
  template <class Hardware>
  GRIDLOG_DETAIL_HOST_DEVICE u32 deduplicate_strings(u32 lane_mask) {
    owner_reference = find_string_owner<Hardware>(
        text, lane_mask,
        Precision == from_argument ? Hardware::match_any(lane_mask, length) : lane_mask);
    return owner_reference == 0 ? get_word_count(get_stored_length() * sizeof(Char)) : 0;
  }

  template <class Hardware>
  GRIDLOG_DETAIL_HOST_DEVICE void write(packet_cursor<Hardware>& cursor) const {
    const auto bytes = static_cast<u32>(get_stored_length() * sizeof(Char));
    cursor.store_column(
        string_slot{owner_reference, bytes, get_stored_length() != length, text == nullptr}.pack());
    const u32 char_count = owner_reference == 0 ? get_stored_length() : 0;
    // The lanes' words are interleaved, so that the stores coalesce.
    GRIDLOG_DETAIL_ROLLED
    for (u32 char_index = 0;; char_index += chars_per_word) {
      const u32 writer_mask = Hardware::ballot(cursor.lane_mask, char_index < char_count);
      if (writer_mask == 0) break;
      u32 word = 0;
      for (u32 i = 0; i < chars_per_word; ++i) {
        // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): `char_count` is 0 for null text
        if (char_index + i < char_count) word |= static_cast<u32>(text[char_index + i]) << 8 * i;
      }
      if (char_index < char_count)
        cursor.store_word(cursor.next_string + get_rank_in_mask<Hardware>(writer_mask), word);
      cursor.next_string += Hardware::popcount(writer_mask);
    }
  }

  [[nodiscard]] GRIDLOG_DETAIL_HOST_DEVICE u32 get_stored_length() const {
    return length > max_chars ? max_chars : length;
  }
};

template <argument_type Type, int Precision, class T>
GRIDLOG_DETAIL_HOST_DEVICE auto make_field(T value) {
  if constexpr (Type == argument_type::string) {
    return string_field<u8, Precision>{cast_to_characters<u8>(value), 0};
  } else if constexpr (Type == argument_type::wide_string) {
    return string_field<wchar_t, Precision>{cast_to_characters<wchar_t>(value), 0};
  } else {
    return number_field<get_column_count(Type)>{get_low_bits<Type>(value),
                                                get_high_bits<Type>(value)};
  }
}

}  // namespace gridlog::detail

#ifndef __CUDACC__
#pragma GCC diagnostic pop
#endif
