#include "record/packet_body.hpp"

#include <algorithm>
#include <array>
#include <gridlog/device/wire/packet.hpp>
#include <utility>

namespace gridlog::detail {

body_check_result check_body(const call_site_info& site, u32 record_count,
                             std::span<const u32> body) {
  u32 used_words = site.column_count * record_count;
  if (used_words > body.size() || body.size() >= max_packet_words) return {};
  u32 truncated_count = 0;
  for (const u32 column : site.string_columns) {
    const u32* const slots = &body[std::size_t{column} * record_count];
    for (const u32* packed_slot = slots; packed_slot != slots + record_count; ++packed_slot) {
      const string_slot slot = string_slot::unpack(*packed_slot);
      if (slot.offset == used_words) {
        used_words += get_word_count(slot.bytes);
      } else if (std::find(slots, packed_slot, *packed_slot) == packed_slot) {
        return {};
      }
      truncated_count += slot.is_truncated ? 1 : 0;
    }
  }
  return {used_words == body.size(), truncated_count};
}

u32 copy_body(const packet& source, u32 lane_mask, u32* destination) {
  if (lane_mask == source.lane_mask) {
    std::copy_n(source.body, source.body_words, destination);
    return source.body_words;
  }
  const auto copied_count = static_cast<u32>(std::popcount(lane_mask));
  const call_site_info& site = *source.site;
  for (u32 rank = 0, remaining_lanes = lane_mask; remaining_lanes != 0;
       ++rank, remaining_lanes &= remaining_lanes - 1) {
    const column_cursor cursor =
        get_column_cursor(source, static_cast<u32>(std::countr_zero(remaining_lanes)));
    for (u32 column = 0; column < site.column_count; ++column) {
      destination[column * copied_count + rank] = *advance_columns(cursor, column).first_word;
    }
  }
  u32 used_words = site.column_count * copied_count;
  for (const u32 column : site.string_columns) {
    u32* const slots = destination + std::size_t{column} * copied_count;
    std::array<u32, warp_lanes> original_slots;
    std::copy_n(slots, copied_count, original_slots.begin());
    for (u32 rank = 0; rank < copied_count; ++rank) {
      const auto first_equal =
          std::find(original_slots.begin(), original_slots.begin() + rank, original_slots[rank]) -
          original_slots.begin();
      if (std::cmp_not_equal(first_equal, rank)) {
        slots[rank] = slots[first_equal];
        continue;
      }
      string_slot slot = string_slot::unpack(original_slots[rank]);
      std::copy_n(source.body + slot.offset, get_word_count(slot.bytes), destination + used_words);
      slot.offset = std::exchange(used_words, used_words + get_word_count(slot.bytes));
      slots[rank] = slot.pack();
    }
  }
  return used_words;
}

namespace {

struct string_cursor {
  u32 write_offset;
  u32 remaining_words;
};

// Until the shortest string ends, the words are a matrix with a column for each string.
void transpose_strings(const u32* interleaved, std::span<string_cursor> strings, u32* body) {
  while (!strings.empty()) {
    const u32 row_count =
        std::ranges::min(strings, {}, &string_cursor::remaining_words).remaining_words;
    std::size_t unfinished_count = 0;
    for (std::size_t i = 0; i < strings.size(); ++i) {
      const auto [write_offset, remaining_words] = strings[i];
      for (u32 row = 0; row < row_count; ++row)
        body[write_offset + row] = interleaved[row * strings.size() + i];
      if (remaining_words != row_count)
        strings[unfinished_count++] = {write_offset + row_count, remaining_words - row_count};
    }
    interleaved += row_count * strings.size();
    strings = strings.first(unfinished_count);
  }
}

}  // namespace

body_check_result gather_strings(const call_site_info& site, u32 record_count, std::span<u32> body,
                                 std::vector<u32>& scratch) {
  u32 used_words = site.column_count * record_count;
  if (record_count == 0 || used_words > body.size()) return {};
  u32 truncated_count = 0;
  for (const u32 column : site.string_columns) {
    std::array<string_cursor, warp_lanes> strings;
    u32 string_count = 0;
    const u32 start = used_words;
    const std::span<u32> slots = body.subspan(std::size_t{column} * record_count, record_count);
    for (u32 record = 0; record < record_count; ++record) {
      string_slot slot = string_slot::unpack(slots[record]);
      if (slot.offset > record) return {};
      if (slot.offset != 0) {
        slot = string_slot::unpack(slots[slot.offset - 1]);
      } else {
        slot.offset = used_words;
        used_words += get_word_count(slot.bytes);
        if (slot.bytes != 0) strings[string_count++] = {slot.offset, get_word_count(slot.bytes)};
      }
      slots[record] = slot.pack();
      truncated_count += slot.is_truncated ? 1 : 0;
    }
    if (used_words > body.size()) return {};
    if (string_count < 2) continue;

    scratch.assign(body.begin() + start, body.begin() + used_words);
    transpose_strings(scratch.data(), std::span(strings).first(string_count), body.data());
  }
  return {used_words == body.size(), truncated_count};
}

}  // namespace gridlog::detail
