// The types of a site's arguments, and how to find their values in a packet.
#pragma once

#include <gridlog/detail/value.hpp>
#include <gridlog/device/format/brace_signature.hpp>
#include <memory>
#include <optional>
#include <span>
#include <utility>
#include <vector>

namespace gridlog::detail {

class brace_plan;

struct type_node {
  argument_type type = argument_type::int32;
  u32 first_column = 0;  // relative to the parent's first column
  u32 column_count = 1;
  u32 length = 0;                          // of a vector, complex or array
  std::vector<type_node> children;         // an object's members, or else the element type
  std::shared_ptr<const brace_plan> plan;  // objects only
};

// Parses the type encoding of typed_fields.hpp. Returns nullopt if `bytes` is malformed.
std::optional<std::vector<type_node>> read_types(std::span<const argument_type> bytes);

// Sets `first_column` in each of `types`, and returns the total column count.
u32 assign_columns(std::span<type_node> types);

// Returns the columns that contain a `string_slot`, in ascending order.
std::vector<u32> get_slot_columns(std::span<const type_node> types);

std::vector<brace_parameter> get_brace_parameters(std::span<const type_node> types);

inline column_cursor advance_columns(column_cursor cursor, u32 column_count) {
  cursor.first_word += std::size_t{column_count} * cursor.stride;
  return cursor;
}

// Loads at most 64 bits.
inline value load_number(argument_type type, const u32* word, u32 stride) {
  if (type == argument_type::int32) return {type, false, static_cast<u64>(static_cast<int>(*word))};
  return {type, false, get_column_count(type) == 1 ? *word : *word | u64{word[stride]} << 32};
}

// `type` must be a span, which is loaded like a string, or a non-composite type.
inline value load_value(argument_type type, const column_cursor& cursor) {
  if (type < argument_type::string) return load_number(type, cursor.first_word, cursor.stride);
  if (is_text(type) || type == argument_type::span) {
    const string_slot slot = string_slot::unpack(*cursor.first_word);
    return {type, slot.is_truncated, slot.bytes,
            slot.is_null ? nullptr : cursor.body + slot.offset};
  }
  value number = load_number(type, cursor.first_word, cursor.stride);
  if (is_128_bit(type))
    number.high_bits = load_number(type, advance_columns(cursor, 2).first_word, cursor.stride).bits;
  return number;
}

// Returns element `index` of `types`, whose columns start at `cursor`.
inline typed_value get_member(std::span<const type_node> types, const column_cursor& cursor,
                              std::size_t index) {
  return {&types[index], advance_columns(cursor, types[index].first_column)};
}

inline value get_value(const typed_value& argument) {
  return load_value(argument.node->type, argument.cursor);
}

std::size_t count_children(const typed_value& parent);
typed_value get_child(const typed_value& parent, std::size_t index);

}  // namespace gridlog::detail
