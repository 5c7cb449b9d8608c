#include "store/spill_file_pool.hpp"

#include <pthread.h>
#include <unistd.h>

#include <bit>
#include <filesystem>
#include <gridlog/error.hpp>
#include <mutex>
#include <utility>

#include "base/logger.hpp"
#include "base/signal_deferring_mutex.hpp"

namespace gridlog::detail {
namespace {

// Shared by all pools, so that the fork handlers can lock it.
constinit signal_deferring_mutex<std::mutex> pool_mutex;
u64 process_fork_count = 0;

void lock_before_fork() {
  pool_mutex.lock();
  ++process_fork_count;
}

void unlock_after_fork() { pool_mutex.unlock(); }

[[maybe_unused]] const int atfork_result =
    pthread_atfork(lock_before_fork, unlock_after_fork, unlock_after_fork);

constexpr std::size_t disk_block_bytes = 4096;

std::size_t get_slot_size(std::size_t byte_count) {
  return std::bit_ceil(std::max(byte_count, spill_file_pool::min_slot_bytes));
}

u64 round_up(u64 byte_count, u64 multiple) {
  return (byte_count + multiple - 1) / multiple * multiple;
}

// The unwritten blocks of a large slot are a hole in the file.
u64 get_disk_usage(std::size_t byte_count) {
  return std::min<u64>(get_slot_size(byte_count), round_up(byte_count, disk_block_bytes));
}

}  // namespace

void spill_file_pool::spill_block::read_words(u32* destination) const {
  if (file_ == nullptr) {
    std::ranges::copy(fallback_words_, destination);
  } else if (file_->read_at(get_offset(), destination, byte_count_) != byte_count_) {
    file_->throw_error("it was truncated");
  }
}

std::shared_ptr<const spill_file_pool::spill_block> spill_file_pool::store_block(
    std::span<const u32> words, bool is_copy) {
  try {
    const std::shared_ptr<spill_block> block = allocate_slot(words.size_bytes(), is_copy);
    block->file_->write_at(block->get_offset(), words.data(), words.size_bytes());
    return block;
  } catch (const file_error& failure) {
    if (is_copy && memory_usage_ >= 3 * limits_.memory_bytes) {
      throw file_error(
          format_text("no space to sort the log: {}; set GRIDLOG_SPILL_FOLDER to a directory with "
                      "more free space",
                      failure.what()));
    }
    if (!has_logged_failure_.exchange(true)) {
      log_warning("cannot spill to {}; records stay in memory, up to its limit", failure.what());
    }
  }
  const auto block = std::make_shared<spill_block>(shared_from_this());
  block->fallback_words_.assign(words.begin(), words.end());
  block->byte_count_ = words.size_bytes();
  memory_usage_ += words.size_bytes();
  return block;
}

u64 spill_file_pool::append_slot(std::size_t slot_bytes) {
  const u64 file_index = slot_count_++ % file_count;
  const u64 offset = round_up(file_sizes_[file_index], std::min(slot_bytes, disk_block_bytes));
  file_sizes_[file_index] = offset + slot_bytes;
  return offset * file_count + file_index;
}

std::shared_ptr<spill_file_pool::spill_block> spill_file_pool::allocate_slot(std::size_t byte_count,
                                                                             bool is_copy) {
  auto block = std::make_shared<spill_block>(shared_from_this());
  const std::scoped_lock lock(pool_mutex);
  if (std::exchange(owner_pid_, getpid()) != getpid()) reset_files();
  size_class& slots = size_classes_[get_slot_size(byte_count)];
  if (slots.free_slots.empty()) {
    // Reserves capacity so that `release_block` never allocates.
    slots.free_slots.reserve(std::bit_ceil(++slots.slot_count));
    slots.free_slots.push_back(append_slot(get_slot_size(byte_count)));
  }
  if (files_.back() == nullptr) {
    for (auto& new_file : files_)
      new_file = std::make_shared<file_descriptor>(file_descriptor::create_temporary(directory_));
    std::error_code ignored_error;  // on error, `available` is the maximum value
    disk_limit_ = limits_.disk_bytes != 0
                      ? limits_.disk_bytes
                      : std::filesystem::space(directory_, ignored_error).available / 2;
  }
  const auto& file = files_[slots.free_slots.back() % file_count];
  if (!is_copy && disk_usage_ + get_disk_usage(byte_count) > disk_limit_)
    file->throw_error(format_text("GRIDLOG_DISK_LIMIT ({} bytes) was reached", disk_limit_));
  block->file_ = file;
  block->fork_count_ = process_fork_count;
  block->slot_ = slots.free_slots.back();
  block->byte_count_ = byte_count;
  slots.free_slots.pop_back();
  ++block_count_;
  disk_usage_ += get_disk_usage(byte_count);
  return block;
}

void spill_file_pool::release_block(const spill_block& block) noexcept {
  if (block.file_ == nullptr) {
    memory_usage_ -= block.byte_count_;
    return;
  }
  const std::scoped_lock lock(pool_mutex);
  disk_usage_ -= get_disk_usage(block.byte_count_);
  if (block.file_ != files_[block.slot_ % file_count]) return;
  if (block.fork_count_ == process_fork_count)
    size_classes_.find(get_slot_size(block.byte_count_))->second.free_slots.push_back(block.slot_);
  if (--block_count_ == 0) reset_files();
}

void spill_file_pool::reset_files() noexcept {
  files_ = {};
  file_sizes_ = {};
  size_classes_.clear();
  slot_count_ = block_count_ = 0;
}

}  // namespace gridlog::detail
