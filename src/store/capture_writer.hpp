// Writes a capture file. Not thread-safe.
#pragma once

#include <gridlog/report.hpp>
#include <unordered_set>

#include "base/file_descriptor.hpp"
#include "config/configuration.hpp"
#include "store/entry.hpp"

namespace gridlog::detail {

class capture_writer {
 public:
  enum class role {
    // Overwrites the file. Throws `file_error` if a write fails.
    saving,
    // Appends to a file that this process recorded. Logs an error if a write fails.
    recording
  };

  // Throws `file_error` on an I/O error, or if `path` is not a capture file or has another writer.
  capture_writer(const std::string& path, role writer_role);

  ~capture_writer() { close(); }

  // Must be called before the first `add_packet`.
  void begin_run(const configuration& settings);

  u32 add_ring() { return ring_count_++; }
  void add_dimensions(u64 launch, const launch_dimensions& dimensions, packet_route route);
  void add_packet(const packet& source, packet_route route);

  // Writes no entry if `statistics` has no records and is `ok()`.
  void add_flush(u32 ring_index, u64 last_launch, const report& statistics);

  // Appends an end entry, which makes the file complete. Later flush entries, such as those from
  // exit handlers, are each followed by another end entry.
  void write_end();

  // Writes all buffered entries to the file descriptor.
  void flush();

  // Releases the file lock. Subsequent writes are ignored.
  void close() noexcept;

  [[nodiscard]] bool has_failed() const { return has_failed_; }

 private:
  void start_file();

  std::optional<file_descriptor> file_;
  role role_;
  u64 file_size_ = 0;
  std::vector<u32> entry_buffer_;
  std::vector<u32> duplicate_site_entries_;  // redundant copies, for `write_end`
  std::unordered_set<u64> written_site_ids_;
  std::optional<u64> last_site_id_;
  u64 record_count_ = 0;  // since the last end entry
  u32 ring_count_ = 0;
  bool has_begun_ = false;
  bool has_ended_ = false;
  bool has_failed_ = false;
};

}  // namespace gridlog::detail
