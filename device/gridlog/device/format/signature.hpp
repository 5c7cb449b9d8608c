// Checks a printf format against argument types, both at compile time and on the host.
#pragma once

#include <gridlog/device/format/conversion.hpp>
#include <gridlog/device/wire/argument_type.hpp>

namespace gridlog::detail {

struct parameter {
  argument_type type = argument_type::unsupported;
  int precision = unspecified;  // for a string: the maximum length to read
};

struct format_check_result {
  format_error_code error;
  u32 argument;  // 1-based index of the invalid argument, not counting the format
};

// Also resolves an `argument.type` that depends on the conversion: `%p` of a `char*`, `%s` of
// `nullptr`.
GRIDLOG_DETAIL_HOST_DEVICE constexpr format_error_code bind_argument(const conversion& field,
                                                                     parameter& argument) {
  using type = argument_type;
  using error_code = format_error_code;
  const type actual_type = argument.type;
  if (actual_type == type::unsupported) return error_code::unsupported_type;
  if (actual_type == type::key) return error_code::misplaced_key;
  switch (field.kind) {
    case conversion_kind::floating:
      return is_floating(actual_type) ? error_code::none : error_code::needs_floating;
    case conversion_kind::string: {
      const bool is_wide = field.length == length_modifier::l;
      argument = {is_wide ? type::wide_string : type::string, field.precision};
      if (actual_type == argument.type || actual_type == type::null_pointer)
        return error_code::none;
      return is_wide ? error_code::needs_wide_string : error_code::needs_string;
    }
    case conversion_kind::pointer:
      argument.type = type::pointer;
      return is_address(actual_type) ? error_code::none : error_code::needs_pointer;
    case conversion_kind::integer:
      return is_any_integer(actual_type) ? error_code::none : error_code::needs_integer;
    default: return is_integer(actual_type) ? error_code::none : error_code::needs_integer;
  }
}

// `argument_count` excludes a final key.
GRIDLOG_DETAIL_HOST_DEVICE constexpr format_check_result bind_format(const char* format,
                                                                     parameter* arguments,
                                                                     u32 argument_count) {
  u32 used_count = 0;
  for (format_reader reader(format); reader.skip_literal();) {
    conversion field;
    format_error_code error = reader.read(field);
    if (error != format_error_code::none) return {error, used_count + 1};
    if (field.kind == conversion_kind::percent) continue;
    const u32 star_count = count_consumed_arguments(field) - 1;
    if (used_count + star_count >= argument_count)
      return {format_error_code::too_few_arguments, argument_count + 1};
    for (u32 star = 0; star < star_count; ++star) {
      if (!is_integer(arguments[used_count++].type))
        return {format_error_code::star_needs_integer, used_count};
    }
    error = bind_argument(field, arguments[used_count++]);
    if (error != format_error_code::none) return {error, used_count};
  }
  if (used_count == argument_count) return {format_error_code::none, 0};
  const bool is_key = arguments[used_count].type == argument_type::key;
  return {is_key ? format_error_code::misplaced_key : format_error_code::too_many_arguments,
          used_count + 1};
}

// The compiler prints `Argument` in the instantiation trace below the static_assert message.
template <format_error_code Error, u32 Argument>
struct format_check {
  using error_code = format_error_code;
  static_assert(Error != error_code::unterminated,
                "gridlog: the format ends inside a conversion; write %% for a percent sign");
  static_assert(Error != error_code::unknown_conversion,
                "gridlog: the format has an unknown conversion; write %% for a percent sign");
  static_assert(Error != error_code::invalid_length,
                "gridlog: a length modifier in the format does not apply to its conversion");
  static_assert(Error != error_code::percent_n,
                "gridlog: %n is not supported, because text is formatted after the call returns");
  static_assert(Error != error_code::positional,
                "gridlog: numbered arguments such as %1$d are not supported; pass them in order");
  static_assert(Error != error_code::too_wide,
                "gridlog: a width or precision in the format is over the limit of 1048576");
  static_assert(Error != error_code::too_few_arguments,
                "gridlog: the format needs more arguments than the call gives");
  static_assert(Error != error_code::too_many_arguments,
                "gridlog: the call gives more arguments than the format uses");
  static_assert(Error != error_code::needs_integer,
                "gridlog: %d, %i, %u, %x, %o, %b and %c need an integer argument");
  static_assert(Error != error_code::needs_floating,
                "gridlog: %f, %e, %g and %a need a floating-point argument");
  static_assert(Error != error_code::needs_string, "gridlog: %s needs a pointer to char");
  static_assert(Error != error_code::needs_wide_string, "gridlog: %ls needs a pointer to wchar_t");
  static_assert(Error != error_code::needs_pointer, "gridlog: %p needs a pointer argument");
  static_assert(Error != error_code::star_needs_integer,
                "gridlog: a * width or precision needs an integer argument");
  static_assert(Error != error_code::unsupported_type,
                "gridlog: an argument's type cannot be printed by a % conversion; convert it to a "
                "number or a pointer, or log it with GRIDLOG_INFO");
  static_assert(Error != error_code::misplaced_key,
                "gridlog: gridlog::key must be the last argument");
  static constexpr bool is_valid = Error == error_code::none;
};

}  // namespace gridlog::detail
