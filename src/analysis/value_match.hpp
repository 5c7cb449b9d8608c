// Whether the arguments of two records agree.
#pragma once

#include <gridlog/compare.hpp>

#include "record/packet.hpp"

namespace gridlog::detail {

// Accumulated over comparisons.
struct match_statistics {
  u64 max_ulps = 0;   // between numbers that do not agree
  u64 tolerated = 0;  // numbers that agree only by a tolerance
};

// The sites have the same number of arguments, of any types.
bool match_arguments(const record_ref& first, const record_ref& second,
                     const compare_options& options, match_statistics& statistics);

// A line for each of the first few values that do not agree.
void append_mismatches(text_buffer& out, const record_ref& first, const record_ref& second,
                       const compare_options& options);

}  // namespace gridlog::detail
