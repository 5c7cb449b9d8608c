#pragma once

#include <cstdint>
#include <string_view>

namespace gridlog {

// Statistics for the records logged since the previous dump or drain.
struct report {
  std::uint64_t records = 0;      // delivered
  std::uint64_t dropped = 0;      // lost: the ring was full
  std::uint64_t over_limit = 0;   // lost: exceeded `memory_limit` and `disk_limit`
  std::uint64_t damaged = 0;      // lost: overwritten in the ring, or in a capture file
  std::uint64_t cut_strings = 0;  // delivered, but truncated to the length limit
  bool at_least = false;          // the loss counts are lower bounds
  std::string_view fault;         // the synchronization's CUDA error, if any; never dangles
  bool incomplete = false;        // the capture file, written or read, lacks part of the run

  [[nodiscard]] std::uint64_t lost() const { return dropped + over_limit + damaged; }

  // No record is missing, and CUDA reported no error.
  [[nodiscard]] bool ok() const { return lost() == 0 && !at_least && !incomplete && fault.empty(); }
};

}  // namespace gridlog
