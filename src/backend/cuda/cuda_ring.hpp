#pragma once

#include "backend/cuda/context.hpp"
#include "backend/cuda/launching_threads.hpp"
#include "collect/ring.hpp"
#include "config/configuration.hpp"

namespace gridlog::detail {

// Whether ncu started this process.
bool is_under_profiler();

class cuda_ring final : public ring {
 public:
  // Requires a `cuda_context::current_guard` for `context`. Throws `cuda_error`.
  cuda_ring(std::shared_ptr<cuda_context> context, const configuration& settings);

  synchronize_result synchronize(u64 tail) override;
  void wait_for_kernels() override;
  [[nodiscard]] bool may_have_raced() const override {
    return launching_threads::has_other_threads();
  }
  std::optional<counter_values> peek_counters(u64 tail) override;
  [[nodiscard]] bool is_profiler_replay_possible() const override { return is_under_profiler(); }
  void upload_tail() override;

 private:
  ring_addresses get_writer_addresses() override;
  void download_packets(u64 begin, u64 end);

  std::shared_ptr<cuda_context> context_;
  cuda_context::device_memory words_;
  cuda_context::device_memory control_block_;
  cuda_context::device_memory counters_;
  memory_mapping counters_copy_{2 * sizeof(ring_counters)};  // blocking reads use [0], others [1]
  cuda_context::device_memory counters_copy_pin_;            // a copy to unpinned memory is slower
};

}  // namespace gridlog::detail
