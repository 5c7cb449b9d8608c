// The read position and the buffered packets of one ring. Not thread-safe.
#pragma once

#include "collect/ring.hpp"
#include "collect/ring_reader.hpp"
#include "collect/stall_detector.hpp"

namespace gridlog::detail {

// Which packets an extraction returns.
enum class extraction_mode {
  // Removes the launches that are marked complete. The order of an incomplete launch would be
  // nondeterministic.
  completed,
  // Copies every valid packet, including those that follow an incomplete one.
  snapshot,
  // Removes the packets that `snapshot` copies, and closes the capture file. For process exit.
  final,
  // Request it every 500 ms. After 3 s with pending packets and no completed launch, copies about
  // 128 of the newest records that it has not returned before.
  stalled
};

inline bool removes_packets(extraction_mode mode) {
  return mode == extraction_mode::completed || mode == extraction_mode::final;
}

class ring_consumer {
 public:
  ring_consumer(std::shared_ptr<ring> source, memory_budget& budget, capture_writer* file,
                unsigned host_thread_count);

  [[nodiscard]] int get_device() const { return device_; }
  [[nodiscard]] u64 get_tail() const { return tail_; }

  // Returns null after `release_ring`.
  [[nodiscard]] const std::shared_ptr<ring>& get_ring() const { return ring_; }

  // Reads a bounded number of packets from a host ring. Returns false if there were none.
  bool poll_ring();

  // Reads up to `head`, from `ring::synchronize`. Returns false if an earlier packet is incomplete.
  bool read_until(u64 head);

  // Reads consecutive valid packets, up to the ring's capacity. If no kernel is running, this reads
  // all packets.
  void drain_available();

  // Returns whether any logging call may have returned since the ring was created.
  [[nodiscard]] bool is_used() const;

  // Returns whether the tail has advanced enough to upload since the last call that returned true.
  bool should_upload_tail();

  void update_drop_count(u64 total_dropped);

  // Reads the valid packets that follow incomplete ones, and counts the losses. All writers before
  // `result.counters->head` must have exited.
  void finish_synchronize(const ring::synchronize_result& result);

  [[nodiscard]] u64 get_newest_launch() const { return decoder_.get_buffer().get_newest_launch(); }

  // Records that all launches up to `launch` have completed and that their packets are buffered.
  void mark_launches_complete(u64 launch);

  // Marks the launches complete that precede the one whose %gridid is `grid_id`.
  void mark_launches_complete_before(u64 grid_id) {
    mark_launches_complete(decoder_.get_sequencer().get_non_graph_sequence_number(grid_id));
  }

  [[nodiscard]] bool has_incomplete_launches() const {
    return !is_device_lost_ && get_newest_launch() > completed_launch_;
  }

  // Transfers ownership of the ring. Freeing it is slow, so the caller does that outside its lock.
  std::shared_ptr<ring> release_ring() { return std::move(ring_); }

  // `budget` is charged for copies.
  packet_batch extract_packets(extraction_mode mode, memory_budget budget);
  [[nodiscard]] bool has_pending_output() const {
    return decoder_.get_buffer().has_pending_output(completed_launch_);
  }

 private:
  packet_batch copy_stalled_records();
  packet_batch extract_from_clone(memory_budget& budget, bool writes_file);
  bool must_read_now();
  bool read_chunk(u64 end_position);
  bool skip_corrupted_packet();
  void publish_tail();
  [[nodiscard]] u64 get_new_drop_count(u64 total_dropped) const {
    return total_dropped > reported_drop_count_ ? total_dropped - reported_drop_count_ : 0;
  }
  [[nodiscard]] u64 load_drop_count() const;

  int device_;
  std::shared_ptr<ring> ring_;
  packet_decoder decoder_;
  backlog_reader backlog_reader_;
  bool has_backlog_ = false;  // the last read stopped at its size limit
  stall_detector stall_detector_;
  u64 tail_ = 0;
  u64 uploaded_tail_ = 0;
  u64 completed_launch_ = 0;
  unsigned stalled_tick_count_ = 0;
  // The decoder's packet count when stalled records were last copied.
  u64 previewed_packet_count_ = 0;
  bool is_overflowing_ = false;  // the ring is nearly full under a profiler
  u64 reported_drop_count_ = 0;
  bool is_device_lost_ = false;  // `ring::synchronize` could not read the device
};

}  // namespace gridlog::detail
