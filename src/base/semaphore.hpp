#pragma once

#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>
#include <chrono>

namespace gridlog::detail {

// A counting semaphore for one waiting thread. `post` is async-signal-safe, unlike that of
// std::counting_semaphore. sem_t has no monotonic timeout before glibc 2.30.
class semaphore {
 public:
  void post() noexcept {
    ++count_;
    syscall(SYS_futex, &count_, FUTEX_WAKE_PRIVATE, 1);
  }

  // Returns false after `timeout`, or earlier on a spurious wake-up.
  bool wait_for(std::chrono::nanoseconds timeout) noexcept {
    constexpr std::chrono::seconds second{1};
    const timespec interval{timeout / second, (timeout % second).count()};
    syscall(SYS_futex, &count_, FUTEX_WAIT_PRIVATE, 0, &interval);
    if (count_ == 0) return false;
    --count_;
    return true;
  }

 private:
  std::atomic<int> count_ = 0;
};

}  // namespace gridlog::detail
