#include "session/process.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <gridlog/error.hpp>

#include "base/logger.hpp"
#include "config/path_pattern.hpp"
#include "config/settings.hpp"
#include "session/async_synchronizer.hpp"

namespace gridlog::detail {
namespace {

// Bounded, because a program may call exit() in response to a hung kernel.
constexpr std::chrono::seconds exit_timeout{5};

std::unique_ptr<capture_writer> open_capture_file(const configuration& settings) {
  if (settings.capture_path.empty()) return nullptr;
  auto file = std::make_unique<capture_writer>(expand_path(settings.capture_path),
                                               capture_writer::role::recording);
  file->begin_run(settings);
  return file;
}

}  // namespace

process& process::get_instance() {
  static auto* const instance = new process;
  return *instance;
}

u64* process::allocate_unrecorded_flag() {
  auto* const flag = static_cast<u64*>(map_pages(sizeof(u64)));
  unrecorded_flags_.push_back(flag);
  return flag;
}

std::shared_ptr<session> process::open_session(const configuration& resolved_settings) {
  throw_if_forked_child();
  warn_if_unrecorded();
  std::unique_lock lock(mutex_);
  // A ring cannot be reconfigured while kernels run, so different settings require ending the
  // session.
  while (active_session_ != nullptr && active_session_->is_automatic() &&
         !is_same_configuration(active_session_->get_settings(), resolved_settings)) {
    active_session_->set_automatic(false);
    lock.unlock();
    end_session();
    lock.lock();
  }
  if (active_session_ != nullptr && active_session_->is_automatic()) {
    active_session_->set_automatic(false);
  } else if (owned_session_ == nullptr) {
    start_session(resolved_settings, open_capture_file(resolved_settings));
  } else {
    throw error("a gridlog::recorder already exists; use that one, or close or destroy it first");
  }
  try {
    for (backend* target : backends_) target->attach(*active_session_);
  } catch (...) {
    lock.unlock();
    close_session();
    throw;
  }
  register_exit_handler();
  return active_session_;
}

void process::start_session(const configuration& settings, std::unique_ptr<capture_writer> file) {
  active_session_ = std::make_shared<session>(settings, ++last_generation_, std::move(file));
  owned_session_ = active_session_;
  owner_pid_ = getpid();
}

void process::start_automatic_session() {
  if (owned_session_ != nullptr) return;
  std::unique_ptr<capture_writer> file;
  try {
    file = open_capture_file(get_automatic_settings());
  } catch (const file_error& failure) {
    log_error("{}; records are only printed", failure.what());
  }
  start_session(get_automatic_settings(), std::move(file));
  active_session_->set_automatic(true);
}

void process::close_session() noexcept {
  if (is_forked_child()) return;
  std::unique_lock lock(mutex_);
  const std::shared_ptr<session> closing_session = owned_session_;
  if (std::ranges::contains(abandoned_sessions_, closing_session)) return;
  lock.unlock();
  if (!is_drop_in_enabled_ ||
      !is_same_configuration(closing_session->get_settings(), get_automatic_settings())) {
    return end_session();
  }
  closing_session->get_collector().synchronize_and_drain();
  closing_session->set_automatic(true);
  closing_session->print_final();
}

void process::abandon_session() {
  const std::scoped_lock lock(mutex_);
  abandoned_sessions_.push_back(owned_session_);
  exit_generation_ = last_generation_;
}

bool process::has_backends() {
  const std::scoped_lock lock(mutex_);
  return !backends_.empty();
}

void process::end_session() noexcept {
  std::unique_lock lock(mutex_);
  const std::shared_ptr<session> closing_session = owned_session_;
  lock.unlock();
  closing_session->get_collector()
      .synchronize_and_drain();  // queued kernels still need the recorder
  detach_all();
  const bool is_idle = closing_session->get_collector().synchronize_and_drain();
  closing_session->print_final();
  closing_session->get_collector().visit_capture_writer([&](capture_writer& file) {
    if (is_idle) file.write_end();
    file.close();
  });
  lock.lock();
  if (!is_idle) abandoned_sessions_.push_back(closing_session);
  owned_session_ = nullptr;
  lock.unlock();
}

void process::detach_all() noexcept {
  const std::scoped_lock lock(mutex_);
  active_session_ = nullptr;
  for (backend* target : backends_) target->detach();
}

void process::warn_if_unrecorded() {
  const std::scoped_lock lock(mutex_);
  const auto is_set = [](const u64* flag) { return __atomic_load_n(flag, __ATOMIC_RELAXED) != 0; };
  if (has_warned_unrecorded_ || std::ranges::none_of(unrecorded_flags_, is_set)) {
    return;
  }
  has_warned_unrecorded_ = true;
  log_warning(
      "a kernel logged while no recorder existed, and its text is lost; create a "
      "gridlog::recorder before the launch");
}

bool process::is_forked_child() const { return owner_pid_ != 0 && owner_pid_ != getpid(); }

void process::throw_if_forked_child() const {
  if (is_forked_child())
    throw error("gridlog cannot be used in a child that was forked after its first use");
}

void process::reregister_exit_handler() {
  if (std::exchange(exit_handler_generation_, last_generation_) != last_generation_)
    register_exit_handler();
}

void process::register_exit_handler() {
  get_instance().owner_pid_ = getpid();
  std::atexit([] { get_instance().flush_at_exit(); });
}

// exit() skips the destructor of a recorder on the stack, and error-checking macros often call it.
void process::flush_at_exit() noexcept {
  if (is_forked_child()) return;
  warn_if_unrecorded();
  std::unique_lock lock(mutex_);
  const std::shared_ptr<session> closing_session = owned_session_;
  if (closing_session == nullptr) return;
  if (std::exchange(exit_generation_, closing_session->get_generation()) ==
      closing_session->get_generation())
    return;
  lock.unlock();

  async_synchronizer synchronizer(closing_session);
  const async_synchronizer::request_id request = synchronizer.request_sync();
  // Counts polls instead of elapsed time, to exclude time spent stopped in a debugger.
  constexpr std::chrono::milliseconds poll_interval{100};
  for (auto polls_left = exit_timeout / poll_interval; polls_left != 0; --polls_left) {
    const std::optional<bool> is_idle = synchronizer.wait_for_request(request, poll_interval);
    if (!is_idle) continue;
    closing_session->print_final();
    if (*is_idle)
      closing_session->get_collector().visit_capture_writer(
          [](capture_writer& file) { file.write_end(); });
    return;
  }
  abandon_session();
  closing_session->print(extraction_mode::final);
  log_warning("a kernel was still running {} s after exit(); its later records are lost",
              exit_timeout.count());
}

}  // namespace gridlog::detail
