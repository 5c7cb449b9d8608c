// Delays SIGINT, SIGTERM and SIGABRT while one thread flushes the log, then delivers them with
// their original disposition. The signaled thread blocks meanwhile.
#pragma once

#include <chrono>
#include <csignal>
#include <functional>
#include <gridlog/detail/export.hpp>
#include <gridlog/device/wire/config.hpp>

namespace gridlog::detail {

// Polls `predicate` until it returns true, or returns false once no text has been written for 5 s.
// Async-signal-safe.
bool wait_while_printing(const std::function<bool()>& predicate);

// Call after the program reads or sets the action for `signal_number`. Rewrites `previous_action`,
// which may be null, to the value it would have without gridlog. Async-signal-safe.
GRIDLOG_API void handle_signal_action_call(int signal_number,
                                           struct sigaction* previous_action) noexcept;

// One instance per process, never destroyed.
class fatal_signal_handler {
 public:
  fatal_signal_handler();

  // Returns false if no signal arrives within `timeout`. After it returns true, call
  // `resume_signal`.
  bool wait_for_signal(std::chrono::milliseconds timeout);

  // Returns only if the process survives the signal, which a SIGABRT handler can cause.
  void resume_signal();
};

}  // namespace gridlog::detail
