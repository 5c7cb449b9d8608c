// A call of `printf`, whose format is a run-time pointer and may not match its arguments. The
// kernel computes the site metadata; for a literal, the optimizer folds it to constants. The host
// coerces mismatched arguments (src/format/coercion.hpp).
#pragma once

#include <gridlog/device/writer/writer.hpp>

namespace gridlog::detail {

inline constexpr u32 max_format_bytes = 32000;
static_assert(get_metadata_words({0, max_arguments, 0, max_format_bytes, 0}) <= max_metadata_words);

struct runtime_site {
  static constexpr u32 metadata_flag_count = 4096;  // a collision only resends metadata
  static constexpr bool may_be_filtered = true;
  static constexpr level severity = level::info;
  static constexpr u32 file_hash = any_file;  // never equals the hash of a filter's file name
  static constexpr u32 line = 0;
  metadata_parts parts;
  u32 metadata_word_count = get_metadata_words(parts.header);
  u64 id = compute_site_id(parts);

  [[nodiscard]] GRIDLOG_DETAIL_DEVICE u32 get_metadata_word(u32 index) const {
    return parts[index];
  }
  [[nodiscard]] GRIDLOG_DETAIL_DEVICE u32* get_metadata_flag() const {
    static u32 published_tags[metadata_flag_count];
    return published_tags + id % metadata_flag_count;
  }
  [[nodiscard]] GRIDLOG_DETAIL_DEVICE u32 get_generation_tag(u32 generation) const {
    return static_cast<u32>(id >> 32) + generation;
  }
};

// A pointer argument: a string if its conversion is `%s`, and otherwise an address that is never
// dereferenced.
template <class Char>
struct address_field {
  using string_field_type = string_field<Char, from_argument>;
  static constexpr bool may_be_string = true;
  static constexpr u32 max_words = string_field_type::max_words;
  string_field_type string;
  bool is_string = false;
  int precision = unspecified;

  GRIDLOG_DETAIL_DEVICE void measure(record_size& size) {
    if (!is_string) return get_number_field().measure(size);
    if (precision != from_argument) size.last_number = static_cast<u64>(precision);
    string.measure(size);
  }

  template <class Hardware>
  GRIDLOG_DETAIL_DEVICE u32 deduplicate_strings(u32 lane_mask) {
    return is_string ? string.template deduplicate_strings<Hardware>(lane_mask) : 0;
  }

  template <class Hardware>
  GRIDLOG_DETAIL_DEVICE void write(packet_cursor<Hardware>& cursor) const {
    is_string ? string.write(cursor) : get_number_field().write(cursor);
  }

  [[nodiscard]] GRIDLOG_DETAIL_DEVICE number_field<2> get_number_field() const {
    return {reinterpret_cast<u64>(string.text)};
  }
};

// Represents an object that has no tag: its bits, or its size if the bits are not stored.
template <argument_type Type>
struct raw_bits {
  u64 bits;
};

template <class T>
inline constexpr argument_type runtime_type = value_type_of<T>;
template <argument_type Type>
inline constexpr argument_type runtime_type<raw_bits<Type>> = Type;

// Also instantiated for calls in host code, whose argument types must not reach a device function.
#ifdef __CUDACC__
#pragma nv_exec_check_disable
#endif
template <class T>
GRIDLOG_DETAIL_HOST_DEVICE auto to_printable(T& value) {
  using type = argument_type;
  if constexpr (value_type_of<T> != type::unsupported) {
    return value;
  } else if constexpr (is_third_party_float<T>) {
    return value.operator float();
  } else if constexpr (__is_trivially_copyable(T) && sizeof(T) == 4) {
    return raw_bits<type::object32>{__builtin_bit_cast(u32, value)};
  } else if constexpr (__is_trivially_copyable(T) && sizeof(T) == 8) {
    return raw_bits<type::object64>{__builtin_bit_cast(u64, value)};
  } else {
    return raw_bits<type::unsupported>{sizeof(T)};
  }
}

// Before sm_100 this type is host-only, and no device function may mention it.
#if defined(__SIZEOF_FLOAT128__) && defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 1000
inline raw_bits<argument_type::unsupported> to_printable(__float128& /*value*/) { return {16}; }
#endif

template <class T>
GRIDLOG_DETAIL_DEVICE auto make_runtime_field(T& value) {
  using type = argument_type;
  constexpr type argument_tag = runtime_type<T>;
  if constexpr (is_address(argument_tag)) {
    const u64 address = get_low_bits<type::pointer>(value);
    // NOLINTBEGIN(performance-no-int-to-ptr): the only cast that also accepts a function pointer
    if constexpr (argument_tag == type::wide_string) {
      return address_field<wchar_t>{{reinterpret_cast<const wchar_t*>(address), 0}};
    } else {
      return address_field<u8>{{reinterpret_cast<const u8*>(address), 0}};
    }
    // NOLINTEND(performance-no-int-to-ptr)
  } else if constexpr (is_same<T, raw_bits<argument_tag>>) {
    return number_field<argument_tag == type::object64 ? 2 : 1>{value.bits};
  } else {
    return make_field<argument_tag, unspecified>(value);
  }
}

template <class Field>
GRIDLOG_DETAIL_DEVICE void mark_as_string(Field& field, bool is_selected, int precision) {
  if constexpr (Field::may_be_string) {
    field.is_string = field.is_string || is_selected;
    if (is_selected) field.precision = precision;
  }
}

template <class Hardware, class... Fields>
GRIDLOG_DETAIL_DEVICE void write_runtime_fields(const runtime_site& site, Fields... fields) {
  if constexpr ((Fields::may_be_string || ...)) {
    u32 consumed_count = 0;
    GRIDLOG_DETAIL_ROLLED
    for (format_reader reader(site.parts.format);
         consumed_count < sizeof...(Fields) && reader.skip_literal();) {
      conversion field;
      reader.read(field);
      consumed_count += count_consumed_arguments(field);
      if (field.kind != conversion_kind::string) continue;
      u32 ordinal = 0;
      (mark_as_string(fields, ++ordinal == consumed_count, field.precision), ...);
    }
  }
  write_fields<Hardware>(site, fields...);
}

// Requires at most `max_arguments` arguments.
template <class Hardware, class... Arguments>
GRIDLOG_DETAIL_DEVICE void write_runtime_call(const char* format, Arguments&... arguments) {
  constexpr u32 argument_count = sizeof...(Arguments);
  static constexpr argument_type types[] = {runtime_type<Arguments>..., {}};
  constexpr bool is_key_argument[] = {false, is_key<Arguments>...};
  constexpr u32 traits =
      site_traits{is_key_argument[argument_count], site_kind::c_format, level::info}.pack();
  u32 format_bytes = get_string_length(format);
  if (format_bytes > max_format_bytes) {
    format = "[gridlog: a format is over the limit of 32,000 bytes]\n";
    format_bytes = get_string_length(format);
  }
  write_runtime_fields<Hardware>(
      {{{0, argument_count, traits, format_bytes, 0}, types, format, ""}},
      make_runtime_field(arguments)...);
}

// Logs text that a thread built at run time as a `%s` argument. As a format, each distinct text
// would create a new site. Returns false if `format` does not qualify.
template <class Hardware>
GRIDLOG_DETAIL_DEVICE bool try_write_non_global_text(const char* format) {
  if (!Hardware::is_non_global(format)) return false;
  format_reader reader(format);
  if (reader.skip_literal() || reader.get_position() > max_string_bytes) return false;
  struct string_call {
    GRIDLOG_DETAIL_HOST_DEVICE static constexpr call_source_info needs_a_constant_format() {
      return {"%s", "", 0};
    }
  };
  write_fields<Hardware>(call_site<string_call, const char*>{},
                         make_field<argument_type::string, unspecified>(format));
  return true;
}

template <u32 Index, class First, class... Rest>
GRIDLOG_DETAIL_DEVICE auto& get_argument(First& first, Rest&... rest) {
  if constexpr (Index == 0) {
    return first;
  } else {
    return get_argument<Index - 1>(rest...);
  }
}

template <class Hardware, u32... Index, class... Arguments>
GRIDLOG_DETAIL_DEVICE void write_leading_arguments(index_sequence<Index...> /*unused*/,
                                                   const char* format, Arguments&... arguments) {
  write_runtime_call<Hardware>(format, get_argument<Index>(arguments...)...);
}

// `arguments` are results of `to_printable`. Returns the same value as CUDA's printf. Arguments
// beyond `max_arguments` are printed as missing.
template <class Hardware, class... Arguments>
GRIDLOG_DETAIL_DEVICE int write_printf(const char* format, Arguments... arguments) {
  if (format == nullptr) return -1;
  if (!should_record<Hardware, runtime_site>()) return sizeof...(Arguments);
  if constexpr (sizeof...(Arguments) == 0) {
    if (try_write_non_global_text<Hardware>(format)) return 0;
  }
  if constexpr (sizeof...(Arguments) > max_arguments) {
    write_leading_arguments<Hardware>(typename make_index_sequence<max_arguments>::type{}, format,
                                      arguments...);
  } else {
    write_runtime_call<Hardware>(format, arguments...);
  }
  return sizeof...(Arguments);
}

}  // namespace gridlog::detail
