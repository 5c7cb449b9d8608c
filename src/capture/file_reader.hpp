// Processes a capture file's entries as the recorder processed its rings, so that the output is
// identical.
#pragma once

#include <functional>
#include <set>

#include "capture/capture_impl.hpp"
#include "store/entry_reader.hpp"
#include "store/packet_buffer.hpp"

namespace gridlog::detail {

// Options for reading a file's records.
struct read_options {
  // Modifies the settings that each run was recorded with. A filter that it sets is applied.
  std::function<void(configuration&)> adjust_settings = [](configuration& /*settings*/) {};
  bool retains_segments = false;  // segments count against the memory limit after they are visited
  // Lets several readers share one `disk_limit`.
  std::shared_ptr<spill_file_pool> shared_spill_pool = {};
};

// Corruption and truncation of a file. Excludes the losses of the recorded run.
struct file_errors {
  skipped_bytes skipped;
  u64 missing_records = 0;  // known to have been written
  u64 surplus_records = 0;
  bool has_end = false;  // every recorder in the file has an end entry

  [[nodiscard]] bool has_errors() const {
    return !has_end || skipped.byte_count != 0 || missing_records + surplus_records != 0;
  }
};

// Each segment has a fixed cost, so consecutive flushes of a ring are merged into one segment
// wherever that gives the same order and text.
class file_reader {
 public:
  // Reads the first `size` bytes of `file`, whose header has been validated. `file` must outlive
  // the reader.
  file_reader(const file_descriptor& file, u64 size, read_options reader_options);
  file_reader(const file_reader&) = delete;
  file_reader& operator=(const file_reader&) = delete;

  // Returns the next segments, and the losses recorded since the previous call. Returns nullopt
  // after the end of the file.
  std::optional<capture_impl> read_next();

  // An alternative to `read_next`: returns the sites of all records that pass the filter.
  std::set<const call_site_info*> scan_sites();

  // Complete once `read_next` has returned nullopt.
  [[nodiscard]] const file_errors& get_errors() const { return errors_; }

  // Keeps every site of the file alive.
  [[nodiscard]] std::shared_ptr<const void> get_site_owner() const { return sites_.get_owner(); }

 private:
  struct ring_state {
    int device;
    packet_buffer buffer;
    std::set<u64> launches;  // includes fully filtered launches, which are still numbered
    std::optional<u64> latest_launch;
    u64 added_bytes = 0;  // since the ring's last segment
  };

  // Flushes that have been read, but not yet extracted as a segment.
  struct pending_flushes {
    u32 ring;
    u64 last_launch;
    bool closes_ring;
  };

  // These return false for an invalid entry.
  bool apply_entry(entry next);
  template <class Fields>
  bool apply_as(entry& next);
  bool apply_fields(const run_fields& fields, const entry& tail);
  bool apply_fields(const site_fields& fields, const entry& tail);
  bool apply_fields(const dimensions_fields& fields, const entry& tail);
  bool apply_fields(const packet_fields& fields, const entry& tail);
  bool apply_fields(const flush_fields& fields, const entry& tail);
  bool apply_fields(const end_fields& fields, const entry& tail);

  void close_recorder();
  [[nodiscard]] bool should_merge_all_flushes() const;
  void apply_settings(configuration settings);
  ring_state& prepare_ring(u32 id, int device, u64 launch);
  const call_site_info* find_site(u64 id);
  void add_pending_flush(u32 ring_id, u64 last_launch);
  void extract_pending_flushes();
  void extract_segment(ring_state& ring, u64 last_launch);
  void extract_all_segments();

  const file_descriptor& file_;
  u64 size_;
  read_options options_;
  entry_reader entries_;
  u64 reported_offset_ = 0;  // already added to `progress_counters::bytes_read`
  file_errors errors_{.has_end = true};
  bool has_run_entry_ = false;
  bool is_at_end_ = false;  // the last entry was an `end`
  bool is_finished_ = false;
  u64 record_count_ = 0;               // read since the last end entry
  u64 unknown_site_record_count_ = 0;  // skipped since the last end entry

  std::shared_ptr<const configuration> settings_;
  bool has_final_launch_numbers_ = false;
  std::map<int, launch_counters> progress_;
  site_table sites_;
  bool has_all_sites_ = false;
  memory_budget budget_{};
  body_arena arena_;
  std::map<u32, ring_state> rings_;
  std::optional<pending_flushes> pending_;
  capture_impl output_;
  std::optional<std::set<const call_site_info*>> scanned_sites_;  // only in `scan_sites`
};

}  // namespace gridlog::detail
