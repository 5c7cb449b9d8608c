// Checks a `{}` format against argument types, both at compile time and on the host.
#pragma once

#include <gridlog/device/format/brace_format.hpp>
#include <gridlog/device/wire/argument_type.hpp>
#include <gridlog/device/wire/packet.hpp>

namespace gridlog::detail {

struct brace_parameter {
  argument_type type = argument_type::unsupported;
  argument_type element = argument_type::unsupported;  // innermost type, which a field formats
};

struct brace_check_result {
  brace_error_code error;
  u32 argument;  // 1-based index of the invalid argument, not counting the format
};

GRIDLOG_DETAIL_HOST_DEVICE constexpr bool contains_character(char letter, const char* letters) {
  while (*letters != '\0' && *letters != letter) ++letters;
  return *letters != '\0';
}

GRIDLOG_DETAIL_HOST_DEVICE constexpr const char* get_valid_type_letters(argument_type element) {
  if (is_floating(element)) return "aAeEfFgG";
  switch (element) {
    case argument_type::string: return "s?";
    case argument_type::pointer: return "p";
    case argument_type::boolean: return "sbBdoxX";
    case argument_type::character: return "c?bBdoxX";
    default: return "cbBdoxX";
  }
}

GRIDLOG_DETAIL_HOST_DEVICE constexpr brace_error_code check_field_type(const brace_field& field,
                                                                       argument_type element) {
  using error_code = brace_error_code;
  if (field.is_plain()) return error_code::none;
  if (element == argument_type::object) return error_code::object_has_format;
  if (field.letter != '\0' && !contains_character(field.letter, get_valid_type_letters(element))) {
    return error_code::invalid_type_letter;
  }
  if (is_floating(element)) return error_code::none;
  if (field.precision.value != unspecified && !is_text(element))
    return error_code::invalid_precision;
  const bool has_digits =
      field.letter == '\0' ? is_any_integer(element) : contains_character(field.letter, "bBdoxX");
  if (field.sign != '\0' && !(has_digits && is_signed(element))) return error_code::invalid_sign;
  return (field.alternate || field.zero) && !has_digits ? error_code::invalid_flag
                                                        : error_code::none;
}

// Only the last argument may be a key, and `argument_count` excludes it.
GRIDLOG_DETAIL_HOST_DEVICE constexpr brace_check_result check_key_position(
    const brace_parameter* arguments, u32 argument_count) {
  for (u32 i = 0; i < argument_count; ++i) {
    if (arguments[i].element == argument_type::key) return {brace_error_code::misplaced_key, i + 1};
  }
  return {brace_error_code::none, 0};
}

// `argument_count` excludes a final key, and is at most `max_arguments`.
GRIDLOG_DETAIL_HOST_DEVICE constexpr brace_check_result bind_braces(
    const char* format, const brace_parameter* arguments, u32 argument_count) {
  const brace_check_result key_check = check_key_position(arguments, argument_count);
  if (key_check.error != brace_error_code::none) return key_check;
  bool is_used[max_arguments] = {};
  for (brace_reader reader(format); reader.skip_literal();) {
    if (reader.consume_escape()) continue;
    brace_field field;
    brace_error_code error = reader.read(field);
    if (error != brace_error_code::none) return {error, field.argument + 1};
    const dynamic_spec argument_references[] = {
        field.width, field.precision, {from_argument, field.argument}};
    for (u32 i = 0; i < 3; ++i) {
      const u32 argument_index = argument_references[i].argument;
      if (argument_references[i].value != from_argument) continue;
      if (argument_index >= argument_count)
        return {brace_error_code::too_few_arguments, argument_index + 1};
      if (i < 2 && !is_integer(arguments[argument_index].type)) {
        return {brace_error_code::dynamic_spec_needs_integer, argument_index + 1};
      }
      is_used[argument_index] = true;
    }
    error = check_field_type(field, arguments[field.argument].element);
    if (error != brace_error_code::none) return {error, field.argument + 1};
  }
  for (u32 i = 0; i < argument_count; ++i) {
    if (!is_used[i]) return {brace_error_code::unused_argument, i + 1};
  }
  return {brace_error_code::none, 0};
}

// The compiler prints `Argument` in the instantiation trace below the static_assert message.
template <brace_error_code Error, u32 Argument>
struct brace_check {
  using error_code = brace_error_code;
  static_assert(Error != error_code::unclosed,
                "gridlog: the format ends inside a field; write {{ for a brace");
  static_assert(Error != error_code::unmatched_brace,
                "gridlog: the format has a } that closes nothing; write }} for a brace");
  static_assert(Error != error_code::named,
                "gridlog: named fields such as {x} are not supported; write {}, or use "
                "GRIDLOG_DUMP");
  static_assert(Error != error_code::mixed_numbering,
                "gridlog: the format mixes {} with numbered fields such as {0}");
  static_assert(Error != error_code::malformed,
                "gridlog: a field of the format is malformed; a valid one is {:>8.3f}");
  static_assert(Error != error_code::too_wide,
                "gridlog: a width or precision in the format is over the limit of 1048576");
  static_assert(Error != error_code::too_few_arguments,
                "gridlog: the format needs more arguments than the call gives");
  static_assert(Error != error_code::unused_argument,
                "gridlog: the call gives an argument that the format does not use; its fields are "
                "written {}, not %d");
  static_assert(Error != error_code::dynamic_spec_needs_integer,
                "gridlog: a nested width or precision needs an integer argument");
  static_assert(Error != error_code::invalid_type_letter,
                "gridlog: a field's letter does not suit the type of its argument");
  static_assert(Error != error_code::invalid_precision,
                "gridlog: a precision needs a floating-point number or a string");
  static_assert(Error != error_code::invalid_sign,
                "gridlog: a sign in a field needs a signed number");
  static_assert(Error != error_code::invalid_flag, "gridlog: # and 0 in a field need a number");
  static_assert(Error != error_code::object_has_format,
                "gridlog: a type with its own GRIDLOG_FORMAT takes only {}");
  static_assert(Error != error_code::misplaced_key,
                "gridlog: gridlog::key must be the last argument");
  static constexpr bool is_valid = Error == error_code::none;
};

}  // namespace gridlog::detail
