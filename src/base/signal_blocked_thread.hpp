#pragma once

#include <pthread.h>

#include <csignal>
#include <system_error>
#include <thread>
#include <utility>

namespace gridlog::detail {

// Starts a thread with all signals blocked, so that a program that waits for a signal receives it.
template <class Body>
std::thread start_signal_blocked_thread(Body body) {
  struct signal_mask_guard {
    signal_mask_guard() {
      sigset_t all_signals;
      sigfillset(&all_signals);
      pthread_sigmask(SIG_SETMASK, &all_signals, &previous_mask);
    }
    ~signal_mask_guard() { pthread_sigmask(SIG_SETMASK, &previous_mask, nullptr); }
    sigset_t previous_mask{};
  } const guard;
  return std::thread(std::move(body));
}

}  // namespace gridlog::detail
