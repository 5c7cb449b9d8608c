// A sequence of packets on disk, encoded as capture file entries. Copies share the written
// segments.
#pragma once

#include <unordered_map>

#include "base/progress_counters.hpp"
#include "base/thread_pool.hpp"
#include "record/packet_batch.hpp"
#include "store/entry.hpp"
#include "store/spill_file_pool.hpp"

namespace gridlog::detail {

class spill_run {
 public:
  struct segment {
    std::shared_ptr<const spill_file_pool::spill_block> entries;
    packet_statistics statistics;
    std::vector<u64> launches;  // sorted
    std::size_t packet_count = 0;
  };
  using shared_segment = std::shared_ptr<const segment>;

  // The approximate number of bytes that a run buffers in memory until `finish_writing`.
  static constexpr std::size_t segment_bytes = std::size_t{256} << 10;

  explicit spill_run(std::shared_ptr<spill_file_pool> pool) : pool_(std::move(pool)) {}

  // Returns a finished run. `memory_bytes` is the sum of `get_packet_memory` over `packets`.
  static spill_run from_packets(std::span<const packet> packets, u64 memory_bytes,
                                const std::shared_ptr<spill_file_pool>& pool,
                                unsigned thread_count);

  // Returns an empty run for a partition of this one.
  [[nodiscard]] spill_run create_partition() const;

  // The site of `source` must outlive the run.
  void add(const packet& source, u32 lane_mask);

  // `other` must be finished. If this throws, no packet was added.
  void append_run(const spill_run& other);

  // `source_segment` must belong to the run that this is a partition of.
  void add(const shared_segment& source_segment);

  // Writes the open segment. The functions below access only written segments.
  void finish_writing();

  [[nodiscard]] std::span<const shared_segment> get_segments() const { return segments_; }
  [[nodiscard]] std::vector<u64> get_launches() const;  // sorted
  [[nodiscard]] u64 get_first_launch() const;           // ~u64{0} if the run is empty

  [[nodiscard]] const packet_statistics& get_statistics() const { return statistics_; }

  // May include the sites of other partitions of the same run.
  [[nodiscard]] const std::unordered_map<u64, const call_site_info*>& get_sites() const {
    return sites_;
  }

  // Each packet is valid only during its call to `visit`. This function, the load functions and
  // `split_after` throw `file_error`.
  template <class Visit>
  void read_segment(const segment& source_segment, std::vector<u32>& buffer, Visit visit) const {
    if (buffer.size() < source_segment.entries->get_word_count())
      buffer.resize(source_segment.entries->get_word_count());
    read_segment_into(source_segment, buffer.data(), visit);
  }
  [[nodiscard]] packet_batch load_all(unsigned thread_count) const {
    return load_segments(0, thread_count);
  }
  [[nodiscard]] packet_batch load_last_segment() const {
    return load_segments(segments_.size() - (segments_.empty() ? 0 : 1), 1);
  }

  // Returns the launches up to `last_launch` and the remaining launches, as two finished runs.
  [[nodiscard]] std::pair<spill_run, spill_run> split_after(u64 last_launch) const;

 private:
  void flush_segment();
  packet pop_packet(std::span<const u32>& entries) const;
  [[nodiscard]] packet_batch load_segments(std::size_t first_segment, unsigned thread_count) const;

  template <class Visit>
  void read_segment_into(const segment& source_segment, u32* destination, Visit visit) const {
    source_segment.entries->read_words(destination);
    for (std::span<const u32> remaining(destination, source_segment.entries->get_word_count());
         !remaining.empty();)
      visit(pop_packet(remaining));
    ++progress_counters::io_operation_count;
  }

  std::shared_ptr<spill_file_pool> pool_;
  bool is_copy_ = false;
  std::unordered_map<u64, const call_site_info*> sites_;
  const call_site_info* last_site_ = nullptr;
  std::vector<shared_segment> segments_;
  packet_statistics statistics_;
  segment open_segment_;
  std::vector<u32> open_entries_;
};

}  // namespace gridlog::detail
