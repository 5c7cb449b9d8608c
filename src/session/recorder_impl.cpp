#include "session/recorder_impl.hpp"

#include <gridlog/error.hpp>

#include "base/logger.hpp"
#include "config/settings.hpp"
#include "session/async_synchronizer.hpp"
#include "session/interrupt_watch.hpp"
#include "session/process.hpp"

namespace gridlog::detail {

struct recorder_impl::state {
  std::shared_ptr<detail::session> session;
  std::optional<async_synchronizer> synchronizer;  // only for an interpreter
};

recorder_impl::recorder_impl(const options& settings,
                             const std::map<std::string, std::string>& text_settings,
                             interrupt_handler on_interrupt)
    : state_(std::make_shared<state>()), is_for_interpreter_(on_interrupt != nullptr) {
  state_->session = process::get_instance().open_session(resolve_settings(settings, text_settings));
  if (!is_for_interpreter_) return;
  try {
    state_->synchronizer.emplace(state_->session);
    interrupt_monitor_ = std::make_unique<interrupt_monitor>(
        [this, handler = std::move(on_interrupt)] { handler(*this); });
  } catch (...) {
    process::get_instance().close_session();
    throw;
  }
}

recorder_impl::~recorder_impl() {
  close();
  if (state_ == nullptr || !is_for_interpreter_) return;
  // Leaks both in a forked child, which has none of the threads that their destructors join.
  std::ignore = interrupt_monitor_.release();
  new (std::nothrow) std::shared_ptr(std::move(state_));
}  // NOLINT(clang-analyzer-cplusplus.NewDeleteLeaks)

bool recorder_impl::synchronize(const std::function<void()>& on_poll,
                                std::chrono::duration<double> timeout) {
  constexpr std::chrono::milliseconds poll_interval{50};
  const std::shared_ptr<state> current_state = get_state();
  if (!is_for_interpreter_) {
    current_state->session->get_collector().synchronize_and_drain();
  } else {
    async_synchronizer& synchronizer = current_state->synchronizer.value();
    for (const auto request = synchronizer.request_sync();
         !synchronizer.wait_for_request(request, poll_interval); on_poll()) {
      if ((timeout -= poll_interval).count() <= 0) return false;
    }
  }
  process::get_instance().warn_if_unrecorded();
  return true;
}

report recorder_impl::dump(const sink& out) { return get_state()->session->dump(out); }
capture recorder_impl::drain() { return capture(get_state()->session->drain()); }
capture recorder_impl::snapshot() { return capture(get_state()->session->snapshot()); }
bool recorder_impl::check_failed() { return get_state()->session->check_failed(); }

void recorder_impl::dump_collected(const sink& out) {
  const std::shared_ptr<state> current_state = get_state();
  current_state->session->get_collector().drain_and_mark_complete();
  if (current_state->session->dump(out).records == 0) return;
  log_warning("a kernel is still running; what it has logged so far is printed");
}

void recorder_impl::close() noexcept {
  if (!release_state()) return;
  process::get_instance().close_session();
  if (!is_for_interpreter_ || process::get_instance().has_backends()) return;
  log_warning(
      "no kernel could log, since no module was attached; call recorder.attach(module) before the "
      "launch");
}

void recorder_impl::abandon() noexcept {
  if (release_state()) process::get_instance().abandon_session();
}

std::shared_ptr<recorder_impl::state> recorder_impl::get_state() {
  process::get_instance().throw_if_forked_child();
  const std::scoped_lock lock(mutex_);
  if (state_ == nullptr) throw error("this recorder is closed");
  return state_;
}

// Returns false if another call has released it, or in a forked child.
bool recorder_impl::release_state() noexcept {
  if (process::get_instance().is_forked_child()) return false;
  std::unique_lock lock(mutex_);
  if (std::exchange(is_closing_, true)) return false;
  if (!is_for_interpreter_) return true;  // `snapshot` still works while the destructor blocks
  lock.unlock();
  interrupt_monitor_ = nullptr;  // first, because its handler may still use the state
  lock.lock();
  const std::shared_ptr<state> released_state = std::move(state_);
  lock.unlock();
  return true;
}

}  // namespace gridlog::detail
