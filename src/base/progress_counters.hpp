// Process-wide counters of completed work, for threads that monitor progress.
#pragma once

#include <atomic>
#include <gridlog/device/wire/config.hpp>

namespace gridlog::detail {

struct progress_counters {
  // Text writes and disk reads. Distinguishes slow output from stalled output.
  static inline std::atomic<u64> io_operation_count = 0;

  // Total size of the opened capture files, and the bytes read from them.
  static inline std::atomic<u64> bytes_opened = 0;
  static inline std::atomic<u64> bytes_read = 0;

  static inline std::atomic<u64> records_sorted = 0;
};

}  // namespace gridlog::detail
