#include "backend/cuda/cuda_ring.hpp"

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <gridlog/error.hpp>

#include "backend/cuda/wait_tracker.hpp"
#include "base/formatting.hpp"

namespace gridlog::detail {

bool is_under_profiler() {
  static const bool is_profiled = std::getenv("NV_COMPUTE_PROFILER_PERFWORKS_DIR") != nullptr;
  return is_profiled;
}

cuda_ring::cuda_ring(std::shared_ptr<cuda_context> context, const configuration& settings)
    : ring(context->get_device(), settings, settings.parsed_filter.summary),
      context_(std::move(context)),
      words_(get_mode() == ring_mode::bounded
                 ? context_->allocate_zeroed(get_buffer_bytes())
                 : context_->pin_host_memory(get_host_pages(), get_buffer_bytes())),
      control_block_(context_->pin_host_memory(&get_control_block(), sizeof(host_control_block))),
      counters_(context_->allocate_zeroed(sizeof(ring_state))),
      counters_copy_pin_(
          context_->pin_host_memory(counters_copy_.get_pointer(), counters_copy_.size())) {
  if (std::bit_cast<u32>(settings.parsed_filter.summary) == 0) return;
  context_->copy_to_device(&static_cast<ring_state*>(counters_.get())->filter,
                           &settings.parsed_filter.table, sizeof(filter_table));
}

ring::ring_addresses cuda_ring::get_writer_addresses() {
  return {static_cast<u32*>(words_.get()) + leading_padding_words,
          static_cast<ring_state*>(counters_.get()),
          static_cast<host_control_block*>(control_block_.get())};
}

void cuda_ring::wait_for_kernels() {
  if (!context_->is_alive()) return;
  const cuda_context::current_guard guard(*context_);
  wait_tracker::get_instance().synchronize_context(context_->get_id());
}

ring::synchronize_result cuda_ring::synchronize(u64 tail) {
  if (!context_->is_alive()) return {};
  const cuda_context::current_guard guard(*context_);
  const CUresult status = wait_tracker::get_instance().synchronize_context(context_->get_id());
  synchronize_result state;
  if (status != CUDA_SUCCESS)
    state.fault = format_text("device {}: {}", get_device(), format_cuda_status(status));
  if (status == CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED) {
    state.is_still_running = true;
    return state;
  }
  try {
    context_->copy_to_host(counters_copy_.get_pointer(), counters_.get(), sizeof(ring_counters));
    const counter_values counters =
        get_counter_values(*counters_copy_.get_pointer<ring_counters>());
    if (get_mode() == ring_mode::bounded) download_packets(tail, counters.head);
    state.counters = counters;
  } catch (const cuda_error& failure) {
    if (state.fault.empty()) state.fault = failure.what();
  }
  return state;
}

std::optional<ring::counter_values> cuda_ring::peek_counters(u64 tail) {
  const cuda_context::current_guard guard(*context_);
  ring_counters* const host_counters = counters_copy_.get_pointer<ring_counters>() + 1;
  if (!context_->try_copy_to_host(host_counters, counters_.get(), sizeof *host_counters))
    return std::nullopt;
  const counter_values counters = get_counter_values(*host_counters);
  try {
    if (get_mode() == ring_mode::bounded) download_packets(tail, counters.head);
  } catch (const cuda_error&) {
    return std::nullopt;  // the next synchronization reports the fault
  }
  return counters;
}

// Copies the packets that start in [begin, end) to the same offsets of the host buffer.
void cuda_ring::download_packets(u64 begin, u64 end) {
  end = std::min(end, begin + get_capacity());
  while (begin < end) {
    const u64 offset = begin % get_capacity();
    const u64 word_count = std::min(end - begin, get_capacity() + u64{max_packet_words} - offset);
    context_->copy_to_host(get_host_words() + offset, get_writer_addresses().words + offset,
                           word_count * sizeof(u32));
    begin += get_capacity() - offset;
  }
}

// The device's copy of the tail is only a hint, so this may fail, arrive late, or overwrite a newer
// tail.
void cuda_ring::upload_tail() {
  if (!context_->is_alive()) return;
  const cuda_context::current_guard guard(*context_);
  context_->try_copy_to_device_async(&get_writer_addresses().counters->cached_tail,
                                     &get_control_block().tail, sizeof(u64));
}

}  // namespace gridlog::detail
