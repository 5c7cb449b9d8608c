#include "analysis/log_source.hpp"

#include "capture/loss_report.hpp"

namespace gridlog::detail {

void file_log_source::rewind() {
  reader_ = file_.open_reader(view_);
  site_owners_.push_back(reader_->get_site_owner());
  unread_ = {};
}

std::shared_ptr<const log_segment> file_log_source::read_next() {
  while (unread_.segments.empty()) {
    const std::optional<capture_impl> records = reader_->read_next();
    if (!records) return nullptr;
    warn_invalid_formats(*records);
    unread_.append_capture(*records);
  }
  std::shared_ptr<const log_segment> log = std::move(unread_.segments.front());
  unread_.segments.erase(unread_.segments.begin());
  return log;
}

report file_log_source::finish_report() {
  file_.finish_report(unread_, reader_->get_errors());
  return unread_.statistics;
}

}  // namespace gridlog::detail
