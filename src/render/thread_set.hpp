// Formats the set of threads that produced a line.
#pragma once

#include <map>

#include "base/containers.hpp"
#include "record/packet.hpp"

namespace gridlog::detail {

// One record, or several from one site and launch that have the same text.
struct thread_set {
  int device;
  std::span<const record_ref> records;
};

// Groups the blocks that have the same set of threads or warps.
class block_groups {
 public:
  void add_block(u64 block, const std::vector<i128>& members);

  // Appends " blocks 0-2 warps 0-3; block 3 warp 1", for example, if `noun` is "warp".
  void append_to(text_buffer& out, std::string_view noun) const;

 private:
  std::map<std::vector<i128>, std::vector<i128>> blocks_by_members_;
  std::vector<decltype(blocks_by_members_)::iterator> insertion_order_;
};

// Appends "launch 3", preceded by the device if `device` is greater than 0.
void append_launch(text_buffer& out, int device, u64 launch);

// Appends "launch 3 blocks 0-1 threads 0-31". Keys replace blocks and threads, so that the text
// does not depend on the launch dimensions.
void append_where_field(text_buffer& out, const thread_set& threads);

// Appends `numbers` in the form "0-7,9,16-30 step 2". Returns the count of distinct numbers.
std::size_t append_ranges(text_buffer& out, std::vector<i128> numbers);

inline std::vector<i128> get_set_bits(u32 mask) {
  std::vector<i128> bits;
  for (; mask != 0; mask &= mask - 1) bits.push_back(std::countr_zero(mask));
  return bits;
}

// Like `append_ranges`, preceded by a space and `noun`, as in " blocks 0-7".
std::size_t append_labeled_ranges(text_buffer& out, std::string_view noun,
                                  std::vector<i128> numbers);

}  // namespace gridlog::detail
