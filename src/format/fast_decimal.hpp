#pragma once

#include <cstddef>

namespace gridlog::detail {

inline constexpr std::size_t max_fast_decimal_bytes = 48;

// Writes a non-negative `number` as `%.{precision}{notation}`, where `notation` is f, e or g.
// Returns the end pointer, or null unless the digits fit in 64 bits and can be computed exactly in
// 128 bits. That covers typical values, at a quarter of the cost of std::to_chars for a double.
char* write_fast_decimal(char* destination, double number, char notation, int precision);

}  // namespace gridlog::detail
