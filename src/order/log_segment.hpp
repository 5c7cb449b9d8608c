// The records of one flush of one ring. If they are in memory, they are sorted on construction. If
// they are spilled, they are sorted partition by partition on each read. Reads are thread-safe.
#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "order/range_partitioner.hpp"
#include "order/sorted_batch.hpp"
#include "record/packet.hpp"

namespace gridlog::detail {

struct launch_numbers {
  std::vector<u64> launches;  // sorted values of `packet::launch`
  bool are_final = false;     // `launches` contains the final launch numbers
  u64 first_number = 0;       // of `launches[0]`, unless `are_final`

  [[nodiscard]] u64 get_number(std::size_t index) const {
    return are_final ? launches[index] : first_number + index;
  }

  void renumber_packets(std::span<packet> packets) const {
    std::size_t index = 0;
    for (packet& source : packets) {
      if (launches[index] != source.launch) {
        index = static_cast<std::size_t>(std::ranges::lower_bound(launches, source.launch) -
                                         launches.begin());
      }
      source.launch = get_number(index);
    }
  }
};

// The counters that carry over to a device's next log segment.
struct launch_counters {
  u64 next_launch = 0;
  site_counts site_record_counts;
};

using shared_sorted_batch = std::shared_ptr<const sorted_batch>;

class log_segment {
 public:
  // Returns the records in order. `source` must outlive the reader.
  class reader {
   public:
    reader(const log_segment& source, partition_constraint constraint);

    // Returns a nonempty partition, or null after the last. Propagates the exceptions of
    // `range_partitioner::get_next_partition`.
    shared_sorted_batch read_next();

   private:
    friend class log_segment;
    const log_segment* source_;
    std::optional<range_partitioner> partitioner_;
    site_counts counts_;
    bool is_done_ = false;
  };

  // `numbers` must list every launch in `batch`, and may list others.
  log_segment(int device, packet_batch batch, std::shared_ptr<const configuration> settings,
              launch_counters& counters, launch_numbers numbers);

  // Returns the number of records that the keep rule selects, which may be 0.
  [[nodiscard]] u64 size() const { return record_count_; }
  [[nodiscard]] int get_device() const { return device_; }
  [[nodiscard]] const configuration& get_settings() const { return *settings_; }
  [[nodiscard]] u64 get_first_launch() const { return first_launch_; }
  [[nodiscard]] u64 get_last_launch() const { return last_launch_; }
  [[nodiscard]] bool has_only_marks() const {
    return kind_mask_ == get_kind_bit(site_kind::user_mark);
  }
  [[nodiscard]] bool may_have_bad_format() const {
    return spill_run_ || sorted_batch_->has_bad_format();
  }

  // Sorted by launch number.
  [[nodiscard]] const dimension_list& get_dimensions() const { return dimensions_; }

  // Returns the sites of all packets, and possibly others, in unspecified order.
  [[nodiscard]] std::vector<const call_site_info*> get_sites() const;

  template <class Visit>
  void for_each_partition(partition_constraint constraint, Visit visit) const {
    for (reader partition_reader(*this, constraint);
         const shared_sorted_batch partition = partition_reader.read_next();)
      visit(partition);
  }

  // Loads a spilled segment into memory, where it remains for the lifetime of this object.
  [[nodiscard]] const sorted_batch& load_sorted_batch() const;

 private:
  shared_sorted_batch sort_batch(packet_batch batch, site_counts& counts) const;

  int device_;
  std::shared_ptr<const configuration> settings_;
  std::shared_ptr<const void> site_owner_;
  launch_numbers launch_numbers_;
  dimension_list dimensions_;
  u64 first_launch_;
  u64 last_launch_;
  u64 record_count_ = 0;
  u32 kind_mask_ = 0;
  std::shared_ptr<const spill_run> spill_run_;
  site_counts initial_counts_;  // set only if spilled
  mutable std::once_flag load_once_;
  mutable shared_sorted_batch sorted_batch_;
};

// Returns a batch with only the packets and lanes that the keep rule of `source` selects. Its
// sequence numbers count only those records.
shared_sorted_batch compact_kept_records(shared_sorted_batch source);

}  // namespace gridlog::detail
