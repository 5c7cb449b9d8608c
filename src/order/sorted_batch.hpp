// Sorted records of one ring, in memory. Immutable, so reads are thread-safe.
#pragma once

#include <mutex>
#include <unordered_map>

#include "config/configuration.hpp"
#include "order/order.hpp"
#include "record/packet_batch.hpp"

namespace gridlog::detail {

// The record count of each site, by site id.
using site_counts = std::unordered_map<u64, u64>;

// Returns one range for each record that `rule` selects. Per-thread counts restart at each launch.
// Per-site counts start at `external_counts`: the number of earlier records for a first-N rule, or
// of later records for a last-N rule. Marks, assertions and tile elements are always selected.
large_vector<record_range> select_records(std::span<const packet> packets,
                                          std::span<const record_range> ranges,
                                          const keep_rule& rule, site_counts& external_counts);

class sorted_batch {
 public:
  // Contains only the records that the keep rule selects, possibly none. The packets in `batch`
  // must have their final launch numbers.
  sorted_batch(int device, packet_batch batch, std::shared_ptr<const configuration> settings,
               site_counts& counts);

  [[nodiscard]] u64 size() const { return record_count_; }
  [[nodiscard]] const configuration& get_settings() const { return *settings_; }
  [[nodiscard]] bool has_kind(site_kind kind) const {
    return (get_kind_mask() & get_kind_bit(kind)) != 0;
  }
  [[nodiscard]] u32 get_kind_mask() const { return sort_result_.kind_mask; }
  [[nodiscard]] bool has_bad_format() const { return sort_result_.has_bad_format; }
  [[nodiscard]] int get_device() const { return device_; }
  [[nodiscard]] std::span<const packet> get_packets() const { return batch_.packets; }
  [[nodiscard]] std::span<const record_range> get_ranges() const { return sort_result_.ranges; }

  // Sequence numbers are computed on the first call, because text output does not need them.
  [[nodiscard]] u64 get_sequence_number(const packet& source, u32 lane) const;

  // Returns the same value as `get_sequence_number`, but scans only the block of `source`.
  [[nodiscard]] u64 compute_sequence_number(const packet& source, u32 lane) const;

 private:
  void assign_sequence_numbers() const;

  int device_;
  packet_batch batch_;
  std::shared_ptr<const configuration> settings_;
  sort_result sort_result_;
  u64 record_count_;

  mutable std::once_flag numbering_once_;
  mutable large_vector<std::size_t> first_record_indices_;  // per packet, in `sequence_numbers_`
  mutable large_vector<u64> sequence_numbers_;
};

}  // namespace gridlog::detail
