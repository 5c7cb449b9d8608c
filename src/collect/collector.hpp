// Drains the rings on a background thread that makes no CUDA calls. Thread-safe.
#pragma once

#include <atomic>
#include <condition_variable>
#include <list>
#include <mutex>
#include <thread>

#include "base/signal_deferring_mutex.hpp"
#include "collect/ring_consumer.hpp"
#include "store/capture_writer.hpp"

namespace gridlog::detail {

struct device_batch {
  int device;
  packet_batch batch;
};

class collector {
 public:
  // `file` may be null.
  explicit collector(const configuration& settings, std::unique_ptr<capture_writer> file = nullptr);
  ~collector();
  collector(const collector&) = delete;
  collector& operator=(const collector&) = delete;

  void add_ring(std::shared_ptr<ring> source);

  // Blocks until the kernels launched so far have completed and their packets are buffered. Returns
  // false if a device rejected the synchronization.
  bool synchronize_and_drain();

  // Synchronizes and drains only `source`.
  void synchronize_and_drain(const ring& source);

  // Buffers the packets of completed launches, without waiting for running ones. `is_device_idle`
  // means that no launch is running. Returns true if packets are buffered whose launches are not
  // marked complete.
  bool drain_completed(const ring& source, bool is_device_idle);

  // Allows `extract_batches` to return the launches before the one whose %gridid is `grid_id`, or
  // all launches that have logged if it is nullopt.
  void mark_launches_complete(const ring& source, std::optional<u64> grid_id);

  // Buffers the valid packets that are available in each ring.
  void drain_available();

  // Calls `drain_available` on each ring and marks all launches complete. A running launch may then
  // be split between two flushes.
  void drain_and_mark_complete();

  // Returns whether `extract_batches` may return records or losses.
  bool has_pending_output();

  // Returns whether writers have set `member` in any ring, including retired rings.
  using flag_member = u64 host_control_block::*;
  bool is_flag_set(flag_member member);
  void set_flag(flag_member member);
  void clear_flag(flag_member member);

  // Synchronizes, drains and releases `source`. Its packets remain buffered.
  void retire_ring(const ring& source);

  // Calls `visit` with the capture writer, if there is one.
  template <class Visit>
  void visit_capture_writer(Visit visit) {
    if (file_ == nullptr) return;
    const auto lock = lock_consumers();
    visit(*file_);
  }

  // Returns the batches sorted by device, then in the order in which the rings were added.
  std::vector<device_batch> extract_batches(extraction_mode mode);

 private:
  using consumers_lock = std::unique_lock<signal_deferring_mutex<std::mutex>>;

  consumers_lock lock_consumers();
  ring_consumer* find_consumer(const ring& source);
  void read_past_writers(ring_consumer& consumer, u64 head, consumers_lock& lock);
  std::vector<ring_consumer*> get_open_consumers();
  bool synchronize_and_drain(ring_consumer& consumer);
  bool synchronize_and_read(ring_consumer& consumer);
  void run_poll_loop();

  // Flags from retired rings and from `set_flag`. Guarded by `consumers_mutex_`.
  host_control_block host_flags_{};

  // Serializes synchronizations. Reading packets never requires it, because a hung kernel can block
  // its owner indefinitely.
  std::mutex synchronize_mutex_;

  signal_deferring_mutex<std::mutex> consumers_mutex_;
  std::condition_variable_any wake_condition_;
  memory_budget budget_;
  std::atomic<int> lock_waiter_count_ = 0;  // makes a busy poll loop release the mutex
  unsigned host_thread_count_;
  const std::unique_ptr<capture_writer> file_;
  std::list<ring_consumer> consumers_;           // an open consumer is never erased
  std::vector<device_batch> extracted_batches_;  // by a call that threw on another ring
  std::optional<u64> stalled_tail_;              // tail at which a wait for a writer timed out
  bool is_stopping_ = false;
  std::thread thread_;
};

}  // namespace gridlog::detail
