// Decodes the records of GRIDLOG_TILE: a row, a column, a number and an optional key.
#pragma once

#include <array>
#include <cmath>
#include <limits>

#include "record/packet.hpp"

namespace gridlog::detail {

// Coordinates that are too large for `long long` saturate to this value.
inline constexpr long long max_coordinate = std::numeric_limits<long long>::max();

struct coordinates {
  long long row;
  long long column;

  bool operator==(const coordinates&) const = default;
};

inline long long to_coordinate(const value& integer) {
  const auto number = static_cast<long long>(integer.bits);
  return number < 0 && !is_signed(integer.type) ? max_coordinate : number;
}

inline coordinates get_element_coordinates(const record_ref& element) {
  const lane_arguments arguments(*element.source, element.lane);
  return {to_coordinate(arguments(0)), to_coordinate(arguments(1))};
}

// Returns the element's value. A `char` is converted to int32.
inline value get_element_value(const record_ref& element) {
  const value number = lane_arguments(*element.source, element.lane)(2);
  if (number.type != argument_type::character) return number;
  return {argument_type::int32, false, static_cast<u64>(static_cast<int>(number.bits))};
}

// `long double` represents every value that a tile accepts exactly.
inline long double to_long_double(const value& number) {
  return is_floating(number.type) ? static_cast<long double>(to_double(number))
                                  : static_cast<long double>(to_int128(number));
}

inline bool is_finite(const value& number) {
  return !is_floating(number.type) || std::isfinite(to_double(number));
}

// Calls `visit(rank, value)` with argument `argument` of each record of `source`. The common types
// have specialized loops that do not branch on the type.
template <class Visit>
void for_each_in_column(const packet& source, u32 argument, Visit visit) {
  const u32 count = count_records_in(source);
  const type_node& node = source.site->arguments[argument];
  const u32* const first = source.body + std::size_t{node.first_column} * count;
  const auto visit_as = [&](auto type) {
    for (u32 rank = 0; rank < count; ++rank) visit(rank, load_number(type, first + rank, count));
  };
  using type_tag = argument_type;
  switch (node.type) {
    case type_tag::int32: return visit_as(std::integral_constant<type_tag, type_tag::int32>{});
    case type_tag::uint32: return visit_as(std::integral_constant<type_tag, type_tag::uint32>{});
    case type_tag::float32: return visit_as(std::integral_constant<type_tag, type_tag::float32>{});
    default: return visit_as(node.type);
  }
}

// Warps interleave in the ring, so one warp's packets are too far apart for the hardware
// prefetcher.
inline constexpr std::size_t prefetch_distance = 4;

inline void prefetch_columns(const packet& source) {
  constexpr u32 cache_line_words = 16;
  const u32 word_count = std::min<u32>(source.body_words, 4 * warp_lanes) + cache_line_words - 1;
  for (u32 offset = 0; offset < word_count; offset += cache_line_words)
    __builtin_prefetch(source.body + offset);
}

// The coordinates of a packet's records, indexed by rank.
class packet_coordinates {
 public:
  explicit packet_coordinates(const packet& source) {
    for_each_in_column(source, 0,
                       [&](u32 rank, const value& row) { rows_[rank] = to_coordinate(row); });
    for_each_in_column(
        source, 1, [&](u32 rank, const value& column) { columns_[rank] = to_coordinate(column); });
  }

  coordinates operator[](u32 rank) const { return {rows_[rank], columns_[rank]}; }

 private:
  std::array<long long, warp_lanes> rows_;
  std::array<long long, warp_lanes> columns_;
};

}  // namespace gridlog::detail
