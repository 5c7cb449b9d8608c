// Provides the ring buffer for kernels that run on CPU threads.
#pragma once

#include <gridlog/device/wire/ring_view.hpp>
#include <mutex>

namespace gridlog::detail {

// `lock` serializes launches with each other and with synchronizations.
struct cpu_launch_guard {
  ring_view ring;
  std::unique_lock<std::mutex> lock;
  u64 launch_id;
};

cpu_launch_guard acquire_cpu_launch();

}  // namespace gridlog::detail
