// Interprets the bits of a `value` as a number.
#pragma once

#include <bit>
#include <gridlog/detail/value.hpp>

#include "format/small_float.hpp"

namespace gridlog::detail {

using i128 = __int128_t;
using u128 = __uint128_t;

inline value make_unsigned_value(u64 number) { return {argument_type::uint64, false, number}; }

// `is_negative` and `get_magnitude` require an integer of up to 64 bits.
inline bool is_negative(const value& integer) {
  return is_signed(integer.type) && static_cast<long long>(integer.bits) < 0;
}

inline u64 get_magnitude(const value& integer) {
  return is_negative(integer) ? 0 - integer.bits : integer.bits;
}

// Converts an integer or pointer to the integer type `type`, as `static_cast` does. Either both
// types have 128 bits, or neither has.
inline value cast_integer(value integer, argument_type type) {
  if (type == argument_type::int32) integer.bits = static_cast<u64>(static_cast<int>(integer.bits));
  if (type == argument_type::uint32) integer.bits = static_cast<u32>(integer.bits);
  integer.type = type;
  return integer;
}

// Accepts any integer type. A `uint128` keeps its bit pattern.
inline i128 to_int128(const value& integer) {
  const u64 extension = is_negative(integer) ? ~u64{0} : 0;
  const u64 high = is_128_bit(integer.type) ? integer.high_bits : extension;
  return static_cast<i128>(u128{high} << 64 | integer.bits);
}

// Accepts any floating-point type except `float64`.
inline float to_float(const value& floating) {
  const auto bits = static_cast<u32>(floating.bits);
  return floating.type == argument_type::float32 ? std::bit_cast<float>(bits)
                                                 : decode_small_float(floating.type, bits);
}

inline double to_double(const value& floating) {
  return floating.type == argument_type::float64 ? std::bit_cast<double>(floating.bits)
                                                 : to_float(floating);
}

}  // namespace gridlog::detail
