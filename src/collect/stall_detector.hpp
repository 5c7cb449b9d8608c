// Distinguishes a packet that will never become valid from one whose writer is slow.
#pragma once

#include <atomic>
#include <chrono>
#include <gridlog/device/wire/ring_view.hpp>
#include <utility>

namespace gridlog::detail {

// Counts only the time during which blocked writers send heartbeats, so a suspended device or
// process, for example under a debugger, is never reported as stalled.
class stall_detector {
 public:
  // Call whenever there is no valid packet at `tail`.
  bool is_stalled(host_control_block& control_block, u64 tail) {
    if (std::exchange(tail_, tail) != tail) heartbeat_count_ = 0;
    const std::atomic_ref waiting(control_block.writer_heartbeat);
    if (waiting.load(std::memory_order_relaxed) == 0 || clock::now() < next_check_time_)
      return false;
    waiting.store(0, std::memory_order_relaxed);
    next_check_time_ = clock::now() + check_interval;
    return ++heartbeat_count_ >= timeout / check_interval;
  }

 private:
  using clock = std::chrono::steady_clock;

  static constexpr std::chrono::milliseconds check_interval{8};
  static constexpr std::chrono::seconds timeout{3};

  u64 tail_ = 0;
  long heartbeat_count_ = 0;
  clock::time_point next_check_time_;
};

}  // namespace gridlog::detail
