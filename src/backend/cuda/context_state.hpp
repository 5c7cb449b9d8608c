// Keeps the ring view of every module in one context up to date. Guarded by the process mutex.
#pragma once

#include <gridlog/detail/cuda_entry.hpp>
#include <map>

#include "backend/cuda/cuda_ring.hpp"
#include "backend/cuda/graph_marks.hpp"
#include "backend/cuda/grid_id_probes.hpp"
#include "session/process.hpp"

namespace gridlog::detail {

class context_state {
 public:
  // For the calling thread's current context. Throws `cuda_error`.
  explicit context_state(process& current_process);

  [[nodiscard]] const cuda_context& get_context() const { return *context_; }
  [[nodiscard]] const u64* get_unrecorded_flag() const { return unrecorded_flag_; }

  [[nodiscard]] const helper_kernels& get_kernels() const { return kernels_; }
  [[nodiscard]] const std::shared_ptr<graph_marks>& get_graph_marks() const { return graphs_; }
  [[nodiscard]] bool is_recording() const { return ring_ != nullptr; }

  // Creates a ring for `active_session` at the first call. If that fails, this and later calls for
  // the session throw `cuda_error`.
  void attach_session(session& active_session);

  // For the drop-in, after `attach_session`. In effect until `detach_session`. Throws `cuda_error`.
  void track_synchronizations(const std::shared_ptr<session>& active_session);

  // Log calls that start after the next `update_views` are not recorded. Returns the ring, or null.
  const ring* detach_session();

  // Uploads the view to each module whose copy is stale. A module that cannot be located is retried
  // at the next call. Returns the error name for such a module if it could still run kernels in
  // this context, or null.
  const char* update_views(const std::vector<module_locator>& modules);

  // Uploads the view to a module that the program may unload without notification. Throws
  // `cuda_error`.
  void add_loaded_view(void* view);

  void remove_module(module_locator module) { linked_modules_.erase(module); }
  void remove_linked_modules() { linked_modules_.clear(); }  // the runtime unloaded them

 private:
  struct module_state {
    void* view = nullptr;
    std::optional<u32> generation;  // of the last view uploaded
  };

  void upload_view(module_state& module);
  [[nodiscard]] bool is_still_loaded(const module_state& module) const;

  ring_view view_;
  std::shared_ptr<cuda_context> context_ = std::make_shared<cuda_context>();
  cuda_context::device_memory phases_;  // not per session: running kernels keep its address
  u64* unrecorded_flag_;
  cuda_context::device_memory unrecorded_flag_pin_;
  helper_kernels kernels_;
  module_state helper_module_{kernels_.get_view_address()};
  std::shared_ptr<graph_marks> graphs_ = std::make_shared<graph_marks>(context_, kernels_);
  std::shared_ptr<grid_id_probes> probes_;
  const ring* ring_ = nullptr;  // owned by the session
  u32 attempted_generation_ = 0;
  std::exception_ptr ring_failure_;
  std::map<module_locator, module_state> linked_modules_;
  std::map<void*, module_state> loaded_modules_;
};

}  // namespace gridlog::detail
