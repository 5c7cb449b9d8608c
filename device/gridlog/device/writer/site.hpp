// A call site, evaluated at compile time, and the layout of its metadata in the log:
//
//   line | type bytes | traits | format bytes | file bytes     one word each
//   the types of the arguments and the key, the format, the file     bytes, padded to a word
//   the metadata's size in words, so that it can be located from the end of a packet
#pragma once

#include <gridlog/device/format/signature.hpp>
#include <gridlog/device/writer/filter.hpp>

namespace gridlog::detail {

// The first three kinds have a printf format and one tag per argument. The others use the type
// encoding of typed_fields.hpp.
enum class site_kind : u8 {
  c_format,
  replay_mark,  // see marks.hpp
  user_mark,
  line,
  dump,  // its format is the text of its arguments
  tile,  // its format is its name
  check,
  assertion
};

GRIDLOG_DETAIL_HOST_DEVICE constexpr bool is_mark(site_kind kind) {
  return kind == site_kind::replay_mark || kind == site_kind::user_mark;
}

GRIDLOG_DETAIL_HOST_DEVICE constexpr bool is_typed(site_kind kind) {
  return kind >= site_kind::line;
}
GRIDLOG_DETAIL_HOST_DEVICE constexpr bool is_check(site_kind kind) {
  return kind >= site_kind::check;
}

// Marks determine the order, and an assertion is its kernel's last record, so neither is filtered.
GRIDLOG_DETAIL_HOST_DEVICE constexpr bool is_filterable(site_kind kind) {
  return !is_mark(kind) && kind != site_kind::assertion;
}

struct call_source_info {
  const char* format;
  const char* file;
  u32 line;
  site_kind kind = site_kind::c_format;
  level severity = level::info;
};

// CuPy writes each source to a temporary directory, with a hash as its file name. That name would
// change the output from one compilation to the next.
GRIDLOG_DETAIL_HOST_DEVICE constexpr const char* normalize_file_name(const char* file) {
  constexpr u32 hash_digits = 32;
  u32 digit_count = 0;  // leading hex digits of the base name; over `hash_digits` after a non-digit
  bool is_hash = false;
  for (const char* cursor = file; *cursor != '\0'; ++cursor) {
    const bool is_digit = (*cursor >= '0' && *cursor <= '9') || (*cursor >= 'a' && *cursor <= 'f');
    digit_count = *cursor == '/' ? 0 : is_digit ? digit_count + 1 : hash_digits + 1;
    is_hash = *cursor != '/' && (is_hash || digit_count == hash_digits);
  }
  return is_hash ? "kernel.cu" : file;
}

struct site_traits {
  bool has_key;
  site_kind kind;
  level severity;

  [[nodiscard]] GRIDLOG_DETAIL_HOST_DEVICE constexpr u32 pack() const {
    return u32{has_key} | static_cast<u32>(kind) << 8 | static_cast<u32>(severity) << 16;
  }
  GRIDLOG_DETAIL_HOST_DEVICE static constexpr site_traits unpack(u32 bits) {
    return {(bits & 1) != 0, static_cast<site_kind>(bits >> 8), static_cast<level>(bits >> 16)};
  }
};

struct metadata_header {
  u32 line;
  u32 type_bytes;
  u32 traits;
  u32 format_bytes;
  u32 file_bytes;
};
inline constexpr u32 metadata_header_words = 5;

GRIDLOG_DETAIL_HOST_DEVICE constexpr u32 get_metadata_words(const metadata_header& header) {
  const u32 bytes = header.type_bytes + header.format_bytes + header.file_bytes;
  return metadata_header_words + get_word_count(bytes) + 1;
}

// Computes metadata words on demand, so that a kernel needs no buffer for them.
struct metadata_parts {
  metadata_header header;
  const argument_type* types;
  const char* format;
  const char* file;

  GRIDLOG_DETAIL_HOST_DEVICE constexpr u32 operator[](u32 index) const {
    switch (index) {
      case 0: return header.line;
      case 1: return header.type_bytes;
      case 2: return header.traits;
      case 3: return header.format_bytes;
      case 4: return header.file_bytes;
      default: break;
    }
    if (index + 1 == get_metadata_words(header)) return index + 1;
    const u32 offset = (index - metadata_header_words) * 4;
    return get_byte(offset) | get_byte(offset + 1) << 8 | get_byte(offset + 2) << 16 |
           get_byte(offset + 3) << 24;
  }

  [[nodiscard]] GRIDLOG_DETAIL_HOST_DEVICE constexpr u32 get_byte(u32 offset) const {
    if (offset < header.type_bytes) return static_cast<u8>(types[offset]);
    offset -= header.type_bytes;
    if (offset < header.format_bytes) return static_cast<u8>(format[offset]);
    offset -= header.format_bytes;
    return offset < header.file_bytes ? static_cast<u8>(file[offset]) : 0;
  }
};

GRIDLOG_DETAIL_HOST_DEVICE constexpr metadata_parts make_metadata_parts(
    const call_source_info& call, const argument_type* types, u32 type_bytes, bool has_key) {
  const u32 traits = site_traits{has_key, call.kind, call.severity}.pack();
  return {
      {call.line, type_bytes, traits, get_string_length(call.format), get_string_length(call.file)},
      types,
      call.format,
      call.file};
}

GRIDLOG_DETAIL_HOST_DEVICE constexpr u64 hash_word(u64 hash, u32 word) {
  hash = (hash ^ word) * 0x9e3779b97f4a7c15ULL;
  return hash ^ hash >> 29;
}

GRIDLOG_DETAIL_HOST_DEVICE constexpr u64 hash_text(u64 hash, const char* text, u32 bytes) {
  GRIDLOG_DETAIL_UNROLLED
  for (u32 offset = 0; offset < bytes; offset += 4) {
    u32 word = 0;
    for (u32 i = 0; i < 4; ++i)
      word |= offset + i < bytes ? u32{static_cast<u8>(text[offset + i])} << 8 * i : 0;
    hash = hash_word(hash, word);
  }
  return hash_word(hash, bytes);
}

// The format is hashed last, so that the rest is constant-folded even for a run-time format.
GRIDLOG_DETAIL_HOST_DEVICE constexpr u64 compute_site_id(const metadata_parts& site) {
  const metadata_header& header = site.header;
  u64 hash = hash_word(hash_word(hash_word(1, header.line), header.type_bytes), header.traits);
  GRIDLOG_DETAIL_UNROLLED
  for (u32 i = 0; i < header.type_bytes; ++i) {
    hash = hash_word(hash, static_cast<u32>(site.types[i]));
  }
  return hash_text(hash_text(hash, site.file, header.file_bytes), site.format, header.format_bytes);
}

template <u32 Count>
struct bound_signature {
  parameter parameters[Count + 1];  // one extra element, because an array cannot be empty
  argument_type types[Count + 1];
  bool has_key;
  format_check_result check_result;
};

template <class... Arguments>
GRIDLOG_DETAIL_HOST_DEVICE constexpr auto make_signature(const char* format) {
  constexpr u32 count = sizeof...(Arguments);
  bound_signature<count> result{{parameter{get_argument_type<Arguments>()}...}, {}, false, {}};
  if constexpr (count > 0) {
    const argument_type value_types[] = {value_type_of<Arguments>...};
    parameter& last_parameter = result.parameters[count - 1];
    result.has_key = last_parameter.type == argument_type::key;
    last_parameter.type = value_types[count - 1];
  }
  result.check_result = bind_format(format, result.parameters, count - u32{result.has_key});
  for (u32 i = 0; i != count; ++i) result.types[i] = result.parameters[i].type;
  return result;
}

template <u32 WordCount>
struct metadata_array {
  u32 words[WordCount];
};

template <u32 WordCount>
GRIDLOG_DETAIL_HOST_DEVICE constexpr metadata_array<WordCount> serialize_metadata(
    const metadata_parts& parts) {
  metadata_array<WordCount> metadata{};
  for (u32 i = 0; i < WordCount; ++i) metadata.words[i] = parts[i];
  return metadata;
}

// The site interface that the writer uses, for a call whose `get_metadata_parts()` is constant.
template <class CheckedCall>
struct constant_site : CheckedCall {
  static constexpr site_kind kind = CheckedCall::call.kind;
  static constexpr bool may_be_filtered = is_filterable(kind);
  static constexpr level severity = CheckedCall::call.severity;
  static constexpr u32 file_hash = hash_file_name(CheckedCall::call.file);
  static constexpr u32 line = CheckedCall::call.line;
  static constexpr u32 metadata_word_count =
      get_metadata_words(CheckedCall::get_metadata_parts().header);
  static constexpr metadata_array<metadata_word_count> metadata =
      serialize_metadata<metadata_word_count>(CheckedCall::get_metadata_parts());
  static constexpr u64 id = compute_site_id(CheckedCall::get_metadata_parts());

  GRIDLOG_DETAIL_DEVICE static u32 get_metadata_word(u32 index) {
    static constexpr auto device_metadata = metadata;
    return device_metadata.words[index];
  }
  // The flag equals `get_generation_tag(generation)` once the metadata has been published to that
  // generation.
  GRIDLOG_DETAIL_DEVICE static u32* get_metadata_flag() {
    static u32 published_tag = 0;
    return &published_tag;
  }
  GRIDLOG_DETAIL_DEVICE static u32 get_generation_tag(u32 generation) { return generation; }

  static_assert(
      metadata_word_count <= max_metadata_words,
      "gridlog: the format and the file name together are over the limit of 32,000 bytes");
};

// `Call::needs_a_constant_format()` returns the `call_source_info`. Compilers print that function
// name in the error for a non-constant format.
template <class Call, class... Arguments>
struct c_format_call {
  static constexpr call_source_info call = Call::needs_a_constant_format();
  static constexpr auto call_signature = make_signature<Arguments...>(call.format);
  static constexpr bool is_valid = format_check<call_signature.check_result.error,
                                                call_signature.check_result.argument>::is_valid;

  template <u32 Index>
  static constexpr argument_type type = call_signature.parameters[Index].type;
  template <u32 Index>
  static constexpr int precision = call_signature.parameters[Index].precision;

  GRIDLOG_DETAIL_HOST_DEVICE static constexpr metadata_parts get_metadata_parts() {
    return make_metadata_parts(call, call_signature.types, sizeof...(Arguments),
                               call_signature.has_key);
  }

  static_assert(sizeof...(Arguments) - u32{call_signature.has_key} <= max_arguments,
                "gridlog: a call takes at most 96 arguments");
};

template <class Call, class... Arguments>
using call_site = constant_site<c_format_call<Call, Arguments...>>;

}  // namespace gridlog::detail

// A value whose type encodes the format and the source location of the call. A local struct cannot
// be declared inside an expression, except in a lambda.
#define GRIDLOG_DETAIL_CALL_OF(kind, severity, format, ...)                           \
  [] {                                                                                \
    struct gridlog_call {                                                             \
      GRIDLOG_DETAIL_HOST_DEVICE static constexpr ::gridlog::detail::call_source_info \
      needs_a_constant_format() {                                                     \
        return {format, ::gridlog::detail::normalize_file_name(__FILE__), __LINE__,   \
                ::gridlog::detail::site_kind::kind, ::gridlog::level::severity};      \
      }                                                                               \
    };                                                                                \
    return gridlog_call{};                                                            \
  }()

#define GRIDLOG_DETAIL_CALL(...) GRIDLOG_DETAIL_CALL_OF(c_format, info, __VA_ARGS__)
