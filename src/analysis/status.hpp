// Shows the last record of each warp of a launch, from a capture file that may still be growing.
#pragma once

#include "capture/capture_file.hpp"

namespace gridlog::detail {

struct status_options {
  std::optional<u64> launch;  // otherwise each device's last
  std::size_t columns = 100;  // of a screen
  std::size_t rows = 24;
  bool shows_all = false;  // otherwise each device gets one screen
};

// Throws `error` if the file has no such launch. Damage is logged to stderr.
std::string format_status(const capture_file& file, const status_options& options);

}  // namespace gridlog::detail
