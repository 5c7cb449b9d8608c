// Sorts the records within each block.
#pragma once

#include "base/thread_pool.hpp"
#include "order/order.hpp"

namespace gridlog::detail {

// Sorts each block of `launch` and appends its record ranges to `ranges`: by thread if
// `requested_order` is `thread`, and otherwise by phase. `launch` is a subspan of `all_packets` and
// must be sorted by block.
void sort_within_blocks(std::span<packet> launch, std::span<const packet> all_packets,
                        log_order requested_order, unsigned thread_count,
                        large_vector<record_range>& ranges);

}  // namespace gridlog::detail
