#include "session/interrupt_watch.hpp"

#include <cerrno>

#include "base/semaphore.hpp"
#include "base/signal_blocked_thread.hpp"

namespace gridlog::detail {
namespace {

// A notebook reinstalls the interpreter's handler around each cell.
constexpr std::chrono::milliseconds reinstall_interval{100};

semaphore interrupt_semaphore;
std::atomic<void (*)(int)> interpreter_handler = nullptr;

void handle_sigint(int signal_number) {
  const int saved_errno = errno;
  interrupt_semaphore.post();
  errno = saved_errno;
  interpreter_handler.load()(signal_number);
}

// Chains only to the first handler seen, because a later one may itself call `handle_sigint`.
void install_interrupt_handler() {
  struct sigaction action{};
  sigaction(SIGINT, nullptr, &action);
  const auto current_handler = action.sa_handler;
  if (current_handler == SIG_DFL || current_handler == SIG_IGN ||
      (action.sa_flags & SA_SIGINFO) != 0)
    return;
  if (interpreter_handler == nullptr) interpreter_handler = current_handler;
  if (current_handler != interpreter_handler) return;
  action.sa_handler = handle_sigint;
  struct sigaction previous_action{};
  sigaction(SIGINT, &action, &previous_action);
  if (previous_action.sa_handler != current_handler)
    sigaction(SIGINT, &previous_action, nullptr);  // lost a race
}

}  // namespace

interrupt_monitor::interrupt_monitor(std::function<void()> callback) {
  while (interrupt_semaphore.wait_for({})) {
  }
  install_interrupt_handler();
  thread_ = start_signal_blocked_thread([this, callback = std::move(callback)] {
    while (!is_stopping_) {
      if (interrupt_semaphore.wait_for(reinstall_interval) && !is_stopping_) callback();
      install_interrupt_handler();
    }
  });
}

interrupt_monitor::~interrupt_monitor() {
  is_stopping_ = true;
  interrupt_semaphore.post();
  thread_.join();
}

}  // namespace gridlog::detail
