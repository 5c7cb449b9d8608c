// Formats call sites and records as single escaped lines, for `diff` and `status`.
#pragma once

#include "base/text.hpp"
#include "config/configuration.hpp"
#include "render/thread_set.hpp"

namespace gridlog::detail {

// "gemm.cu:40". A plain printf has no source location, so its format is shown.
inline std::string format_call_location(const call_site_info& site) {
  constexpr std::size_t max_bytes = 48;
  if (site.file.empty()) return format_text("printf(\"{}\")", escape_line(site.format, max_bytes));
  return format_text("{}:{}", escape_line(site.get_file_basename(), max_bytes), site.view.line);
}

// "launch 3", after the recorder and the device unless they are the first.
inline std::string format_launch_name(const configuration& settings, int device, u64 launch) {
  text_buffer name;
  if (settings.recorder_index != 0) append_format(name, "recorder {} ", settings.recorder_index);
  append_launch(name, device, launch);
  return fmt::to_string(name);
}

inline std::string format_message_line(const record_ref& record, std::size_t max_bytes) {
  text_buffer text;
  format_message(text, *record.source, record.lane);
  return escape_line(strip_newline(get_view(text)), max_bytes);
}

}  // namespace gridlog::detail
