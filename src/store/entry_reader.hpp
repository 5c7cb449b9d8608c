// Reads the valid entries of a file that may be corrupted, truncated or still being written.
#pragma once

#include "base/file_descriptor.hpp"
#include "store/entry.hpp"

namespace gridlog::detail {

struct skipped_bytes {
  u64 byte_count = 0;
  u64 range_count = 0;
  u64 first_offset = 0;
  u64 end_offset = 0;  // of the last range

  void add_range(u64 range_begin, u64 range_end) {
    if (range_count == 0) first_offset = range_begin;
    range_count += range_count == 0 || range_begin != end_offset ? 1 : 0;
    byte_count += range_end - range_begin;
    end_offset = range_end;
  }
};

class entry_reader {
 public:
  // Reads the bytes in [range_begin, range_end). `file` must outlive the reader.
  entry_reader(const file_descriptor& file, u64 range_begin, u64 range_end)
      : file_(&file), offset_(range_begin), end_offset_(range_end) {}

  // The result is valid until the next call. Returns nullopt at the end of the range.
  std::optional<entry> read_next();

  // Counts the last entry as skipped. Call it if the entry's contents are invalid.
  void reject_entry() { skipped_.add_range(entry_offset_, offset_); }

  [[nodiscard]] u64 get_offset() const { return offset_; }
  [[nodiscard]] const skipped_bytes& get_skipped_bytes() const { return skipped_; }

 private:
  std::string_view peek_bytes(std::size_t min_bytes);
  std::span<const u32> align_words(std::string_view bytes);
  void skip_to_next_magic(std::size_t min_bytes);

  const file_descriptor* file_;
  u64 offset_;
  u64 end_offset_;
  u64 entry_offset_ = 0;
  std::vector<u32> window_;
  u64 window_offset_ = 0;
  std::size_t window_bytes_ = 0;
  std::vector<u32> aligned_copy_;
  u64 failed_checksum_bytes_ = 0;
  skipped_bytes skipped_;
};

}  // namespace gridlog::detail
