// The path of a capture file, which may contain {rank}, {pid} and {host}.
#pragma once

#include <gridlog/device/wire/config.hpp>
#include <string>

namespace gridlog::detail {

// Returns the rank that the job launcher set in the environment, or 0.
u32 get_process_rank();

// Expands the fields and a leading "~/". Throws `option_error` with the cause.
std::string expand_path(const std::string& pattern);

}  // namespace gridlog::detail
