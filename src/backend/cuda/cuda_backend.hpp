// The backend's interface for this directory. Its other entry points are in cuda_entry.hpp.
#pragma once

#include "backend/cuda/graph_marks.hpp"

namespace gridlog::detail {

struct context_kernels {
  helper_kernels kernels;
  std::shared_ptr<graph_marks> graphs;
  bool is_recording;
};

// Returns nullopt if the calling thread's context was never attached.
std::optional<context_kernels> find_current_kernels();

// Attaches the current context before a launch that no hook intercepts. Throws `cuda_error` if
// there is no driver.
void prepare_helper_launch();

// Attaches a module of the current context that has no `module_locator`. Throws `cuda_error`.
void add_loaded_module(void* view);

// Logs `failure` to stderr unless its message equals the previous one, because the same failure
// usually recurs at every launch.
void log_error_once(const std::exception& failure, std::string_view consequence);

}  // namespace gridlog::detail
