// The call site of a call with typed fields, and the compile-time checks for each `site_kind`.
#pragma once

#include <gridlog/device/arguments/typed_fields.hpp>
#include <gridlog/device/writer/site.hpp>

namespace gridlog::detail {

// A check's format is its condition, a newline and the message.
GRIDLOG_DETAIL_HOST_DEVICE constexpr const char* get_check_message(const char* format) {
  while (*format != '\0' && *format++ != '\n') {
  }
  return format;
}

GRIDLOG_DETAIL_HOST_DEVICE constexpr bool is_tile_signature(const brace_parameter* arguments,
                                                            u32 argument_count) {
  if (argument_count != 3 || !is_integer(arguments[0].type) || !is_integer(arguments[1].type))
    return false;
  const argument_type cell_type = arguments[2].type;
  return is_integer(cell_type) || is_floating(cell_type) || cell_type == argument_type::boolean ||
         cell_type == argument_type::character;
}

// `argument_count` excludes a final key.
GRIDLOG_DETAIL_HOST_DEVICE constexpr brace_check_result bind_typed(site_kind kind,
                                                                   const char* format,
                                                                   const brace_parameter* arguments,
                                                                   u32 argument_count) {
  if (kind == site_kind::dump || kind == site_kind::tile)
    return check_key_position(arguments, argument_count);
  return bind_braces(is_check(kind) ? get_check_message(format) : format, arguments,
                     argument_count);
}

template <u32 Bytes>
struct encoded_types {
  argument_type bytes[Bytes + 1];  // one extra element, because an array cannot be empty
  u32 size;
};

template <u32 Capacity, class... Fields>
GRIDLOG_DETAIL_HOST_DEVICE constexpr encoded_types<Capacity> encode_types() {
  encoded_types<Capacity> types{};
  type_writer writer{Capacity == 0 ? nullptr : types.bytes, 0};
  (Fields::encode_type(writer), ...);
  types.size = writer.byte_count;
  return types;
}

template <class Call, class... Fields>
struct typed_call {
  static constexpr call_source_info call = Call::needs_a_constant_format();
  static constexpr brace_parameter parameters[1 + sizeof...(Fields)] = {
      {}, {Fields::type, Fields::element}...};
  static constexpr bool has_key = parameters[sizeof...(Fields)].type == argument_type::key;
  static constexpr u32 argument_count = sizeof...(Fields) - u32{has_key};
  static_assert(argument_count <= max_arguments, "gridlog: a call takes at most 96 arguments");
  static_assert((u64{Fields::max_words} + ... + 0) <= max_record_words,
                "gridlog: a call's arguments could be over the limit of 480 KiB");
  static_assert(get_maximum(0U, Fields::depth...) <= max_type_depth,
                "gridlog: an argument's type is nested more than 16 deep");
  static_assert(call.kind != site_kind::tile || is_tile_signature(parameters + 1, argument_count),
                "gridlog: GRIDLOG_TILE takes a name, an integer row and column, and one number");

  static constexpr brace_check_result check_result = bind_typed(
      call.kind, call.format, parameters + 1, argument_count <= max_arguments ? argument_count : 0);
  static constexpr bool is_valid = brace_check<check_result.error, check_result.argument>::is_valid;
  static constexpr auto types = encode_types<encode_types<0, Fields...>().size, Fields...>();

  GRIDLOG_DETAIL_HOST_DEVICE static constexpr metadata_parts get_metadata_parts() {
    return make_metadata_parts(call, types.bytes, types.size, has_key);
  }
};

template <class Call, class... Fields>
using typed_site = constant_site<typed_call<Call, Fields...>>;

}  // namespace gridlog::detail
