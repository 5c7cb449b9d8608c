// The state of one recorder: turns the contents of ring buffers into captures and text.
// Thread-safe.
#pragma once

#include <deque>
#include <map>

#include "capture/capture_impl.hpp"
#include "collect/collector.hpp"

namespace gridlog::detail {

class session {
 public:
  // `settings` must be resolved. `generation` must be nonzero and differ from every earlier
  // session's. `file` is null if `settings` has no capture path, or if opening it failed.
  session(const configuration& settings, u32 generation, std::unique_ptr<capture_writer> file);

  [[nodiscard]] const configuration& get_settings() const { return *settings_; }
  [[nodiscard]] const std::shared_ptr<const configuration>& get_shared_settings() const {
    return settings_;
  }
  [[nodiscard]] u32 get_generation() const { return generation_; }
  collector& get_collector() { return collector_; }
  bool check_failed() { return collector_.is_flag_set(&host_control_block::check_failed); }

  // `dump` and `drain` extract only stored packets, so synchronize the collector first. Both log
  // losses to stderr.
  report dump(const sink& out);
  capture_impl drain();

  // Dumps to stdout and logs errors instead of throwing. Writes nothing to stdout if there is no
  // text.
  void print(extraction_mode mode = extraction_mode::completed) noexcept;

  // As `print`, for the destruction of a recorder or process exit.
  void print_final() noexcept;

  // Whether `dump` writes any text for `records`.
  [[nodiscard]] bool has_text(const capture_impl& records) const {
    return !records.segments.empty() && (settings_->text || records.statistics.incomplete);
  }

  // As `print`, but returns without locking stdout if no output is pending or being printed.
  void print_pending() noexcept {
    if (collector_.has_pending_output() || active_print_count_ != 0) print();
  }

  capture_impl snapshot();

  // Extracts packets from the collector and sorts them. `mode` must be one that removes packets.
  capture_impl extract(extraction_mode mode);

  // Holding this mutex excludes every other thread's `dump` and `drain`.
  signal_deferring_mutex<std::recursive_mutex>& get_output_mutex() { return output_mutex_; }

  // An automatic session is owned by no recorder, and prints at each synchronization of the
  // program.
  [[nodiscard]] bool is_automatic() const { return is_automatic_; }
  void set_automatic(bool automatic);

  // Call before the launch of a kernel whose records cannot be collected.
  void record_unknown_loss() { has_unknown_loss_ = true; }

 private:
  void log_losses_once(const capture_impl& records);
  void warn_if_all_filtered();

  collector collector_;
  std::shared_ptr<const configuration> settings_;
  u32 generation_;
  std::atomic<bool> has_unknown_loss_ = false;
  std::atomic<bool> is_automatic_ = false;
  std::atomic<int> active_print_count_ = 0;
  std::atomic<bool> skip_filter_warning_ = false;  // a call passed, or the warning was logged

  // Serializes concurrent dumps. Recursive, so that a dump from a sink callback does not deadlock.
  signal_deferring_mutex<std::recursive_mutex> output_mutex_;
  std::string_view logged_fault_;

  signal_deferring_mutex<std::mutex> sort_mutex_;
  capture_impl unwritten_;             // records that a failed dump did not write
  std::deque<device_batch> unsorted_;  // batches that a failed dump did not sort
  std::map<int, launch_counters> counters_by_device_;
};

}  // namespace gridlog::detail
