#pragma once

#include <algorithm>
#include <charconv>
#include <string_view>

#include "base/formatting.hpp"
#include "format/numbers.hpp"

namespace gridlog::detail {

inline constexpr std::string_view truncation_marker = "[gridlog: cut]";

inline std::string_view get_view(const text_buffer& text) { return {text.data(), text.size()}; }

inline std::string_view strip_newline(std::string_view line) {
  return line.substr(0, line.size() - (line.ends_with('\n') ? 1 : 0));
}

inline std::string to_lower_copy(std::string text) {
  std::ranges::transform(text, text.begin(), to_lower);
  return text;
}

// Calls `write` with a pointer to `max_bytes` of space at the end of `out`. `write` returns the end
// of its output.
template <class Writer>
void append_with_writer(text_buffer& out, std::size_t max_bytes, Writer write) {
  const std::size_t start = out.size();
  out.resize(start + max_bytes);
  out.resize(static_cast<std::size_t>(write(out.data() + start) - out.data()));
}

inline void append_string(text_buffer& out, std::string_view text) {
  append_with_writer(out, text.size(),
                     [&](char* destination) { return std::ranges::copy(text, destination).out; });
}

inline std::size_t count_code_points(std::string_view utf8) {
  return static_cast<std::size_t>(
      std::ranges::count_if(utf8, [](char byte) { return (byte & 0xc0) != 0x80; }));
}

// `width` must be at least the number of code points in `text`.
inline void append_right_aligned(text_buffer& out, std::string_view text, std::size_t width) {
  const std::size_t padding = width - count_code_points(text);
  append_with_writer(out, padding,
                     [&](char* destination) { return std::fill_n(destination, padding, ' '); });
  append_string(out, text);
}

inline constexpr std::size_t max_decimal_bytes = 21;

// `integer` must have at most 64 bits.
inline char* write_decimal(const value& integer, char* destination) {
  *destination = '-';
  destination += is_negative(integer) ? 1 : 0;
  const u64 absolute_value = get_magnitude(integer);
  return absolute_value >> 32 == 0
             ? std::to_chars(destination, destination + 20, static_cast<u32>(absolute_value)).ptr
             : std::to_chars(destination, destination + 20, absolute_value).ptr;
}

inline void append_decimal(text_buffer& out, const value& integer) {
  append_with_writer(out, max_decimal_bytes,
                     [&](char* destination) { return write_decimal(integer, destination); });
}

inline void append_decimal(text_buffer& out, u64 number) {
  append_decimal(out, make_unsigned_value(number));
}

}  // namespace gridlog::detail
