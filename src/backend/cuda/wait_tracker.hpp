// Tracks the program's launches and synchronizations for the drop-in. When a synchronization covers
// launches, marks them complete and, unless a recorder owns the session, prints their records.
// Thread-safe.
#pragma once

#include "backend/cuda/grid_id_probes.hpp"
#include "backend/cuda/launch_ledger.hpp"
#include "session/session.hpp"

namespace gridlog::detail {

class wait_tracker {
 public:
  static wait_tracker& get_instance();

  struct tracked_context {
    std::shared_ptr<session> active_session;
    const ring* source;
    std::shared_ptr<cuda_context> context;
    std::shared_ptr<grid_id_probes> probes;
  };

  // Does nothing if the context is already tracked.
  void add_context(const tracked_context& new_context);
  void remove_context(u64 context_id);

  // While this is false, no other function needs to be called, and the driver may be absent.
  [[nodiscard]] bool is_active() const { return is_active_; }

  // For the current context. Returns nullopt if that context is not tracked.
  std::optional<launch_ledger::pending_launch> begin_launch(const stream_identity& stream);

  // Calls `action` with `ledger_` while holding the mutex.
  template <class Action>
  auto with_ledger(Action action) {
    const std::scoped_lock lock(mutex_);
    return action(ledger_);
  }

  // Calls cuCtxSynchronize for the current context, and records the synchronization without
  // printing.
  CUresult synchronize_context(u64 context_id);

  void finish_wait(const launch_ledger::frontier& completed);

  // A faulted context has no running kernels, so all of its records are flushed.
  void handle_failed_wait();

 private:
  void mark_completed_launches(tracked_context& target,
                               const launch_ledger::progress& advance_result);

  std::mutex mutex_;  // never held across a CUDA call of the program, or while printing
  std::atomic<bool> is_active_ = false;
  launch_ledger ledger_;
  std::map<u64, tracked_context> contexts_;
};

}  // namespace gridlog::detail
