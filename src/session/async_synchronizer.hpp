// Synchronizes a session on a dedicated thread, so that callers can time out: a CUDA
// synchronization cannot be interrupted. Thread-safe.
#pragma once

#include <chrono>

#include "session/session.hpp"

namespace gridlog::detail {

class async_synchronizer {
 public:
  using request_id = u64;

  explicit async_synchronizer(std::shared_ptr<session> active_session);

  // Joins the thread if it is idle, and detaches it if it is synchronizing.
  ~async_synchronizer();
  async_synchronizer(const async_synchronizer&) = delete;
  async_synchronizer& operator=(const async_synchronizer&) = delete;

  // Requests a synchronization that covers the kernels launched so far.
  request_id request_sync();

  // Returns the result of the collector's synchronization, or rethrows its exception. Returns
  // nullopt if `request` does not complete within `timeout`.
  std::optional<bool> wait_for_request(request_id request, std::chrono::milliseconds timeout);

 private:
  struct state;

  std::shared_ptr<state> state_;
  std::thread thread_;
};

}  // namespace gridlog::detail
