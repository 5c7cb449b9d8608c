#include "backend/cuda/wait_tracker.hpp"

namespace gridlog::detail {

wait_tracker& wait_tracker::get_instance() {
  static auto* const instance = new wait_tracker;
  return *instance;
}

void wait_tracker::add_context(const tracked_context& new_context) {
  const std::scoped_lock lock(mutex_);
  contexts_.try_emplace(new_context.context->get_id(), new_context);
  is_active_ = true;
}

void wait_tracker::remove_context(u64 context_id) {
  decltype(contexts_)::node_type removed;  // destroyed after `lock` is released
  const std::scoped_lock lock(mutex_);
  removed = contexts_.extract(context_id);
  ledger_.forget_context(context_id);
}

std::optional<launch_ledger::pending_launch> wait_tracker::begin_launch(
    const stream_identity& stream) {
  const std::scoped_lock lock(mutex_);
  const auto it = contexts_.find(stream.context);
  if (it == contexts_.end()) return std::nullopt;
  return ledger_.begin_launch(
      stream, ledger_.needs_divider(stream) ? it->second.probes->launch_probe() : std::nullopt);
}

CUresult wait_tracker::synchronize_context(u64 context_id) {
  const auto awaited =
      with_ledger([&](launch_ledger& ledger) { return ledger.of_context(context_id); });
  const CUresult status = get_driver().cuCtxSynchronize();
  const std::scoped_lock lock(mutex_);
  if (status == CUDA_SUCCESS) ledger_.note_waited(awaited);
  return status;
}

void wait_tracker::finish_wait(const launch_ledger::frontier& completed) {
  const std::optional<u64> current_context_id = get_current_context_id();
  std::unique_lock lock(mutex_);
  ledger_.note_waited(completed);
  std::shared_ptr<session> active_session;
  for (auto& [id, target] : contexts_) {
    const launch_ledger::progress advance_result = ledger_.advance(id);
    // Even if no launch is registered, the program may have launched through the driver API.
    if (advance_result.moved || (advance_result.all && id == current_context_id))
      mark_completed_launches(target, advance_result);
    active_session = target.active_session;
  }
  lock.unlock();
  if (active_session != nullptr && active_session->is_automatic()) active_session->print_pending();
}

// The caller holds `mutex_`, which blocks new launches.
void wait_tracker::mark_completed_launches(tracked_context& target,
                                           const launch_ledger::progress& advance_result) {
  collector& packet_collector = target.active_session->get_collector();
  if (!(advance_result.all || advance_result.divider) ||
      !packet_collector.drain_completed(*target.source, advance_result.all))
    return;
  if (advance_result.all)
    return packet_collector.mark_launches_complete(*target.source, std::nullopt);
  if (const auto id = target.probes->get_grid_id(*advance_result.divider))
    packet_collector.mark_launches_complete(*target.source, id);
}

void wait_tracker::handle_failed_wait() {
  std::unique_lock lock(mutex_);
  const auto contexts = contexts_;
  lock.unlock();
  for (const auto& [id, target] : contexts) {
    if (!target.context->has_faulted()) continue;
    target.active_session->get_collector().synchronize_and_drain(*target.source);
    if (target.active_session->is_automatic()) target.active_session->print();
  }
}

}  // namespace gridlog::detail
