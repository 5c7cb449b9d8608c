// Detects SIGINT in an interpreter whose own handler only sets a flag, which the main thread never
// reads while it is blocked in CUDA.
#pragma once

#include <atomic>
#include <functional>
#include <thread>

namespace gridlog::detail {

// At most one instance may exist at a time. The interpreter's handler still receives every signal.
class interrupt_monitor {
 public:
  // `callback` runs on this object's thread after a SIGINT. It must not throw or destroy this
  // object.
  explicit interrupt_monitor(std::function<void()> callback);
  ~interrupt_monitor();
  interrupt_monitor(const interrupt_monitor&) = delete;
  interrupt_monitor& operator=(const interrupt_monitor&) = delete;

 private:
  std::atomic<bool> is_stopping_ = false;
  std::thread thread_;
};

}  // namespace gridlog::detail
