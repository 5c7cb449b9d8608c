#include "format/printf_field.hpp"

#include <algorithm>
#include <bit>
#include <cfloat>
#include <charconv>
#include <climits>
#include <clocale>
#include <cmath>
#include <cstring>
#include <string_view>
#include <utility>

#include "base/text.hpp"
#include "format/coercion.hpp"
#include "format/fast_decimal.hpp"

namespace gridlog::detail {
namespace {

void insert_fill(text_buffer& out, std::size_t offset, std::size_t count, char fill) {
  const std::size_t size = out.size();
  out.resize(size + count);
  std::memmove(out.data() + offset + count, out.data() + offset, size - offset);
  std::memset(out.data() + offset, fill, count);
}

// Pads the text from `start` to `field.width`. If `allows_zeros`, zero padding is inserted at
// `zeros_offset`.
void pad_field(text_buffer& out, const conversion& field, std::size_t start,
               bool allows_zeros = false, std::size_t zeros_offset = 0) {
  const std::size_t length = out.size() - start;
  if (std::cmp_greater_equal(length, field.width)) return;
  const std::size_t fill_count = static_cast<std::size_t>(field.width) - length;
  if (field.left) return insert_fill(out, out.size(), fill_count, ' ');
  if (field.zero && allows_zeros) return insert_fill(out, zeros_offset, fill_count, '0');
  insert_fill(out, start, fill_count, ' ');
}

void append_sign(text_buffer& out, const conversion& field, bool has_minus_sign) {
  if (has_minus_sign) {
    out.push_back('-');
  } else if (field.plus || field.space) {
    out.push_back(field.plus ? '+' : ' ');
  }
}

template <class... Arguments>
void append_chars(text_buffer& out, std::size_t max_bytes, Arguments... arguments) {
  append_with_writer(out, max_bytes, [&](char* destination) {
    return std::to_chars(destination, destination + max_bytes, arguments...).ptr;
  });
}

void convert_to_upper_case(text_buffer& out, std::size_t start) {
  std::for_each(out.data() + start, out.data() + out.size(), [](char& letter) {
    if (letter >= 'a' && letter <= 'z') letter = static_cast<char>(letter - 'a' + 'A');
  });
}

int get_base(char letter) {
  switch (letter) {
    case 'x':
    case 'X': return 16;
    case 'o': return 8;
    case 'b':
    case 'B': return 2;
    default: return 10;
  }
}

struct sign_and_magnitude {
  bool has_minus_sign;
  u128 absolute_value;
};

// C defines `hh` and `h` as conversions of an int, so they narrow only a 32-bit argument.
sign_and_magnitude split_sign(const conversion& field, const value& argument) {
  const value integer = cast_integer(argument, get_displayed_type(argument.type, field));
  u32 width = 32 * get_column_count(integer.type);
  if (width == 32 && field.length == length_modifier::hh) width = 8;
  if (width == 32 && field.length == length_modifier::h) width = 16;
  const u128 left_aligned = static_cast<u128>(to_int128(integer)) << (128 - width);
  const bool has_minus_sign = is_signed(integer.type) && static_cast<i128>(left_aligned) < 0;
  return {has_minus_sign, (has_minus_sign ? 0 - left_aligned : left_aligned) >> (128 - width)};
}

// C reads the argument of a `*` as an int.
value cast_to_signed(const value& argument) {
  return cast_integer(argument, get_displayed_type(argument.type, {.letter = 'd'}));
}

void append_digits(text_buffer& out, u128 absolute_value, int base) {
  if (absolute_value >> 64 == 0)
    return append_chars(out, 64, static_cast<u64>(absolute_value), base);
  const char* const field = base == 10 ? "{}" : base == 16 ? "{:x}" : base == 8 ? "{:o}" : "{:b}";
  append_vformat(out, field, fmt::make_format_args(absolute_value));
}

void format_integer(text_buffer& out, const conversion& field, const value& argument) {
  const auto [has_minus_sign, absolute_value] = split_sign(field, argument);
  const int base = get_base(field.letter);
  const std::size_t start = out.size();
  if (field.letter == 'd' || field.letter == 'i') append_sign(out, field, has_minus_sign);
  if (field.alternate && absolute_value != 0 && (base == 16 || base == 2)) {
    out.push_back('0');
    out.push_back(field.letter);
  }
  const std::size_t digits_offset = out.size();
  if (absolute_value != 0 || field.precision != 0) append_digits(out, absolute_value, base);
  if (field.letter == 'X') convert_to_upper_case(out, digits_offset);
  const int fill_count = field.precision - static_cast<int>(out.size() - digits_offset);
  if (fill_count > 0) insert_fill(out, digits_offset, static_cast<std::size_t>(fill_count), '0');
  if (base == 8 && field.alternate && (out.size() == digits_offset || out[digits_offset] != '0')) {
    insert_fill(out, digits_offset, 1, '0');
  }
  pad_field(out, field, start, field.precision == unspecified, digits_offset);
}

void format_pointer(text_buffer& out, conversion field, u64 address) {
  if (address != 0) {
    field.letter = 'x';
    field.alternate = true;
    return format_integer(out, field, make_unsigned_value(address));
  }
  const std::size_t start = out.size();
  append_string(out, "(nil)");
  pad_field(out, field, start);
}

// Handles the cases in which `std::to_chars` differs from glibc: `#`, `%a` and long double.
template <class Floating>
void format_with_libc(text_buffer& out, const conversion& field, Floating number) {
  static const auto c_locale = newlocale(LC_ALL_MASK, "C", nullptr);
  const std::string format =
      format_text("%{}{}{}{}{}*.*{}{}", field.left ? "-" : "", field.plus ? "+" : "",
                  field.space ? " " : "", field.alternate ? "#" : "", field.zero ? "0" : "",
                  sizeof number > sizeof(double) ? "L" : "", field.letter);
  const int width = std::max(field.width, 0);
  const std::size_t start = out.size();
  const int max_characters = width + field.precision + LDBL_MAX_10_EXP + 64;
  const auto max_bytes = static_cast<std::size_t>(max_characters);
  out.resize(start + max_bytes);
  const auto previous_locale = uselocale(c_locale);
  const int length =
      std::snprintf(out.data() + start, max_bytes, format.c_str(), width, field.precision, number);
  uselocale(previous_locale);
  out.resize(start + static_cast<std::size_t>(std::max(length, 0)));
}

void append_floating(text_buffer& out, double number, char notation, int precision) {
  if (append_fast_decimal(out, number, notation, precision)) return;
  const auto chars_format = notation == 'f'   ? std::chars_format::fixed
                            : notation == 'e' ? std::chars_format::scientific
                                              : std::chars_format::general;
  append_chars(out, static_cast<std::size_t>(precision) + 320, number, chars_format, precision);
}

void format_floating(text_buffer& out, const conversion& field, const value& argument) {
  if (argument.type == argument_type::long_double) {
    return format_with_libc(out, field, *static_cast<const long double*>(argument.data));
  }
  const double number = to_double(argument);
  const char notation = static_cast<char>(field.letter | 0x20);
  if (notation == 'a' && field.length == length_modifier::long_double) {
    return format_with_libc(out, field, static_cast<long double>(number));
  }
  if (notation == 'a' || field.alternate) return format_with_libc(out, field, number);

  const std::size_t start = out.size();
  append_sign(out, field, std::signbit(number));
  const std::size_t digits_offset = out.size();
  if (field.precision != round_trip_precision) {
    append_floating(out, std::fabs(number), notation,
                    field.precision == unspecified ? 6 : field.precision);
  } else if (argument.type != argument_type::float64) {
    append_chars(out, 32, std::fabs(static_cast<float>(number)));
  } else {
    append_chars(out, 32, std::fabs(number));
  }
  if (notation != field.letter) convert_to_upper_case(out, digits_offset);
  pad_field(out, field, start, std::isfinite(number), digits_offset);
}

// The C locale cannot convert non-ASCII characters, so wide characters are written as UTF-8.
void append_wide_string(text_buffer& out, const value& text, std::size_t max_bytes) {
  const auto* const code_units = static_cast<const wchar_t*>(text.data);
  for (u64 i = 0; max_bytes != 0 && i < text.bits / sizeof(wchar_t) && code_units[i] != 0; ++i) {
    const std::string bytes = encode_utf8(static_cast<u32>(code_units[i]));
    if (bytes.size() > max_bytes) return;
    append_string(out, bytes);
    max_bytes -= bytes.size();
  }
}

void format_string_field(text_buffer& out, const conversion& field, const value& text) {
  const std::size_t start = out.size();
  const auto max_bytes =
      static_cast<std::size_t>(field.precision == unspecified ? SSIZE_MAX : field.precision);
  if (field.kind == conversion_kind::character) {
    append_string(out, field.length == length_modifier::l
                           ? encode_utf8(text.bits)
                           : std::string{static_cast<char>(text.bits)});
  } else if (text.data == nullptr) {
    append_string(out, "(null)");
  } else if (text.type == argument_type::wide_string) {
    append_wide_string(out, text, max_bytes);
  } else {
    const auto* const bytes = static_cast<const char*>(text.data);
    append_string(out, {bytes, text.bits == unknown_size ? strnlen(bytes, max_bytes) : text.bits});
  }
  if (text.is_truncated) append_string(out, truncation_marker);
  pad_field(out, field, start);
}

}  // namespace

bool check_field_limit(text_buffer& out, std::string_view name, const value& argument) {
  if (get_magnitude(argument) <= max_field_width) return true;
  append_format(out, "[gridlog: {} {} is over the limit]", name, get_magnitude(argument));
  return false;
}

bool append_fast_decimal(text_buffer& out, double number, char notation, int precision) {
  const char* end = nullptr;
  append_with_writer(out, 1 + max_fast_decimal_bytes, [&](char* destination) {
    *destination = '-';
    end = write_fast_decimal(destination + (std::signbit(number) ? 1 : 0), std::fabs(number),
                             notation, precision);
    return end == nullptr ? destination : end;
  });
  return end != nullptr;
}

void format_field(text_buffer& out, const conversion& field, const value& argument) {
  switch (field.kind) {
    case conversion_kind::integer: return format_integer(out, field, argument);
    case conversion_kind::floating: return format_floating(out, field, argument);
    case conversion_kind::pointer: return format_pointer(out, field, argument.bits);
    case conversion_kind::unknown:
      return append_string(out, format_text("[gridlog: an object of {} bytes]", argument.bits));
    default: return format_string_field(out, field, argument);
  }
}

void apply_width(text_buffer& out, conversion& field, const value& argument) {
  const value width = cast_to_signed(argument);
  field.left = field.left || is_negative(width);
  field.width =
      check_field_limit(out, "width", width) ? static_cast<int>(get_magnitude(width)) : unspecified;
}

void apply_precision(text_buffer& out, conversion& field, const value& argument) {
  const value precision = cast_to_signed(argument);
  field.precision = unspecified;
  if (is_negative(precision)) return;
  // A string's precision adds no text, so it needs no limit.
  if (field.kind == conversion_kind::string || check_field_limit(out, "precision", precision)) {
    field.precision = static_cast<int>(std::min<u64>(precision.bits, INT_MAX));
  }
}

}  // namespace gridlog::detail
