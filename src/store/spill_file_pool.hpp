// A slot allocator over temporary files, for data that exceeds the memory limit. Thread-safe.
// A forked child may read the blocks that it inherits, so neither process overwrites them.
#pragma once

#include <array>
#include <atomic>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "base/file_descriptor.hpp"

namespace gridlog::detail {

class spill_file_pool : public std::enable_shared_from_this<spill_file_pool> {
 public:
  // Slot sizes are the powers of two in this range.
  static constexpr std::size_t min_slot_bytes = 64;
  static constexpr std::size_t max_slot_bytes = std::size_t{1} << 20;

  // Slots are assigned to files round-robin, because file systems serialize the writes to one file.
  static constexpr unsigned file_count = 8;

  struct limits {
    u64 disk_bytes;    // 0 means half of the free space when the files are created
    u64 memory_bytes;  // for blocks that cannot be written to disk
  };

  // Words stored in a file slot, or in memory if they could not be written.
  class spill_block {
   public:
    explicit spill_block(std::shared_ptr<spill_file_pool> pool) : pool_(std::move(pool)) {}
    ~spill_block() { pool_->release_block(*this); }
    spill_block(const spill_block&) = delete;
    spill_block& operator=(const spill_block&) = delete;

    [[nodiscard]] u32 get_word_count() const { return static_cast<u32>(byte_count_ / sizeof(u32)); }

    // Throws `file_error`.
    void read_words(u32* destination) const;

   private:
    friend class spill_file_pool;
    [[nodiscard]] u64 get_offset() const { return slot_ / file_count; }

    std::shared_ptr<spill_file_pool> pool_;
    std::shared_ptr<const file_descriptor> file_;
    u64 slot_ = 0;        // offset * file_count + file index
    u64 fork_count_ = 0;  // at the time of the write
    std::size_t byte_count_ = 0;
    std::vector<u32> fallback_words_;
  };

  // Creates the files on first use.
  spill_file_pool(std::string directory, limits pool_limits)
      : directory_(std::move(directory)), limits_(pool_limits) {}

  // `words` is at most `max_slot_bytes` long. Set `is_copy` for the copies made during sorting.
  // Those may exceed the disk limit, and throw `file_error` if they fit neither on disk nor in
  // memory.
  std::shared_ptr<const spill_block> store_block(std::span<const u32> words, bool is_copy);

  // If true, the caller should store no new records.
  [[nodiscard]] bool is_full() const { return memory_usage_ >= limits_.memory_bytes; }

 private:
  struct size_class {
    u64 slot_count = 0;
    std::vector<u64> free_slots;
  };

  u64 append_slot(std::size_t slot_bytes);
  std::shared_ptr<spill_block> allocate_slot(std::size_t byte_count, bool is_copy);
  void reset_files() noexcept;
  void release_block(const spill_block& block) noexcept;

  std::string directory_;
  limits limits_;
  std::atomic<u64> memory_usage_ = 0;

  std::array<std::shared_ptr<const file_descriptor>, file_count>
      files_;            // closed when all are empty
  pid_t owner_pid_ = 0;  // the process that created `files_`
  u64 block_count_ = 0;  // in `files_`
  u64 disk_limit_ = 0;
  u64 disk_usage_ = 0;
  u64 slot_count_ = 0;
  std::array<u64, file_count> file_sizes_{};
  std::map<std::size_t, size_class> size_classes_;  // by slot size
  std::atomic<bool> has_logged_failure_ = false;
};

}  // namespace gridlog::detail
