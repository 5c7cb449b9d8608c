#pragma once

#include <gridlog/device/wire/argument_type.hpp>

namespace gridlog::detail {

// Returns the exact value of `bits`. `type` must satisfy `is_small_float`.
float decode_small_float(argument_type type, u32 bits);

// Accepts any floating-point type. The bits below the sign bit increase with the magnitude.
int get_sign_bit_index(argument_type type);

}  // namespace gridlog::detail
