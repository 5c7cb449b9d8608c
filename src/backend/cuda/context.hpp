// One of the program's CUDA contexts, and gridlog's memory in it. Failures throw `cuda_error`.
#pragma once

#include <chrono>
#include <memory>
#include <optional>

#include "backend/cuda/driver.hpp"
#include "base/wait_until.hpp"

namespace gridlog::detail {

// For gridlog's own copies and kernels, which take microseconds unless the GPU is fully occupied.
inline constexpr std::chrono::seconds device_poll_timeout{1};
inline constexpr poll_policy device_poll_policy{.spin_time = std::chrono::microseconds(100)};

// A reset preserves a context's handle but changes its id, so the id identifies the context.
std::optional<unsigned long long> get_current_context_id();

// Call before the runtime resets the current context, which must be alive. Returns false if the
// context survives the reset, as every non-primary context does.
bool prepare_for_reset();

class cuda_context : public std::enable_shared_from_this<cuda_context> {
 public:
  // A device address. The last copy frees the memory, unless a reset has already freed it.
  using device_memory = std::shared_ptr<void>;

  // Adopts the calling thread's current context.
  cuda_context();

  [[nodiscard]] unsigned long long get_id() const { return id_; }
  [[nodiscard]] int get_device() const { return device_; }
  [[nodiscard]] bool is_alive() const;

  // Whether a kernel's sticky error has terminated all work in this context.
  [[nodiscard]] bool has_faulted() const;

  // Makes the context current for its lifetime, during which only a synchronization can invalidate
  // a stream capture.
  class current_guard {
   public:
    explicit current_guard(const cuda_context& context);
    ~current_guard();
    current_guard(const current_guard&) = delete;
    current_guard& operator=(const current_guard&) = delete;

   private:
    relaxed_capture_guard capture_guard_;
    bool is_pushed_;
  };

  // The remaining functions require a `current_guard`. They block, but on a stream that does not
  // synchronize with the program's streams.
  device_memory allocate_zeroed(std::size_t byte_count);
  device_memory pin_host_memory(void* host_address, std::size_t byte_count);
  void copy_to_device(void* destination, const void* source, std::size_t byte_count) const;
  void copy_to_host(void* destination, const void* source, std::size_t byte_count) const;

  // For pinned host memory. The hardware can queue a copy behind a kernel that never terminates, so
  // `try_copy_to_device_async` does not wait and may skip the copy. `try_copy_to_host` is not
  // thread-safe, and returns false after `device_poll_timeout`.
  void try_copy_to_device_async(void* destination, const void* source,
                                std::size_t byte_count) const noexcept;
  bool try_copy_to_host(void* destination, const void* source, std::size_t byte_count);

 private:
  template <class Release>
  device_memory make_owner(CUdeviceptr address, Release release);
  void synchronize_stream(CUresult enqueue_status, std::string_view action) const;

  CUcontext handle_ = nullptr;
  unsigned long long id_ = 0;
  CUdevice device_ = 0;
  CUstream stream_ = nullptr;        // destroyed with the context
  bool has_copy_timed_out_ = false;  // in the last `try_copy_to_host`
};

}  // namespace gridlog::detail
