// Parses one `{}` field in fmt's syntax. The same parser runs at compile time and on the host.
#pragma once

#include <gridlog/device/format/conversion.hpp>

namespace gridlog::detail {

enum class brace_error_code : u8 {
  none,
  unclosed,
  unmatched_brace,
  named,
  mixed_numbering,
  malformed,
  too_wide,
  too_few_arguments,
  unused_argument,
  dynamic_spec_needs_integer,
  invalid_type_letter,
  invalid_precision,
  invalid_sign,
  invalid_flag,
  object_has_format,
  misplaced_key
};

// A width or a precision.
struct dynamic_spec {
  int value = unspecified;
  u32 argument = 0;  // used if `value` is `from_argument`
};

struct brace_field {
  u32 argument = 0;
  u32 fill_offset = 0;  // byte offset in the format
  u32 fill_bytes = 0;
  char align = '\0';
  char sign = '\0';
  bool alternate = false;
  bool zero = false;
  dynamic_spec width;
  dynamic_spec precision;
  char letter = '\0';

  [[nodiscard]] GRIDLOG_DETAIL_HOST_DEVICE constexpr bool has_layout() const {
    return align != '\0' || sign != '\0' || alternate || zero || width.value != unspecified;
  }
  [[nodiscard]] GRIDLOG_DETAIL_HOST_DEVICE constexpr bool is_plain() const {
    return !has_layout() && precision.value == unspecified && letter == '\0';
  }
};

// Iterates over the braces of a format.
class brace_reader : public format_cursor {
 public:
  using format_cursor::format_cursor;

  // Advances to the next brace. Returns false at the end of the format.
  GRIDLOG_DETAIL_HOST_DEVICE constexpr bool skip_literal() {
    while (peek() != '\0' && peek() != '{' && peek() != '}') skip();
    return peek() != '\0';
  }

  // Requires that `skip_literal` returned true. Consumes an escaped brace, `{{` or `}}`.
  GRIDLOG_DETAIL_HOST_DEVICE constexpr bool consume_escape() {
    if (peek(1) != peek()) return false;
    skip(2);
    return true;
  }

  // Requires that `consume_escape` returned false.
  GRIDLOG_DETAIL_HOST_DEVICE constexpr brace_error_code read(brace_field& field) {
    if (!consume('{')) return brace_error_code::unmatched_brace;
    field.argument = read_argument();
    if (consume(':')) read_specification(field);
    read_closing_brace();
    if (field.width.value > max_field_width || field.precision.value > max_field_width) {
      record_error(brace_error_code::too_wide);
    }
    return error_;
  }

 private:
  GRIDLOG_DETAIL_HOST_DEVICE constexpr void record_error(brace_error_code error) {
    if (error_ == brace_error_code::none) error_ = error;
  }

  GRIDLOG_DETAIL_HOST_DEVICE constexpr void read_closing_brace() {
    if (!consume('}'))
      record_error(peek() == '\0' ? brace_error_code::unclosed : brace_error_code::malformed);
  }

  GRIDLOG_DETAIL_HOST_DEVICE constexpr u32 read_argument() {
    if (is_letter(peek()) || peek() == '_') record_error(brace_error_code::named);
    const int number = read_number();
    has_explicit_index_ = has_explicit_index_ || number != unspecified;
    const u32 argument = number == unspecified ? next_argument_++ : static_cast<u32>(number);
    if (has_explicit_index_ && next_argument_ != 0) record_error(brace_error_code::mixed_numbering);
    return argument;
  }

  GRIDLOG_DETAIL_HOST_DEVICE constexpr dynamic_spec read_width_or_precision() {
    if (!consume('{')) return {read_number(), 0};
    const dynamic_spec nested{from_argument, read_argument()};
    read_closing_brace();
    return nested;
  }

  GRIDLOG_DETAIL_HOST_DEVICE static constexpr bool is_align(char character) {
    return character == '<' || character == '>' || character == '^';
  }

  GRIDLOG_DETAIL_HOST_DEVICE constexpr void read_alignment(brace_field& field) {
    if (peek() == '\0' || peek() == '{' || peek() == '}') return;
    u32 fill_length = 1;
    while (fill_length < 4 && (static_cast<u8>(peek(fill_length)) & 0xc0) == 0x80)
      ++fill_length;  // UTF-8
    if (is_align(peek(fill_length))) {
      const auto lead_byte = static_cast<u8>(peek());
      if (fill_length != (lead_byte < 0x80 ? 1 : lead_byte < 0xe0 ? 2 : lead_byte < 0xf0 ? 3 : 4)) {
        record_error(brace_error_code::malformed);
      }
      field.fill_offset = get_position();
      field.fill_bytes = fill_length;
      skip(fill_length);
    }
    if (is_align(peek())) field.align = consume_next();
  }

  GRIDLOG_DETAIL_HOST_DEVICE constexpr void read_specification(brace_field& field) {
    if (peek() == ':' && !is_align(peek(1))) skip();  // fmt's syntax for a range's elements
    read_alignment(field);
    if (peek() == '+' || peek() == '-' || peek() == ' ') field.sign = consume_next();
    field.alternate = consume('#');
    field.zero = consume('0');
    field.width = read_width_or_precision();
    if (consume('.')) {
      field.precision = read_width_or_precision();
      if (field.precision.value == unspecified) record_error(brace_error_code::malformed);
    }
    consume('L');  // the C locale has no digit grouping
    if (is_letter(peek()) || peek() == '?') field.letter = consume_next();
  }

  u32 next_argument_ = 0;
  bool has_explicit_index_ = false;
  brace_error_code error_ = brace_error_code::none;
};

}  // namespace gridlog::detail
