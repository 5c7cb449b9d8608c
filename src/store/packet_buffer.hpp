// Buffers one ring's packets in arrival order until they are extracted. Spills to disk when the
// memory budget is exceeded.
#pragma once

#include <map>

#include "record/packet_batch.hpp"
#include "store/spill_run.hpp"

namespace gridlog::detail {

struct configuration;

// Shared by a recorder's packet buffers. Usage is measured with `get_packet_memory`.
struct memory_budget {
  u64 limit_bytes;
  std::shared_ptr<spill_file_pool> spill_pool;
  unsigned spill_thread_count;
  bool sorts_each_record = false;  // including records without a key
  u64 used_bytes = 0;
};

memory_budget make_memory_budget(const configuration& settings);

// One or more packets of one launch, whose bodies are in one chunk.
struct packet_group {
  std::span<packet> packets;
  packet_statistics statistics;
};

inline packet_group make_packet_group(packet& source) {
  return {{&source, 1}, get_packet_statistics(source)};
}

class packet_buffer {
 public:
  explicit packet_buffer(memory_budget& budget) : budget_(&budget) {}

  // For a copy of a buffer. The copy does not modify the packets that it inherited.
  void set_budget(memory_budget& budget) { budget_ = &budget; }

  // Returns false and adds the record count to `over_limit` if the memory and disk limits are both
  // reached. On success, the caller must not reuse the memory of the bodies in `chunk`.
  bool add_packets(const packet_group& group, const body_chunk& chunk);

  // Stores the dimensions of a 2-D or 3-D launch until it is extracted. Returns false if they were
  // already stored.
  bool set_dimensions(u64 launch, const launch_dimensions& dimensions) {
    return dimensions_.try_emplace(launch, dimensions).second;
  }
  [[nodiscard]] launch_dimensions get_dimensions(u64 launch) const {
    const auto iterator = dimensions_.find(launch);
    return iterator != dimensions_.end() ? iterator->second : launch_dimensions{};
  }

  // Accumulates until the next `extract_packets`.
  report& get_statistics() { return statistics_; }

  [[nodiscard]] u64 get_newest_launch() const { return newest_launch_; }

  // Packets of launches after `last_launch` remain. The result does not own its sites.
  packet_batch extract_packets(u64 last_launch);

  // Returns false only if `extract_packets` would return no records and no losses.
  [[nodiscard]] bool has_pending_output(u64 last_launch) const {
    return earliest_launch_ <= last_launch || statistics_.lost() != 0;
  }

  // Copies about `max_record_count` of the newest records of launches after `after_launch`.
  // Examines at most `max_packet_count` packets.
  [[nodiscard]] packet_batch copy_newest_packets(u64 after_launch, u64 max_packet_count,
                                                 u64 max_record_count) const;

 private:
  [[nodiscard]] bool should_spill() const;
  void spill_packets();
  packet_batch extract_resident(u64 last_launch);
  packet_batch extract_spilled(u64 last_launch);

  memory_budget* budget_;
  packet_batch batch_;
  // Packets that an extraction left, by launch, so that the next extraction need not scan them.
  std::map<u64, packet_batch> deferred_batches_;
  // Precedes `batch_`. If set, `deferred_batches_` is empty.
  std::optional<spill_run> spill_run_;
  std::map<u64, launch_dimensions> dimensions_;
  report statistics_;
  packet_statistics resident_statistics_;
  u64 earliest_launch_ = ~u64{0};  // among the buffered packets
  u64 newest_launch_ = 0;
};

}  // namespace gridlog::detail
