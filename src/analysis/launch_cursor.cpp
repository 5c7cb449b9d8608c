#include "analysis/launch_cursor.hpp"

namespace gridlog::detail {

launch_cursor::launch_cursor(log_source& source, std::optional<int> device,
                             partition_constraint use)
    : source_(&source), device_(device), use_(use) {
  source.rewind();
}

std::pair<u64, u64> launch_cursor::peek_launch_and_block() {
  if (launch_.empty() && !enter_launch()) return {~u64{0}, 0};
  return {launch_count_, launch_.front().get_block_index()};
}

bool launch_cursor::enter_launch() {
  while (later_packets_.empty()) {
    partition_ = nullptr;  // before the next takes its memory
    if (reader_) partition_ = reader_->read_next();
    if (partition_ != nullptr) {
      partition_ = compact_kept_records(partition_);
      later_packets_ = partition_->get_packets();
    } else if (!enter_log()) {
      return false;
    }
  }
  launch_ = pop_group(later_packets_, by_launch);
  if (std::exchange(launch_number_, launch_.front().launch) != launch_.front().launch)
    ++launch_count_;
  has_keys_ =
      std::ranges::any_of(launch_, [](const packet& source) { return source.site->has_key; });
  return true;
}

bool launch_cursor::enter_log() {
  reader_.reset();
  launch_number_.reset();
  while (!is_exhausted_) {
    log_ = nullptr;  // before the next allocates its memory
    log_ = source_->read_next();
    is_exhausted_ = log_ == nullptr;
    if (is_exhausted_) break;
    devices_.insert(log_->get_device());
    if (!device_) device_ = log_->get_device();
    if (log_->get_device() != device_) continue;
    reader_.emplace(*log_, use_);
    return true;
  }
  return false;
}

std::span<const packet> launch_cursor::pop_block() { return pop_group(launch_, by_block); }

launch_records launch_cursor::pop_launch() {
  const auto get_launch = [&](const record_range& range) {
    return partition_->get_packets()[range.first_packet].launch;
  };
  const std::span<const record_range> ranges = partition_->get_ranges();
  return {std::exchange(launch_, {}),
          {std::ranges::lower_bound(ranges, *launch_number_, {}, get_launch),
           std::ranges::upper_bound(ranges, *launch_number_, {}, get_launch)}};
}

}  // namespace gridlog::detail
