// The memory of one ring buffer, and synchronization with the kernels that write to it.
#pragma once

#include <gridlog/device/wire/packet.hpp>
#include <gridlog/device/wire/ring_view.hpp>
#include <gridlog/options.hpp>
#include <optional>
#include <string>

#include "base/memory.hpp"

namespace gridlog::detail {

inline constexpr int cpu_device = -1;

class ring {
 public:
  struct counter_values {
    u64 head;  // end of the last reservation
    u64 dropped;
  };

  struct synchronize_result {
    std::optional<counter_values> counters;  // nullopt if the device is no longer readable
    std::string fault;
    bool is_still_running = false;  // the device rejected the synchronization
  };

  ring(int device, const options& settings, const filter_summary& filter = {})
      : device_(device),
        capacity_(static_cast<u32>(settings.ring_size / sizeof(u32))),
        mode_(settings.placement == ring_placement::device ? ring_mode::bounded
              : settings.when_full == full_policy::drop    ? ring_mode::drop
                                                           : ring_mode::wait),
        filter_(filter),
        host_words_(get_buffer_bytes()) {}
  virtual ~ring() = default;
  ring(const ring&) = delete;
  ring& operator=(const ring&) = delete;

  // Blocks until the kernels launched so far have completed. `get_host_words` then contains
  // everything that they wrote at or after `tail`.
  virtual synchronize_result synchronize(u64 tail) = 0;

  // Only waits; any error is reported by the next `synchronize`. May be a no-op.
  virtual void wait_for_kernels() {}

  // Returns whether a launch by another thread may have overlapped this thread's `synchronize`.
  [[nodiscard]] virtual bool may_have_raced() const { return true; }

  // Like `synchronize`, but does not wait for kernels. Returns nullopt if the read times out.
  virtual std::optional<counter_values> peek_counters(u64 /*tail*/) { return std::nullopt; }

  // Returns whether a profiler may run a kernel several times and restore the ring between passes.
  [[nodiscard]] virtual bool is_profiler_replay_possible() const { return false; }

  // Copies the tail to the device, so that writers need not read the host control block. Does not
  // block.
  virtual void upload_tail() {}

  void fill_device_view(ring_view& view, u32 generation) {
    const ring_addresses pointers = get_writer_addresses();
    view.generation = generation;
    view.words = pointers.words;
    view.counters = pointers.counters;
    view.control_block = pointers.control_block;
    view.capacity = capacity_;
    view.offset_mask = capacity_ - packet_alignment;
    view.mode = mode_;
    view.filter = __builtin_bit_cast(u32, filter_);
  }

  [[nodiscard]] int get_device() const { return device_; }
  [[nodiscard]] u32 get_capacity() const { return capacity_; }
  [[nodiscard]] ring_mode get_mode() const { return mode_; }

  // Returns the ring or, for a ring in device memory, its host copy.
  [[nodiscard]] u32* get_host_words() const {
    return host_words_.get_pointer<u32>() + leading_padding_words;
  }
  [[nodiscard]] host_control_block& get_control_block() const {
    return *control_block_.get_pointer<host_control_block>();
  }

 protected:
  // Precedes the ring's first word, so that a packet's columns are aligned to a 32-byte sector.
  static constexpr u32 leading_padding_words = header_words % packet_alignment;

  [[nodiscard]] void* get_host_pages() const { return host_words_.get_pointer(); }

  struct ring_addresses {
    u32* words;
    ring_state* counters;
    host_control_block* control_block;
  };
  virtual ring_addresses get_writer_addresses() = 0;

  [[nodiscard]] counter_values get_counter_values(const ring_counters& counters) const {
    return {mode_ == ring_mode::drop ? counters.allocated_head : counters.reserved_head,
            counters.dropped};
  }

  [[nodiscard]] std::size_t get_buffer_bytes() const {
    return (leading_padding_words + std::size_t{capacity_} + max_packet_words) * sizeof(u32);
  }

 private:
  int device_;
  u32 capacity_;
  ring_mode mode_;
  filter_summary filter_;
  // Mapped by gridlog, not allocated by CUDA, so that the pages remain valid after a device reset.
  memory_mapping host_words_;
  memory_mapping control_block_{sizeof(host_control_block), fork_behavior::shared};
};

}  // namespace gridlog::detail
