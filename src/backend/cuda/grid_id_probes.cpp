#include "backend/cuda/grid_id_probes.hpp"

#include <gridlog/error.hpp>
#include <limits>

#include "backend/cuda/launch_ledger.hpp"
#include "base/wait_until.hpp"

namespace gridlog::detail {
namespace {

constexpr u64 result_slot_count = launch_ledger::max_runs;

// A result has the grid id in its low bits, and the wraparound count of the slots above them.
constexpr int grid_id_bits = 42;

// A launch blocks once about 1,000 are queued in its stream.
constexpr u64 max_queued_probes = 512;

u64 get_wraparound_tag(u64 probe_index) {
  return (probe_index / result_slot_count + 1) << grid_id_bits;
}

}  // namespace

grid_id_probes::grid_id_probes(cuda_context& context, const helper_kernels& kernels)
    : kernels_(kernels),
      results_(result_slot_count * sizeof(u64)),
      results_pin_(context.pin_host_memory(results_.get_pointer(), results_.size())) {
  constexpr int highest_priority = std::numeric_limits<short>::min();  // the driver clamps it
  check_status(
      get_driver().cuStreamCreateWithPriority(&stream_, CU_STREAM_NON_BLOCKING, highest_priority),
      "cuStreamCreateWithPriority failed");
}

std::optional<u64> grid_id_probes::launch_probe() {
  if (probe_count_ >= max_queued_probes && !has_run(probe_count_ - max_queued_probes))
    return std::nullopt;
  try {
    kernels_.launch_probe(stream_,
                          static_cast<u64*>(results_pin_.get()) + probe_count_ % result_slot_count,
                          get_wraparound_tag(probe_count_));
  } catch (const cuda_error&) {
    return std::nullopt;  // the program's own launch will report it
  }
  return probe_count_++;
}

std::optional<u64> grid_id_probes::get_grid_id(u64 probe_index) {
  if (probe_count_ - probe_index > result_slot_count) return std::nullopt;
  if (timed_out_probe_ && !has_run(*timed_out_probe_)) return std::nullopt;
  timed_out_probe_.reset();
  if (!wait_until([&] { return has_run(probe_index); }, device_poll_timeout, device_poll_policy)) {
    timed_out_probe_ = probe_index;
    return std::nullopt;
  }
  return load_result(probe_index) - get_wraparound_tag(probe_index);
}

u64 grid_id_probes::load_result(u64 probe_index) const {
  return __atomic_load_n(results_.get_pointer<u64>() + probe_index % result_slot_count,
                         __ATOMIC_RELAXED);
}

bool grid_id_probes::has_run(u64 probe_index) const {
  return probe_count_ - probe_index > result_slot_count ||
         (load_result(probe_index) - get_wraparound_tag(probe_index)) >> grid_id_bits == 0;
}

}  // namespace gridlog::detail
