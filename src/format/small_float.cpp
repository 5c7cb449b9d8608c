#include "format/small_float.hpp"

#include <bit>
#include <cmath>
#include <limits>

namespace gridlog::detail {
namespace {

constexpr float not_a_number = std::numeric_limits<float>::quiet_NaN();

// What the all-ones exponent encodes.
enum class max_exponent_encoding { infinity_or_nan, nan_if_all_ones, finite };

template <int ExponentBits, int FractionBits, max_exponent_encoding Encoding>
float decode_float_bits(u32 bits) {
  constexpr u32 exponent_mask = (1U << ExponentBits) - 1;
  constexpr u32 fraction_mask = (1U << FractionBits) - 1;
  constexpr u32 bias = exponent_mask / 2;
  const u32 exponent = bits >> FractionBits & exponent_mask;
  const u32 fraction = bits & fraction_mask;
  auto absolute_value =
      std::bit_cast<float>((exponent + 127 - bias) << 23 | fraction << (23 - FractionBits));
  if (exponent == 0) {
    absolute_value =
        static_cast<float>(fraction) / static_cast<float>(1U << (bias - 1 + FractionBits));
  } else if (exponent == exponent_mask && Encoding == max_exponent_encoding::infinity_or_nan) {
    absolute_value = fraction == 0 ? std::numeric_limits<float>::infinity() : not_a_number;
  } else if (exponent == exponent_mask && Encoding == max_exponent_encoding::nan_if_all_ones) {
    absolute_value = fraction == fraction_mask ? not_a_number : absolute_value;
  }
  return (bits >> (ExponentBits + FractionBits) & 1) != 0 ? -absolute_value : absolute_value;
}

}  // namespace

float decode_small_float(argument_type type, u32 bits) {
  switch (type) {
    case argument_type::float16:
      return decode_float_bits<5, 10, max_exponent_encoding::infinity_or_nan>(bits);
    case argument_type::bfloat16: return std::bit_cast<float>(bits << 16);
    case argument_type::float8_e4m3:
      return decode_float_bits<4, 3, max_exponent_encoding::nan_if_all_ones>(bits);
    case argument_type::float8_e5m2:
      return decode_float_bits<5, 2, max_exponent_encoding::infinity_or_nan>(bits);
    case argument_type::float8_e8m0:
      return bits >= 0xff ? not_a_number : std::ldexp(1.0F, static_cast<int>(bits) - 127);
    case argument_type::float6_e2m3:
      return decode_float_bits<2, 3, max_exponent_encoding::finite>(bits);
    case argument_type::float6_e3m2:
      return decode_float_bits<3, 2, max_exponent_encoding::finite>(bits);
    default: return decode_float_bits<2, 1, max_exponent_encoding::finite>(bits);
  }
}

int get_sign_bit_index(argument_type type) {
  switch (type) {
    case argument_type::float64: return 63;
    case argument_type::float32: return 31;
    case argument_type::float16:
    case argument_type::bfloat16: return 15;
    case argument_type::float8_e8m0: return 8;  // it has no sign bit
    case argument_type::float8_e4m3:
    case argument_type::float8_e5m2: return 7;
    case argument_type::float4_e2m1: return 3;
    default: return 5;
  }
}

}  // namespace gridlog::detail
