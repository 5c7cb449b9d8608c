#pragma once

#include <chrono>
#include <thread>

namespace gridlog::detail {

struct poll_policy {
  std::chrono::nanoseconds interval{};   // to sleep between polls; with 0, the thread only yields
  std::chrono::nanoseconds spin_time{};  // at the start, with no system call between polls
};

// Polls `predicate` until it returns true, or returns false after `timeout`. Async-signal-safe.
template <class Predicate>
bool wait_until(Predicate predicate, std::chrono::nanoseconds timeout, poll_policy policy = {}) {
  using clock = std::chrono::steady_clock;
  for (const auto start = clock::now(); !predicate();) {
    const auto elapsed = clock::now() - start;
    if (elapsed > timeout) return false;
    if (elapsed < policy.spin_time) continue;
    policy.interval.count() != 0 ? std::this_thread::sleep_for(policy.interval)
                                 : std::this_thread::yield();
  }
  return true;
}

}  // namespace gridlog::detail
