#include "format/coercion.hpp"

#include "format/printf_field.hpp"

namespace gridlog::detail {
namespace {

bool can_format(conversion_kind conversion, argument_type stored) {
  switch (conversion) {
    case conversion_kind::integer:
      return is_any_integer(stored) || stored == argument_type::pointer;
    case conversion_kind::pointer: return is_integer(stored) || stored == argument_type::pointer;
    case conversion_kind::character: return is_integer(stored);
    case conversion_kind::floating:
      return is_floating(stored) || stored == argument_type::long_double;
    default: return is_text(stored);
  }
}

}  // namespace

argument_type get_stored_type(argument_type original, const conversion& field) {
  if (is_address(original)) {
    if (field.kind != conversion_kind::string) return argument_type::pointer;
    return original == argument_type::wide_string ? original : argument_type::string;
  }
  if (original != argument_type::object32 && original != argument_type::object64) return original;
  const bool is_64_bit = original == argument_type::object64;
  if (field.kind == conversion_kind::floating)
    return is_64_bit ? argument_type::float64 : argument_type::float32;
  if (field.letter == 'd' || field.letter == 'i')
    return is_64_bit ? argument_type::int64 : argument_type::int32;
  return is_64_bit ? argument_type::uint64 : argument_type::uint32;
}

argument_type get_displayed_type(argument_type stored, const conversion& field) {
  const bool is_signed_conversion = field.letter == 'd' || field.letter == 'i';
  if (is_128_bit(stored))
    return is_signed_conversion ? argument_type::int128 : argument_type::uint128;
  if (get_column_count(stored) == 2)
    return is_signed_conversion ? argument_type::int64 : argument_type::uint64;
  if (!is_signed_conversion) return argument_type::uint32;
  // `%lld` can represent every 32-bit value, so it does not reinterpret the sign bit.
  const bool is_64_bit_conversion =
      field.length == length_modifier::l || field.length == length_modifier::other_64_bit;
  return is_64_bit_conversion ? argument_type::int64 : argument_type::int32;
}

conversion coerce_conversion(argument_type stored, conversion field) {
  if (field.width > max_field_width) field.width = unspecified;
  if (field.precision > max_field_width && field.kind != conversion_kind::string)
    field.precision = unspecified;
  if (can_format(field.kind, stored)) return field;

  conversion fallback{.left = field.left, .width = field.width};
  if (is_any_integer(stored)) {
    fallback.kind = conversion_kind::integer;
    fallback.letter = is_signed(stored) ? 'd' : 'u';
  } else if (is_floating(stored)) {
    fallback.kind = conversion_kind::floating;
    fallback.letter = 'g';
    fallback.precision = round_trip_precision;
  } else if (stored == argument_type::pointer) {
    fallback.kind = conversion_kind::pointer;
  }
  return fallback;
}

}  // namespace gridlog::detail
