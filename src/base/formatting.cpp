#include "base/formatting.hpp"

namespace gridlog::detail {

void append_vformat(text_buffer& out, fmt::string_view format, fmt::format_args arguments) {
  fmt::vformat_to(fmt::appender(out), format, arguments);
}

std::string vformat_text(fmt::string_view format, fmt::format_args arguments) {
  text_buffer text;
  append_vformat(text, format, arguments);
  return fmt::to_string(text);
}

}  // namespace gridlog::detail
