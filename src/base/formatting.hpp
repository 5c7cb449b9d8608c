// Type-checked wrappers around one out-of-line call to fmt. Calling fmt's own functions would
// instantiate the entire formatter in every translation unit.
#pragma once

#include <spdlog/fmt/fmt.h>

#include <string>

namespace gridlog::detail {

using text_buffer = fmt::memory_buffer;

// Throws `fmt::format_error` if `format` does not match `arguments`.
void append_vformat(text_buffer& out, fmt::string_view format, fmt::format_args arguments);
std::string vformat_text(fmt::string_view format, fmt::format_args arguments);

template <class... Arguments>
void append_format(text_buffer& out, fmt::format_string<Arguments...> format,
                   Arguments&&... arguments) {
  append_vformat(out, format, fmt::make_format_args(arguments...));
}

template <class... Arguments>
std::string format_text(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
  return vformat_text(format, fmt::make_format_args(arguments...));
}

}  // namespace gridlog::detail
