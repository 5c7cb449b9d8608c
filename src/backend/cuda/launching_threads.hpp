// Counts the host threads that have launched kernels. With only one, its synchronization cannot
// race with a launch.
#pragma once

#include <atomic>

namespace gridlog::detail {

class launching_threads {
 public:
  static void add_current_thread() {
    if (!has_launched) ++thread_count;
    has_launched = true;
  }

  // For code whose launches no hook intercepts.
  static void add_untracked() { ++thread_count; }

  static bool has_other_threads() { return thread_count > (has_launched ? 1U : 0U); }

 private:
  static inline std::atomic<unsigned long long> thread_count = 0;
  static inline thread_local bool has_launched = false;
};

}  // namespace gridlog::detail
