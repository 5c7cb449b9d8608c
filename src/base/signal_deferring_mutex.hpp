// A fatal signal suspends its thread until another thread has printed the log. That would deadlock
// if the suspended thread held a lock that printing needs, so the signal is deferred until it holds
// none.
#pragma once

#include <atomic>
#include <csignal>

namespace gridlog::detail {

// Lockable, but excludes no thread: it only defers the signal while it is held.
class signal_deferral {
 public:
  // Call from a signal handler. Schedules `action` for this thread's outermost `unlock`. Returns
  // false if the thread holds no lock.
  static bool defer_signal(void (*action)()) {
    if (lock_depth == 0) return false;
    pending_action = action;
    return true;
  }

  static void lock() { lock_depth = lock_depth + 1; }
  static void unlock() {
    lock_depth = lock_depth - 1;
    if (lock_depth == 0 && pending_action != nullptr) pending_action.exchange(nullptr)();
  }

 private:
  // In the default TLS model, a thread's first access allocates, which is not async-signal-safe.
  [[gnu::tls_model("initial-exec")]]
  static inline thread_local volatile std::sig_atomic_t lock_depth = 0;
  [[gnu::tls_model("initial-exec")]]
  static inline thread_local std::atomic<void (*)()> pending_action = nullptr;
};

template <class Mutex>
class signal_deferring_mutex {
 public:
  void lock() {
    signal_deferral::lock();
    mutex_.lock();
  }
  bool try_lock() {
    signal_deferral::lock();
    if (mutex_.try_lock()) return true;
    signal_deferral::unlock();
    return false;
  }
  void unlock() {
    mutex_.unlock();
    signal_deferral::unlock();
  }

 private:
  Mutex mutex_;
};

}  // namespace gridlog::detail
