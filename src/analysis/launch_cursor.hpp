// Iterates over the records of one device, a block or a launch at a time.
#pragma once

#include "analysis/log_source.hpp"

namespace gridlog::detail {

struct launch_records {
  std::span<const packet> packets;
  std::span<const record_range> ranges;
};

class launch_cursor {
 public:
  // Rewinds `source`. Without a `device`, it follows that of the first log.
  launch_cursor(log_source& source, std::optional<int> device, partition_constraint use);

  // Of all logs so far, including those that it skipped.
  [[nodiscard]] const std::set<int>& get_devices() const { return devices_; }

  // Whether the next `peek_launch_and_block` is likely to read or sort enough to be worth a thread.
  [[nodiscard]] bool needs_large_read() const {
    constexpr u64 min_record_count = 10'000;
    return !is_exhausted_ && launch_.empty() && later_packets_.empty() &&
           (partition_ == nullptr || partition_->size() >= min_record_count);
  }

  // Launches count from the capture's first, so captures of different dumps can be compared.
  // Past the end, it is the largest.
  [[nodiscard]] std::pair<u64, u64> peek_launch_and_block();
  [[nodiscard]] bool is_at_end() { return peek_launch_and_block().first == ~u64{0}; }

  // These three follow `peek_launch_and_block`, and their result is valid until its next call.
  [[nodiscard]] bool has_keys() const { return has_keys_; }
  std::span<const packet> pop_block();
  launch_records pop_launch();  // only if it `has_keys`
  [[nodiscard]] const sorted_batch& get_partition() const { return *partition_; }

 private:
  bool enter_launch();
  bool enter_log();

  log_source* source_;
  std::optional<int> device_;
  std::set<int> devices_;
  bool is_exhausted_ = false;
  std::shared_ptr<const log_segment> log_;
  partition_constraint use_;
  std::optional<log_segment::reader> reader_;
  shared_sorted_batch partition_;
  std::span<const packet> later_packets_;  // in the partition, after this launch
  std::span<const packet> launch_;         // its remaining packets in the partition
  std::optional<u64> launch_number_;       // of the launch, in its log
  u64 launch_count_ = 0;
  bool has_keys_ = false;
};

}  // namespace gridlog::detail
