#include "session/async_synchronizer.hpp"

#include <future>

#include "base/signal_blocked_thread.hpp"
#include "base/wait_until.hpp"

namespace gridlog::detail {
namespace {

// A thread wake-up takes longer than a small kernel, and dumps are often consecutive.
constexpr std::chrono::microseconds spin_duration{200};

}  // namespace

struct async_synchronizer::state {
  void run_worker(session& active_session) {
    const auto has_work = [&] { return last_requested != last_completed || is_stopping; };
    for (;;) {
      wait_until(has_work, spin_duration);
      std::unique_lock lock(mutex);
      state_changed.wait(lock, has_work);
      if (is_stopping) return;
      const request_id current_request = last_requested;
      lock.unlock();
      std::packaged_task<bool()> sync_task(
          [&] { return active_session.get_collector().synchronize_and_drain(); });
      sync_task();
      lock.lock();
      result = sync_task.get_future();
      last_completed = current_request;
      state_changed.notify_all();
    }
  }

  std::mutex mutex;  // guards every write to the members below
  std::condition_variable state_changed;
  std::atomic<request_id> last_requested = 0;
  std::atomic<request_id> last_completed = 0;
  std::atomic<bool> is_stopping = false;
  std::shared_future<bool> result;
};

async_synchronizer::async_synchronizer(std::shared_ptr<session> active_session)
    : state_(std::make_shared<state>()),
      thread_(start_signal_blocked_thread(
          [shared_state = state_, active_session = std::move(active_session)] {
            shared_state->run_worker(*active_session);
          })) {}

async_synchronizer::~async_synchronizer() {
  std::unique_lock lock(state_->mutex);
  state_->is_stopping = true;
  const bool is_idle = state_->last_requested == state_->last_completed;
  lock.unlock();
  state_->state_changed.notify_all();
  is_idle ? thread_.join() : thread_.detach();
}

async_synchronizer::request_id async_synchronizer::request_sync() {
  std::unique_lock lock(state_->mutex);
  const request_id request = ++state_->last_requested;
  lock.unlock();
  state_->state_changed.notify_all();
  return request;
}

std::optional<bool> async_synchronizer::wait_for_request(request_id request,
                                                         std::chrono::milliseconds timeout) {
  const auto is_complete = [&] { return state_->last_completed >= request; };
  wait_until(is_complete, spin_duration);
  std::unique_lock lock(state_->mutex);
  if (!state_->state_changed.wait_for(lock, timeout, is_complete)) return std::nullopt;
  return state_->result.get();
}

}  // namespace gridlog::detail
