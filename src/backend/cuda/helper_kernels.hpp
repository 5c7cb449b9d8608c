// The kernels of helper_kernels.cu, loaded into one context. Each runs as one thread. Thread-safe;
// the context must be current. Failures throw `cuda_error`.
#pragma once

#include <gridlog/device/wire/config.hpp>
#include <gridlog/device/writer/marks.hpp>

#include "backend/cuda/driver.hpp"

namespace gridlog::detail {

class helper_kernels {
 public:
  // Loads the module eagerly, because loading can block on running kernels. It is unloaded with the
  // context.
  helper_kernels();

  // Returns the device address of the module's `ring_view`.
  [[nodiscard]] void* get_view_address() const { return view_address_; }

  // Launches a kernel that stores `tag` plus its own %gridid to `result`.
  void launch_probe(CUstream stream, u64* result, u64 tag = 0) const;

  // See marks.hpp.
  void launch_replay_mark(CUstream stream, const u64* bounds) const;
  void launch_user_mark(CUstream stream, mark_label label) const;

 private:
  CUfunction probe_kernel_ = nullptr;
  CUfunction replay_mark_kernel_ = nullptr;
  CUfunction user_mark_kernel_ = nullptr;
  void* view_address_ = nullptr;
};

}  // namespace gridlog::detail
