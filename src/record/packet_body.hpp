// Validates and copies packet bodies, in which the host makes each string contiguous.
#pragma once

#include <span>

#include "record/packet.hpp"

namespace gridlog::detail {

// Not an optional, which GCC returns through memory, with a stall for each packet.
struct body_check_result {
  bool is_valid = false;
  u32 truncated_string_count = 0;
};

// `body` is valid if it is a possible output of `gather_strings`.
body_check_result check_body(const call_site_info& site, u32 record_count,
                             std::span<const u32> body);

// Writes a body with only the records in `lane_mask`, which is never larger than that of `source`.
// Returns its size in words.
u32 copy_body(const packet& source, u32 lane_mask, u32* destination);

// Makes each string in `body` contiguous and stores its offset in its slot. `body` is valid if it
// has the size that `site` and the slots imply.
body_check_result gather_strings(const call_site_info& site, u32 record_count, std::span<u32> body,
                                 std::vector<u32>& scratch);

}  // namespace gridlog::detail
