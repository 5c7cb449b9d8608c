#include "session/watchdog.hpp"

#include <unistd.h>

#include <gridlog/error.hpp>

#include "base/logger.hpp"
#include "base/signal_blocked_thread.hpp"
#include "base/wait_until.hpp"
#include "capture/loss_report.hpp"
#include "session/fatal_signals.hpp"
#include "session/pending_preview.hpp"

namespace gridlog::detail {
namespace {

using namespace std::chrono_literals;

// The signaled thread may hold stdout's lock. The program's buffered text is then lost, as it would
// be without gridlog.
void try_flush_stdout() {
  if (!wait_until([] { return ftrylockfile(stdout) == 0; }, 100ms, {1ms})) return;
  std::fflush(stdout);
  funlockfile(stdout);
}

void print_bypassing_stdio(const capture_impl& records) {
  try_flush_stdout();
  const int duplicate_fd = dup(fileno_unlocked(stdout));
  if (duplicate_fd < 0) throw output_error("cannot write the text: stdout cannot be opened again");
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> stream(fdopen(duplicate_fd, "w"),
                                                               std::fclose);
  records.write_text(stream.get());
}

class watchdog {
 public:
  watchdog() {
    start_signal_blocked_thread([this] { run(); }).detach();
  }

  void set_session(const std::shared_ptr<session>& active_session) {
    const std::scoped_lock lock(mutex_);
    session_ = active_session;
  }

 private:
  std::shared_ptr<session> get_session() {
    const std::scoped_lock lock(mutex_);
    return session_.lock();
  }

  [[noreturn]] void run() {
    for (;;) {
      const bool has_fatal_signal = signal_handler_.wait_for_signal(preview_interval);
      const std::shared_ptr<session> active_session = get_session();
      if (has_fatal_signal) {
        flush_on_signal(active_session.get());
      } else if (active_session != nullptr) {
        run_and_log_errors([&] { preview_pending_records(*active_session); });
      }
    }
  }

  // Holds the output mutex until the signal is delivered, so that no other thread starts a write
  // that it cannot finish.
  void flush_on_signal(session* active_session) {
    const bool has_output_lock = active_session != nullptr && wait_while_printing([&] {
                                   return active_session->get_output_mutex().try_lock();
                                 });
    if (has_output_lock) {
      run_and_log_errors([&] {
        const capture_impl records = active_session->extract(extraction_mode::final);
        if (active_session->has_text(records)) print_bypassing_stdio(records);
        log_losses(records, false);
      });
    }
    signal_handler_.resume_signal();
    if (has_output_lock) active_session->get_output_mutex().unlock();
  }

  template <class Action>
  static void run_and_log_errors(Action action) noexcept {
    try {
      action();
    } catch (const std::exception& failure) {
      log_error("{}", failure.what());
    }
  }

  signal_deferring_mutex<std::mutex> mutex_;
  std::weak_ptr<session> session_;
  fatal_signal_handler signal_handler_;
};

}  // namespace

void watch_session(const std::shared_ptr<session>& active_session) {
  static auto* const instance = new watchdog;
  instance->set_session(active_session);
}

}  // namespace gridlog::detail
