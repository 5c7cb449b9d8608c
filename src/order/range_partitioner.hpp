// External distribution sort: splits a spill run into partitions that fit in memory and are
// consecutive in the log's order.
//
// The sort keys are processed from most to least significant. A run with several values of the
// current key is partitioned by ranges of that key, which preserves arrival order within each
// partition. A partition that is still too large and has a single value proceeds to the next key. A
// segment that lies within one range is not copied, which is common because blocks and launches
// mostly arrive in order.
#pragma once

#include "config/configuration.hpp"
#include "order/order.hpp"
#include "store/spill_run.hpp"

namespace gridlog::detail {

// The consumer of the partitions, which determines where a run may be split.
enum class partition_constraint {
  text,
  records,               // each thread's records get sequence numbers
  records_without_keys,  // like `records`, but keys are ignored
  packets,               // for a capture file, which requires only per-thread order
};

class range_partitioner {
 public:
  // `settings` must outlive the partitioner.
  range_partitioner(const spill_run& source, const configuration& settings,
                    partition_constraint constraint);

  // Returns nullopt after the last partition. Throws `file_error`, or `error` if records that must
  // be in one partition do not fit in memory.
  std::optional<spill_run> get_next_partition();

 private:
  enum class sort_key { site, launch, key, block, phase, warp, warp_phase, lane, packet };
  class key_extractor;
  class partition_pass;

  struct pending_run {
    spill_run run;
    std::size_t key_index;
  };

  [[nodiscard]] bool can_split(const packet_statistics& statistics, sort_key split_key) const;
  void handle_forced_split(u64 sort_bytes);

  const configuration* settings_;
  partition_constraint constraint_;
  std::vector<sort_key> sort_keys_;
  site_ranks site_ranks_;
  std::vector<pending_run> pending_runs_;  // a stack
  bool has_logged_forced_split_ = false;
};

}  // namespace gridlog::detail
