#include <gridlog/capture.hpp>
#include <utility>

#include "capture/capture_file.hpp"
#include "capture/capture_impl.hpp"

namespace gridlog {

namespace {

// Returns a cursor at the first record of range `index` of `log`.
detail::record_cursor get_first_cursor(const detail::sorted_batch& log, std::size_t index) {
  const detail::record_range& range = log.get_ranges()[index];
  detail::record_cursor cursor{index, range.first_packet, range.lane_mask};
  find_next_record(range, log.get_packets(), cursor);
  return cursor;
}

}  // namespace

capture::iterator::iterator(const detail::capture_impl& state, std::size_t log)
    : impl_(&state), log_index_(log) {
  if (log != state.segments.size())
    cursor_ = get_first_cursor(state.segments[log]->load_sorted_batch(), 0);
}

record capture::iterator::operator*() const {
  const detail::sorted_batch& log = impl_->segments[log_index_]->load_sorted_batch();
  return {log, log.get_packets()[cursor_.packet_index], get_cursor_lane(cursor_)};
}

capture::iterator& capture::iterator::operator++() {
  const detail::sorted_batch& log = impl_->segments[log_index_]->load_sorted_batch();
  ++cursor_.packet_index;
  if (find_next_record(log.get_ranges()[cursor_.range_index], log.get_packets(), cursor_))
    return *this;
  if (cursor_.range_index + 1 == log.get_ranges().size())
    return *this = iterator(*impl_, log_index_ + 1);
  cursor_ = get_first_cursor(log, cursor_.range_index + 1);
  return *this;
}

bool capture::iterator::operator==(const iterator& other) const {
  return log_index_ == other.log_index_ && cursor_.range_index == other.cursor_.range_index &&
         cursor_.packet_index == other.cursor_.packet_index &&
         cursor_.remaining_lanes == other.cursor_.remaining_lanes;
}

capture::capture(detail::capture_impl&& state)
    : impl_(new detail::capture_impl(std::move(state))) {}
capture::capture(capture&& other) noexcept : impl_(std::exchange(other.impl_, nullptr)) {}
capture::~capture() { delete impl_; }

capture& capture::operator=(capture&& other) noexcept {
  std::swap(impl_, other.impl_);
  return *this;
}

capture::iterator capture::begin() const { return {*impl_, 0}; }
capture::iterator capture::end() const { return {*impl_, impl_->segments.size()}; }
std::size_t capture::size() const { return impl_->statistics.records; }
const report& capture::report() const { return impl_->statistics; }
void capture::write(sink out) const { impl_->write_text(out); }

void capture::save(std::string_view path) const { impl_->save_file(std::string(path)); }

capture load(std::string_view path) {
  return capture(detail::capture_file(std::string(path)).load_records({}));
}

std::string capture::text() const {
  std::string result;
  write([&](std::string_view chunk) { result += chunk; });
  return result;
}

}  // namespace gridlog
