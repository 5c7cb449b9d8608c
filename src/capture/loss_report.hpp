// Warnings about lost records, faults and invalid formats.
#pragma once

#include <string_view>

namespace gridlog::detail {

struct capture_impl;

// Logs one line for each invalid format that has not been logged yet, for each kind of loss or
// truncation, and for a fault unless `is_fault_logged`. `file` is the name of the capture file that
// `records` were read from, if any.
void log_losses(const capture_impl& records, bool is_fault_logged, std::string_view file = {});

// Logs only the invalid formats.
void warn_invalid_formats(const capture_impl& records);

}  // namespace gridlog::detail
