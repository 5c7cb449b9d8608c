// Formats one value with one `{}` field. Numbers and strings are formatted by fmt.
#pragma once

#include <gridlog/device/format/brace_format.hpp>
#include <string>

#include "format/text_buffer.hpp"

namespace gridlog::detail {

class brace_formatter {
 public:
  brace_formatter() = default;

  // `field` was parsed from `format`. Its width and precision must not be `from_argument`.
  brace_formatter(const brace_field& field, std::string_view format);

  // The field must be valid for `argument`. For a composite type, it applies to each number or
  // string inside.
  void format(text_buffer& out, const typed_value& argument) const;
  void format(text_buffer& out, const value& argument) const;

 private:
  void format_list(text_buffer& out, const typed_value& list) const;
  void format_complex(text_buffer& out, const typed_value& number) const;
  void format_floating(text_buffer& out, const value& number) const;

  std::string fmt_spec_ = "{}";
  bool is_plain_ = true;
  char fast_notation_ = '\0';  // e, f or g, if the only other specifier is a precision
  int precision_ = 0;
};

}  // namespace gridlog::detail
