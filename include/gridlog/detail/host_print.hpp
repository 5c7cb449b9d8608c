// The implementation of the logging macros for calls in host code.
#pragma once

#include <gridlog/detail/cpu_hardware.hpp>
#include <gridlog/detail/value.hpp>
#include <gridlog/device/writer/typed_site.hpp>

namespace gridlog::detail {

// `arguments` must match `format` and end with an empty value. Like printf, reports a failed write
// through stdout's error flag.
GRIDLOG_API void print_host_call(const char* format, const value* arguments);

template <argument_type Type, class T>
value make_value(const T& argument) {
  if constexpr (is_same<T, long double>) {
    return {argument_type::long_double, false, 0, &argument};
  } else if constexpr (is_text(Type)) {
    return {Type, false, unknown_size, cast_to_characters<void>(argument)};
  } else {
    return {Type, false, get_low_bits<Type>(argument), nullptr, get_high_bits<Type>(argument)};
  }
}

template <class Site, u32... Index, class... Arguments>
void print_call(index_sequence<Index...> /*unused*/, const Arguments&... arguments) {
  const value values[] = {make_value<Site::template type<Index>>(arguments)..., value{}};
  print_host_call(Site::call.format, values);
}

// `fill` writes the `body_words` words of a single-lane packet to `body`.
struct host_record {
  u64 site;
  const u32* metadata;
  u32 metadata_word_count;
  u32 body_words;
  void (*fill)(const void* context, u32* body);
  const void* context;
};

GRIDLOG_API void print_host_call(const host_record& record);

template <class Site, class... Fields>
void print_typed(Fields... fields) {
  record_size size;
  (fields.measure(size), ...);
  const auto write_body = [&](u32* body) {
    [[maybe_unused]] packet_cursor<cpu_hardware> cursor{body, 0, 1, 0, size.column_count, 0};
    (fields.write(cursor), ...);
  };
  using body_writer = decltype(write_body);
  print_host_call(
      {Site::id, Site::metadata.words, Site::metadata_word_count,
       size.column_count + size.string_words,
       [](const void* context, u32* body) { (*static_cast<body_writer*>(context))(body); },
       &write_body});
  if constexpr (Site::kind == site_kind::assertion) print_and_abort();
}

}  // namespace gridlog::detail
