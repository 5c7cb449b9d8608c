// The host cannot query a launch's %gridid, and cannot derive it by counting, because libraries and
// the driver also consume ids. So gridlog launches a probe kernel between two launches, which
// reports its own id. The probe runs immediately, in a high-priority stream that does not
// synchronize with the program's streams. Not thread-safe.
#pragma once

#include "backend/cuda/context.hpp"
#include "backend/cuda/helper_kernels.hpp"
#include "base/memory.hpp"

namespace gridlog::detail {

class grid_id_probes {
 public:
  // `context` must be current. Throws `cuda_error`.
  grid_id_probes(cuda_context& context, const helper_kernels& kernels);

  // The context must be current. Returns the probe's index, or nullopt if the launch failed or
  // might have blocked.
  std::optional<u64> launch_probe();

  // Returns nullopt if the probe's result has been overwritten, or if the probe does not run within
  // `device_poll_timeout`.
  std::optional<u64> get_grid_id(u64 probe_index);

 private:
  [[nodiscard]] u64 load_result(u64 probe_index) const;
  [[nodiscard]] bool has_run(u64 probe_index) const;

  helper_kernels kernels_;
  memory_mapping results_;
  cuda_context::device_memory results_pin_;
  CUstream stream_ = nullptr;  // destroyed with the context
  u64 probe_count_ = 0;
  std::optional<u64> timed_out_probe_;
};

}  // namespace gridlog::detail
