#include "backend/cuda/context_state.hpp"

#include <gridlog/device/writer/phase.hpp>
#include <gridlog/error.hpp>
#include <utility>

#include "backend/cuda/wait_tracker.hpp"
#include "session/watchdog.hpp"

namespace gridlog::detail {

context_state::context_state(process& current_process)
    : phases_(context_->allocate_zeroed(2 * sizeof(u32) * phase_slots)),
      unrecorded_flag_(current_process.allocate_unrecorded_flag()),
      unrecorded_flag_pin_(context_->pin_host_memory(unrecorded_flag_, sizeof(u64))) {
  view_.phases = static_cast<u32*>(phases_.get());
  view_.phase_mask = phase_slots - 1;
  view_.no_recorder_flag = static_cast<u64*>(unrecorded_flag_pin_.get());
}

void context_state::attach_session(session& active_session) {
  if (std::exchange(attempted_generation_, active_session.get_generation()) !=
      active_session.get_generation()) {
    ring_failure_ = nullptr;
    try {
      const cuda_context::current_guard guard(*context_);
      auto new_ring = std::make_shared<cuda_ring>(context_, active_session.get_settings());
      active_session.get_collector().add_ring(new_ring);
      new_ring->fill_device_view(view_, active_session.get_generation());
      ring_ = new_ring.get();
    } catch (...) {
      ring_failure_ = std::current_exception();
    }
  }
  if (ring_failure_) std::rethrow_exception(ring_failure_);
}

void context_state::track_synchronizations(const std::shared_ptr<session>& active_session) {
  watch_session(active_session);
  if (probes_ == nullptr) probes_ = std::make_shared<grid_id_probes>(*context_, kernels_);
  wait_tracker::get_instance().add_context({active_session, ring_, context_, probes_});
}

const ring* context_state::detach_session() {
  wait_tracker::get_instance().remove_context(context_->get_id());
  view_.generation = 0;
  return std::exchange(ring_, nullptr);
}

const char* context_state::update_views(const std::vector<module_locator>& modules) {
  const cuda_context::current_guard guard(*context_);
  const char* error_name = nullptr;
  for (const module_locator locate : modules) {
    module_state& state = linked_modules_[locate];
    if (state.view == nullptr) {
      const module_location location = locate();
      state.view = location.ring;
      if (location.error != nullptr && !location.has_no_kernel_image) error_name = location.error;
    }
    upload_view(state);
  }
  upload_view(helper_module_);
  std::erase_if(loaded_modules_, [&](const auto& entry) {
    return entry.second.generation != view_.generation && !is_still_loaded(entry.second);
  });
  for (auto& [view, state] : loaded_modules_) upload_view(state);
  return error_name;
}

void context_state::add_loaded_view(void* view) {
  const cuda_context::current_guard guard(*context_);
  module_state new_module{view};
  upload_view(new_module);
  loaded_modules_[view] = new_module;
}

// An unloaded module's memory may have been reallocated, and must not be written.
bool context_state::is_still_loaded(const module_state& module) const {
  ring_view device_view;
  try {
    context_->copy_to_host(&device_view, module.view, sizeof device_view);
  } catch (const cuda_error&) {
    return false;
  }
  return device_view.phases == view_.phases &&
         device_view.no_recorder_flag == view_.no_recorder_flag &&
         device_view.generation == module.generation;
}

void context_state::upload_view(module_state& module) {
  if (module.view == nullptr || module.generation == view_.generation) return;
  context_->copy_to_device(module.view, &view_, sizeof view_);
  module.generation = view_.generation;
}

}  // namespace gridlog::detail
