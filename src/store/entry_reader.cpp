#include "store/entry_reader.hpp"

#include <algorithm>

namespace gridlog::detail {
namespace {

// Small enough to stay in a core's cache between the read and the checksum.
constexpr std::size_t default_window_bytes = std::size_t{256} << 10;

}  // namespace

// Returns at least `min_bytes` bytes starting at `offset_`, or fewer at the end of the file.
std::string_view entry_reader::peek_bytes(std::size_t min_bytes) {
  if (std::min(offset_ + min_bytes, end_offset_) > window_offset_ + window_bytes_) {
    const std::size_t byte_count =
        std::min<u64>(std::max(2 * min_bytes, default_window_bytes), end_offset_ - offset_);
    window_.resize(std::max(window_.size(), byte_count / sizeof(u32) + 1));
    window_offset_ = offset_;
    window_bytes_ = file_->read_at(offset_, window_.data(), byte_count);
    if (window_bytes_ != byte_count) end_offset_ = offset_ + window_bytes_;
  }
  return std::string_view(reinterpret_cast<const char*>(window_.data()), window_bytes_)
      .substr(offset_ - window_offset_);
}

// Corruption can insert or remove any number of bytes, so `bytes` may be misaligned.
std::span<const u32> entry_reader::align_words(std::string_view bytes) {
  const std::size_t word_count = bytes.size() / sizeof(u32);
  if (reinterpret_cast<std::uintptr_t>(bytes.data()) % sizeof(u32) == 0) {
    return {reinterpret_cast<const u32*>(bytes.data()), word_count};
  }
  aligned_copy_.resize(word_count + 1);
  std::memcpy(aligned_copy_.data(), bytes.data(), bytes.size());
  return std::span(aligned_copy_).first(word_count);
}

void entry_reader::skip_to_next_magic(std::size_t min_bytes) {
  const std::string_view remaining = peek_bytes(min_bytes);
  const std::size_t skip_count =
      std::min(remaining.find(static_cast<char>(entry_magic), min_bytes), remaining.size());
  skipped_.add_range(offset_, offset_ + skip_count);
  offset_ += skip_count;
}

std::optional<entry> entry_reader::read_next() {
  for (std::string_view remaining; !(remaining = peek_bytes(sizeof(entry_header))).empty();) {
    entry_header header{};
    remaining.copy(reinterpret_cast<char*>(&header), sizeof header);
    const u64 entry_bytes = sizeof header + u64{header.word_count} * sizeof(u32);
    if ((header.tag & 0xffffff) != entry_magic || header.word_count > max_entry_words ||
        entry_bytes > end_offset_ - offset_ ||
        (remaining = peek_bytes(entry_bytes)).size() < entry_bytes) {
      skip_to_next_magic(1);
      continue;
    }
    const std::span<const u32> words =
        align_words(remaining.substr(sizeof header, entry_bytes - sizeof header));
    if (compute_entry_checksum(header, words) == header.checksum) {
      entry_offset_ = std::exchange(offset_, offset_ + entry_bytes);
      return entry{static_cast<entry_kind>(header.tag >> 24), words};
    }
    // `word_count` may be the corrupted field, so the search resumes inside the entry. The budget
    // prevents quadratic time on a file with many false headers.
    failed_checksum_bytes_ += entry_bytes;
    const bool is_within_budget = failed_checksum_bytes_ < 16 * offset_ + (u64{64} << 20);
    skip_to_next_magic(is_within_budget ? 1 : entry_bytes);
  }
  return std::nullopt;
}

}  // namespace gridlog::detail
