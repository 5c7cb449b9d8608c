#pragma once

#include "config/configuration.hpp"

namespace gridlog::detail {

// Parses a lowercase filter, such as "block 0,4-7 thread 0-31 file gemm.cu:40-60". The level keeps
// its default value. Throws `option_error` with the cause.
record_filter parse_filter(const std::string& text);

}  // namespace gridlog::detail
