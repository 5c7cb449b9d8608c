// Parses one printf conversion. The same parser runs at compile time and on the host.
#pragma once

#include <gridlog/device/wire/config.hpp>

namespace gridlog::detail {

enum class format_error_code : u8 {
  none,
  unterminated,
  unknown_conversion,
  invalid_length,
  percent_n,
  positional,
  too_wide,
  too_few_arguments,
  too_many_arguments,
  needs_integer,
  needs_floating,
  needs_string,
  needs_wide_string,
  needs_pointer,
  star_needs_integer,
  unsupported_type,
  misplaced_key
};

enum class conversion_kind : u8 { unknown, percent, integer, character, floating, string, pointer };

// Only modifiers that change the output are distinguished, because an argument's tag has its width.
enum class length_modifier : u8 { none, hh, h, w32, l, long_double, other_64_bit };

inline constexpr int unspecified = -1;
inline constexpr int from_argument = -2;
inline constexpr int max_field_width = 1 << 20;

struct conversion {
  bool left = false;
  bool plus = false;
  bool space = false;
  bool alternate = false;
  bool zero = false;
  length_modifier length = length_modifier::none;
  conversion_kind kind = conversion_kind::unknown;
  char letter = '\0';
  int width = unspecified;
  int precision = unspecified;
};

// Counts the `*` arguments and the value. `%%` and unknown conversions consume none; `%n` counts as
// a conversion, although it is unsupported.
GRIDLOG_DETAIL_HOST_DEVICE constexpr u32 count_consumed_arguments(const conversion& field) {
  if (field.kind <= conversion_kind::percent && field.letter != 'n') return 0;
  return 1 + u32{field.width == from_argument} + u32{field.precision == from_argument};
}

// Base class of the printf and `{}` format parsers.
class format_cursor {
 public:
  GRIDLOG_DETAIL_HOST_DEVICE constexpr explicit format_cursor(const char* format)
      : format_(format) {}

  [[nodiscard]] GRIDLOG_DETAIL_HOST_DEVICE constexpr u32 get_position() const { return position_; }

 protected:
  [[nodiscard]] GRIDLOG_DETAIL_HOST_DEVICE constexpr char peek(u32 offset = 0) const {
    return format_[position_ + offset];
  }
  GRIDLOG_DETAIL_HOST_DEVICE constexpr void skip(u32 count = 1) { position_ += count; }
  GRIDLOG_DETAIL_HOST_DEVICE constexpr void seek_to(u32 position) { position_ = position; }
  GRIDLOG_DETAIL_HOST_DEVICE constexpr char consume_next() { return format_[position_++]; }

  GRIDLOG_DETAIL_HOST_DEVICE constexpr bool consume(char expected) {
    if (peek() != expected) return false;
    skip();
    return true;
  }

  [[nodiscard]] GRIDLOG_DETAIL_HOST_DEVICE constexpr bool is_digit() const {
    return peek() >= '0' && peek() <= '9';
  }

  // Saturates above `max_field_width`, so that it cannot overflow.
  GRIDLOG_DETAIL_HOST_DEVICE constexpr int read_number() {
    if (!is_digit()) return unspecified;
    int number = 0;
    for (; is_digit(); skip()) {
      if (number <= max_field_width) number = number * 10 + (peek() - '0');
    }
    return number;
  }

 private:
  const char* format_;
  u32 position_ = 0;
};

// Iterates over the conversions of a format.
class format_reader : public format_cursor {
 public:
  using format_cursor::format_cursor;

  // Advances to the next '%'. Returns false at the end of the format.
  GRIDLOG_DETAIL_HOST_DEVICE constexpr bool skip_literal() {
    while (peek() != '\0' && peek() != '%') skip();
    return peek() == '%';
  }

  // Requires that `skip_literal` returned true.
  GRIDLOG_DETAIL_HOST_DEVICE constexpr format_error_code read(conversion& field) {
    skip();
    if (consume('%')) {
      field.kind = conversion_kind::percent;
      return format_error_code::none;
    }
    read_flags(field);
    field.width = read_width_or_precision();
    if (consume('.')) {
      const int precision = read_width_or_precision();
      field.precision = precision == unspecified ? 0 : precision;
    }
    if (peek() == '$' || is_digit()) return format_error_code::positional;
    field.length = read_length();
    field.letter = peek();
    if (field.letter == '\0') return format_error_code::unterminated;
    skip();
    field.kind = get_conversion_kind(field.letter);
    return check_conversion(field);
  }

 private:
  GRIDLOG_DETAIL_HOST_DEVICE constexpr void read_flags(conversion& field) {
    for (;; skip()) {
      switch (peek()) {
        case '-': field.left = true; break;
        case '+': field.plus = true; break;
        case ' ': field.space = true; break;
        case '#': field.alternate = true; break;
        case '0': field.zero = true; break;
        case '\'': break;  // the C locale has no digit grouping
        default: return;
      }
    }
  }

  GRIDLOG_DETAIL_HOST_DEVICE constexpr int read_width_or_precision() {
    return consume('*') ? from_argument : read_number();
  }

  GRIDLOG_DETAIL_HOST_DEVICE constexpr length_modifier read_length() {
    if (consume('h')) return consume('h') ? length_modifier::hh : length_modifier::h;
    if (consume('l')) return consume('l') ? length_modifier::other_64_bit : length_modifier::l;
    if (consume('L')) return length_modifier::long_double;
    if (consume('j') || consume('z') || consume('t')) return length_modifier::other_64_bit;
    if (peek() != 'w') return length_modifier::none;
    const u32 start = get_position();
    skip();
    const bool is_fast = consume('f');
    const int bits = read_width_or_precision();
    if (bits == 8) return length_modifier::hh;
    if (bits == 16 && !is_fast) return length_modifier::h;
    if (bits == 32 && !is_fast) return length_modifier::w32;
    if (bits == 16 || bits == 32 || bits == 64) return length_modifier::other_64_bit;
    seek_to(start);
    return length_modifier::none;
  }

  GRIDLOG_DETAIL_HOST_DEVICE static constexpr conversion_kind get_conversion_kind(char letter) {
    const auto lower = static_cast<char>(letter | 0x20);
    if (letter == 'd' || letter == 'i' || letter == 'u' || letter == 'o' || lower == 'x' ||
        lower == 'b') {
      return conversion_kind::integer;
    }
    if (lower == 'a' || (lower >= 'e' && lower <= 'g')) return conversion_kind::floating;
    if (letter == 'c') return conversion_kind::character;
    if (letter == 's') return conversion_kind::string;
    return letter == 'p' ? conversion_kind::pointer : conversion_kind::unknown;
  }

  GRIDLOG_DETAIL_HOST_DEVICE static constexpr bool is_length_valid(const conversion& field) {
    switch (field.length) {
      case length_modifier::none: return true;
      case length_modifier::l: return field.kind != conversion_kind::pointer;
      case length_modifier::long_double: return field.kind == conversion_kind::floating;
      default: return field.kind == conversion_kind::integer;
    }
  }

  GRIDLOG_DETAIL_HOST_DEVICE static constexpr format_error_code check_conversion(
      const conversion& field) {
    if (field.letter == 'n') return format_error_code::percent_n;
    if (field.kind == conversion_kind::unknown) return format_error_code::unknown_conversion;
    if (!is_length_valid(field)) return format_error_code::invalid_length;
    const bool is_too_wide = field.width > max_field_width || field.precision > max_field_width;
    return is_too_wide ? format_error_code::too_wide : format_error_code::none;
  }
};

}  // namespace gridlog::detail
