#include "session/pending_preview.hpp"

#include <algorithm>

#include "base/logger.hpp"

namespace gridlog::detail {
namespace {

constexpr std::size_t max_line_bytes = 1000;

}  // namespace

void preview_pending_records(session& active_session) {
  for (auto& [device, batch] :
       active_session.get_collector().extract_batches(extraction_mode::stalled)) {
    if (batch.empty()) continue;
    capture_impl latest_records;
    launch_counters counters;
    latest_records.add_batch(device, std::move(batch), active_session.get_shared_settings(),
                             counters);
    std::string text;
    latest_records.write_text([&](std::string_view chunk) { text += chunk; });
    log_warning(
        "device {}: output is pending behind a kernel that is running or has not been "
        "synchronized; "
        "its latest records follow, and will be printed in order later",
        device);
    for (std::string_view remaining = text; !remaining.empty();) {
      const std::size_t length = std::min({remaining.find('\n'), remaining.size(), max_line_bytes});
      log_info("provisional: {}", remaining.substr(0, length));
      remaining.remove_prefix(length);
      if (remaining.starts_with('\n')) remaining.remove_prefix(1);
    }
  }
}

}  // namespace gridlog::detail
