// The text of values that JSON Lines and CSV have in common.
#pragma once

#include <functional>
#include <gridlog/record.hpp>

#include "order/log_segment.hpp"

namespace gridlog::detail {

// Quoted. Bytes that are not UTF-8 become U+FFFD.
void append_json_string(text_buffer& out, std::string_view text);

// For an integer of any width.
inline void append_integer_digits(text_buffer& out, const value& integer) {
  is_128_bit(integer.type) ? brace_formatter().format(out, integer) : append_decimal(out, integer);
}

// Whether the magnitude of `integer` is below 2^53.
bool is_exact_as_double(const value& integer);

// Reads back as the same double, and never as an integer. Others are NaN, Infinity and -Infinity.
void append_exact(text_buffer& out, double number);

// Of a string, a wide string or a char, without the truncation marker.
std::string get_characters(const typed_value& text_value);

// "float32", "array<int32>", "object<float16,bool>"
std::string format_type_name(const type_node& type);

// Writes a row for each of `records`, which is not empty, in order. Formats on several threads.
using row_writer = std::function<void(text_buffer&, const record_ref&)>;
void write_rows(const sorted_batch& log, std::span<const record_range> records,
                const row_writer& row, const sink& out);

}  // namespace gridlog::detail
