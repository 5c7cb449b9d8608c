#include "backend/cpu/cpu_backend.hpp"

#include <gridlog/device/writer/phase.hpp>

#include "session/process.hpp"

namespace gridlog::detail {
namespace {

constinit std::mutex cpu_launch_mutex;

class cpu_ring final : public ring {
 public:
  explicit cpu_ring(const configuration& settings)
      : ring(cpu_device, settings, settings.parsed_filter.summary) {
    counters_.filter = settings.parsed_filter.table;
  }

  synchronize_result synchronize(u64 /*tail*/) override {
    const std::scoped_lock launch_lock(cpu_launch_mutex);
    return {get_counter_values(counters_), {}};
  }

 private:
  ring_addresses get_writer_addresses() override {
    return {get_host_words(), &counters_, &get_control_block()};
  }

  ring_state counters_{};
};

// The ring is created at a session's first CPU launch, because most sessions have none.
class cpu_backend final : public backend {
 public:
  explicit cpu_backend(process& current_process) {
    view_.phases = phases_.get_pointer<u32>();
    view_.phase_mask = phase_slots - 1;
    view_.no_recorder_flag = current_process.allocate_unrecorded_flag();
    current_process.add_backend(*this);
  }

  void attach(session& /*active_session*/) override {}
  void detach() noexcept override { view_.generation = 0; }

  ring_view get_ring_view(session* active_session) {
    if (active_session != nullptr && view_.generation == 0) {
      auto new_ring = std::make_shared<cpu_ring>(active_session->get_settings());
      active_session->get_collector().add_ring(new_ring);
      new_ring->fill_device_view(view_, active_session->get_generation());
    }
    return view_;
  }

 private:
  memory_mapping phases_{2 * sizeof(u32) * phase_slots};
  ring_view view_;
};

}  // namespace

cpu_launch_guard acquire_cpu_launch() {
  process& current_process = process::get_instance();
  current_process.throw_if_forked_child();
  std::unique_lock launch_lock(cpu_launch_mutex);
  const std::scoped_lock lock(current_process.get_mutex());
  if (current_process.get_active_session() != nullptr) current_process.reregister_exit_handler();
  static auto* const instance = new cpu_backend(current_process);
  static u64 launch_count = 0;  // ids start at 1, as on a GPU
  return {instance->get_ring_view(current_process.get_active_session().get()),
          std::move(launch_lock), ++launch_count};
}

}  // namespace gridlog::detail
