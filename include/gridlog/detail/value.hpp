// One argument in the representation that the host formatter uses.
#pragma once

#include <gridlog/device/wire/argument_type.hpp>

namespace gridlog::detail {

struct value {
  argument_type type = argument_type::unsupported;
  bool is_truncated = false;   // the string exceeded the length limit
  u64 bits = 0;                // a number, from `get_low_bits`; a string's size in bytes
  const void* data = nullptr;  // a string, which may be null; a long double
  u64 high_bits = 0;           // of a 128-bit integer
};

// The location of an argument's words in a packet.
struct column_cursor {
  const u32* first_word;
  u32 stride;       // distance between consecutive words of the argument
  const u32* body;  // base address for string offsets
};

struct type_node;

// An argument that may be composite (src/format/type_tree.hpp).
struct typed_value {
  const type_node* node;
  column_cursor cursor;
};

// The size of a string that is read up to its terminator or its precision.
inline constexpr u64 unknown_size = ~u64{0};

}  // namespace gridlog::detail
