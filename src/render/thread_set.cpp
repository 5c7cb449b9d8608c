#include "render/thread_set.hpp"

#include <algorithm>

#include "base/containers.hpp"
#include "order/order.hpp"

namespace gridlog::detail {
namespace {

void append_keys(text_buffer& out, std::span<const record_ref> records) {
  std::vector<i128> keys;
  for (const record_ref& record : records)
    keys.push_back(to_int128(get_record_key(*record.source, record.lane)));
  if (append_labeled_ranges(out, "key", std::move(keys)) != records.size()) {
    append_format(out, ", {} times", records.size());
  }
}

void append_threads(text_buffer& out, std::span<const record_ref> records) {
  block_groups groups;
  std::vector<i128> threads;
  for_each_group(
      records, [](const record_ref& record) { return record.source->get_block_index(); },
      [&](std::span<const record_ref> block) {
        threads.clear();
        for (const record_ref& record : block)
          threads.push_back(get_thread_index(*record.source, record.lane));
        groups.add_block(block[0].source->get_block_index(), threads);
      });
  groups.append_to(out, "thread");
}

}  // namespace

void block_groups::add_block(u64 block, const std::vector<i128>& members) {
  const auto [group, is_inserted] = blocks_by_members_.try_emplace(members);
  group->second.push_back(block);
  if (is_inserted) insertion_order_.push_back(group);
}

void block_groups::append_to(text_buffer& out, std::string_view noun) const {
  for (const auto& group : insertion_order_) {
    if (group != insertion_order_.front()) out.push_back(';');
    append_labeled_ranges(out, "block", group->second);
    append_labeled_ranges(out, noun, group->first);
  }
}

void append_launch(text_buffer& out, int device, u64 launch) {
  if (device > 0) append_format(out, "device {} ", device);
  append_string(out, "launch ");
  append_decimal(out, launch);
}

void append_where_field(text_buffer& out, const thread_set& threads) {
  const auto& [source, lane] = threads.records.front();
  append_launch(out, threads.device, source->launch);
  if (threads.records.size() != 1) {
    source->site->has_key ? append_keys(out, threads.records)
                          : append_threads(out, threads.records);
  } else if (source->site->has_key) {
    append_string(out, " key ");
    append_decimal(out, get_record_key(*source, lane));
  } else {
    append_string(out, " block ");
    append_decimal(out, source->get_block_index());
    append_string(out, " thread ");
    append_decimal(out, get_thread_index(*source, lane));
  }
}

std::size_t append_labeled_ranges(text_buffer& out, std::string_view noun,
                                  std::vector<i128> numbers) {
  text_buffer ranges;
  const std::size_t count = append_ranges(ranges, std::move(numbers));
  append_format(out, " {}{} {}", noun, count == 1 ? "" : "s", get_view(ranges));
  return count;
}

std::size_t append_ranges(text_buffer& out, std::vector<i128> numbers) {
  if (!std::ranges::is_sorted(numbers)) std::ranges::sort(numbers);
  numbers.erase(std::ranges::unique(numbers).begin(), numbers.end());
  constexpr std::size_t min_strided_count = 4;
  for (std::size_t first = 0; first < numbers.size();) {
    append_format(out, "{}{}", first == 0 ? "" : ",", numbers[first]);
    std::size_t end = first + 1;
    const i128 step = end == numbers.size() ? 1 : numbers[end] - numbers[first];
    while (end < numbers.size() && numbers[end] - numbers[end - 1] == step) ++end;
    if (end - first < (step == 1 ? 2 : min_strided_count)) {
      ++first;
      continue;
    }
    append_format(out, "{}{}", numbers[first] < 0 ? " to " : "-", numbers[end - 1]);
    if (step != 1) append_format(out, " step {}", step);
    first = end;
  }
  return numbers.size();
}

}  // namespace gridlog::detail
