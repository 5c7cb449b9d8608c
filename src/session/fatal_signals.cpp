#include "session/fatal_signals.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <thread>

#include "base/progress_counters.hpp"
#include "base/semaphore.hpp"
#include "base/signal_deferring_mutex.hpp"
#include "base/wait_until.hpp"

namespace gridlog::detail {
namespace {

using namespace std::chrono_literals;
using clock = std::chrono::steady_clock;

constexpr std::array fatal_signal_numbers{SIGINT, SIGTERM, SIGABRT};

constexpr auto stall_timeout = 5s;

// A signal repeated within this interval, as timeout(1) does, is a duplicate and not a second
// request to terminate.
constexpr auto debounce_interval = 1s;

std::atomic<pid_t> owner_pid = 0;
semaphore signal_semaphore;
struct sigaction previous_abort_action;
std::atomic<int> pending_signal = 0;
std::atomic<clock::time_point> pending_since = clock::time_point::max();
std::atomic<bool> is_flush_complete = false;

void handle_fatal_signal(int signal_number, siginfo_t* /*unused*/, void* /*unused*/);

struct sigaction get_signal_action(int signal_number) {
  struct sigaction current_action{};
  sigaction(signal_number, nullptr, &current_action);
  return current_action;
}

// False if a library linked without the hooks has replaced this handler, and chains to it.
bool is_handler_installed(int signal_number) {
  return get_signal_action(signal_number).sa_sigaction == handle_fatal_signal;
}

// SIGABRT terminates the process whatever its handler does, so gridlog's runs before any other.
void install_handler(int signal_number) {
  const struct sigaction current_action = get_signal_action(signal_number);
  if (current_action.sa_sigaction == handle_fatal_signal ||
      (signal_number != SIGABRT && current_action.sa_handler != SIG_DFL))
    return;
  if (signal_number == SIGABRT) sigaction(signal_number, nullptr, &previous_abort_action);
  struct sigaction new_action{};
  new_action.sa_sigaction = handle_fatal_signal;
  new_action.sa_flags = SA_SIGINFO | SA_RESTART | SA_NODEFER | SA_ONSTACK;
  sigaction(signal_number, &new_action, nullptr);
}

void restore_handler(int signal_number) {
  if (signal_number == SIGABRT) {
    sigaction(signal_number, &previous_abort_action, nullptr);
  } else {
    std::signal(signal_number, SIG_DFL);
  }
}

void reraise_signal(int signal_number) {
  if (signal_number == SIGABRT && !is_handler_installed(signal_number))
    return;  // the previous handler may be the caller
  restore_handler(signal_number);
  std::raise(signal_number);
}

void wait_for_flush() {
  wait_while_printing([] { return is_flush_complete.load(); });
}

void handle_fatal_signal(int signal_number, siginfo_t* /*unused*/, void* /*unused*/) {
  const int saved_errno = errno;
  const bool is_abort = signal_number == SIGABRT;
  if (!is_abort && !is_handler_installed(signal_number)) return;
  if (getpid() != owner_pid)
    return reraise_signal(signal_number);  // a forked child has no watchdog thread

  int previous_signal = 0;
  if (pending_signal.compare_exchange_strong(previous_signal, signal_number)) {
    pending_since = clock::now();
    signal_semaphore.post();
  } else if (!is_abort && clock::now() - debounce_interval > pending_since.load()) {
    reraise_signal(signal_number);
  }
  // SIGABRT is not deferred, because abort() never resumes to release a lock. Other signals block
  // only the first signaled thread.
  const auto wait_and_reraise = [] {
    wait_for_flush();
    reraise_signal(pending_signal);
  };
  if (is_abort) {
    wait_for_flush();
    reraise_signal(signal_number);
  } else if (previous_signal == 0 && !signal_deferral::defer_signal(wait_and_reraise)) {
    wait_and_reraise();
  }
  errno = saved_errno;
}

}  // namespace

bool wait_while_printing(const std::function<bool()>& predicate) {
  for (bool is_done = false; !is_done;) {
    const u64 initial_steps = progress_counters::io_operation_count;
    const auto has_progress = [&] {
      return (is_done = predicate()) || progress_counters::io_operation_count != initial_steps;
    };
    if (!wait_until(has_progress, stall_timeout, {std::chrono::milliseconds(1)})) return false;
  }
  return true;
}

fatal_signal_handler::fatal_signal_handler() {
  owner_pid = getpid();
  for (const int signal_number : fatal_signal_numbers) install_handler(signal_number);
}

void handle_signal_action_call(int signal_number, struct sigaction* previous_action) noexcept {
  if (owner_pid == 0 || !std::ranges::contains(fatal_signal_numbers, signal_number)) return;
  if (previous_action != nullptr && previous_action->sa_sigaction == handle_fatal_signal) {
    using signal_action = struct sigaction;
    *previous_action = signal_number == SIGABRT ? previous_abort_action : signal_action{};
  }
  install_handler(signal_number);
}

// NOLINTNEXTLINE(readability-convert-member-functions-to-static): needs the constructor's work
bool fatal_signal_handler::wait_for_signal(std::chrono::milliseconds timeout) {
  return signal_semaphore.wait_for(timeout);
}

// NOLINTNEXTLINE(readability-convert-member-functions-to-static): needs the constructor's work
void fatal_signal_handler::resume_signal() {
  is_flush_complete = true;
  std::this_thread::sleep_for(debounce_interval);
  if (pending_signal != SIGABRT) {
    // The signaled thread is still blocked in a write.
    restore_handler(pending_signal);
    kill(owner_pid, pending_signal);
  }
  is_flush_complete = false;
  pending_since = clock::time_point::max();
  pending_signal = 0;
}

}  // namespace gridlog::detail
