// A ring that a test fills directly, and the host side that reads it.
#pragma once

#include <gridlog/capture.hpp>

#include "capture/capture_impl.hpp"
#include "collect/collector.hpp"
#include "config/settings.hpp"

class test_ring final : public gridlog::detail::ring {
 public:
  explicit test_ring(int device = 0) : ring(device, {.ring_size = 512 << 10}) {}

  synchronize_result synchronize(gridlog::detail::u64 /*tail*/) override {
    if (has_faulted) return {{}, "a fault"};
    return {get_counter_values(counters), {}};
  }

  gridlog::detail::ring_state counters{};
  bool has_faulted = false;

 private:
  ring_addresses get_writer_addresses() override {
    return {get_host_words(), &counters, &get_control_block()};
  }
};

inline gridlog::capture sort_batches(std::vector<gridlog::detail::device_batch>&& batches) {
  gridlog::detail::capture_impl state;
  gridlog::detail::launch_counters progress;
  const auto settings =
      std::make_shared<gridlog::detail::configuration>(gridlog::detail::resolve_settings({}));
  for (auto& [device, batch] : batches)
    state.add_batch(device, std::move(batch), settings, progress);
  return gridlog::capture(std::move(state));
}

inline gridlog::capture drain(gridlog::detail::collector& rings) {
  rings.synchronize_and_drain();
  return sort_batches(rings.extract_batches(gridlog::detail::extraction_mode::completed));
}
