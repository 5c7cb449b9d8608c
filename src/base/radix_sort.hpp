#pragma once

#include <algorithm>
#include <bit>
#include <gridlog/device/wire/config.hpp>
#include <span>
#include <utility>

#include "base/memory.hpp"
#include "base/thread_pool.hpp"

namespace gridlog::detail {

// A stable LSD radix sort by a 64-bit key. The passes cover only the range of the keys, so a grid's
// dense keys need one or two, which is several times faster than a comparison sort. The scratch
// buffer is reused between calls.
template <class T>
class radix_sorter {
 public:
  explicit radix_sorter(unsigned thread_count) : thread_count_(thread_count) {}

  // Returns whether any item moved.
  template <class Key>
  bool sort(std::span<T> items, Key get_key) {
    const auto is_less = [&](const T& a, const T& b) { return get_key(a) < get_key(b); };
    if (items.size() <= max_insertion_sort_size) return insertion_sort(items, is_less);

    const std::size_t chunk_count = get_chunk_count(items.size(), thread_count_);
    const key_range range = compute_key_range(items, get_key);
    if (range.is_sorted) return false;

    const int first_bit = std::countr_zero(range.varying_bits);
    const auto key_bits =
        static_cast<int>(std::bit_width((range.max_key - range.min_key) >> first_bit));
    const int digit_bits_limit =
        std::min(chunk_count == 1 ? max_digit_bits : max_parallel_digit_bits,
                 static_cast<int>(std::bit_width(items.size())));
    const int pass_count = (key_bits + digit_bits_limit - 1) / digit_bits_limit;
    const int digit_bits = (key_bits + pass_count - 1) / pass_count;
    const std::size_t bucket_count = std::size_t{1} << digit_bits;

    if (scratch_.size() < items.size()) scratch_ = large_vector<T>(items.size());
    std::span<T> source = items;
    std::span<T> destination(scratch_.data(), items.size());
    for (int shift = first_bit; shift < first_bit + key_bits; shift += digit_bits) {
      scatter_by_digit(source, destination, bucket_count,
                       [=, min_key = range.min_key](const T& item) {
                         return (get_key(item) - min_key) >> shift & (bucket_count - 1);
                       });
      std::swap(source, destination);
    }
    if (source.data() == items.data()) return true;
    parallel_for_chunks(
        chunk_count, items.size(), [&](std::size_t /*chunk*/, std::size_t first, std::size_t end) {
          std::copy(source.data() + first, source.data() + end, items.data() + first);
        });
    return true;
  }

 private:
  struct key_range {
    u64 min_key = ~u64{0};
    u64 max_key = 0;
    u64 varying_bits = 0;
    bool is_sorted = true;
  };

  template <class Key>
  key_range compute_key_range(std::span<const T> items, Key get_key) {
    ranges_.resize(get_chunk_count(items.size(), thread_count_));
    parallel_for_chunks(ranges_.size(), items,
                        [&](std::size_t chunk, std::span<const T> chunk_items) {
                          key_range range;
                          for (const T& item : chunk_items) {
                            range.varying_bits |= get_key(item) ^ get_key(items[0]);
                            range.is_sorted &= get_key(item) >= range.max_key;
                            range.min_key = std::min<u64>(range.min_key, get_key(item));
                            range.max_key = std::max<u64>(range.max_key, get_key(item));
                          }
                          ranges_[chunk] = range;
                        });
    key_range total;
    for (const key_range& chunk_range : ranges_) {
      total = {std::min(total.min_key, chunk_range.min_key),
               std::max(total.max_key, chunk_range.max_key),
               total.varying_bits | chunk_range.varying_bits,
               total.is_sorted && chunk_range.is_sorted && chunk_range.min_key >= total.max_key};
    }
    return total;
  }

  template <class Digit>
  void scatter_by_digit(std::span<const T> source, std::span<T> destination,
                        std::size_t bucket_count, Digit get_digit) {
    const std::size_t chunk_count = get_chunk_count(source.size(), thread_count_);
    bucket_offsets_.assign(chunk_count * bucket_count, 0);
    const auto for_each_item = [&](auto visit) {
      parallel_for_chunks(chunk_count, source,
                          [&](std::size_t chunk, std::span<const T> chunk_items) {
                            std::size_t* const offsets = &bucket_offsets_[chunk * bucket_count];
                            for (const T& item : chunk_items) visit(item, offsets[get_digit(item)]);
                          });
    };
    for_each_item([](const T& /*item*/, std::size_t& count) { ++count; });
    std::size_t offset = 0;
    for (std::size_t bucket = 0; bucket < bucket_count; ++bucket) {
      for (std::size_t chunk = 0; chunk < chunk_count; ++chunk) {
        offset += std::exchange(bucket_offsets_[chunk * bucket_count + bucket], offset);
      }
    }
    for_each_item([destination](const T& item, std::size_t& next) { destination[next++] = item; });
  }

  static constexpr std::size_t max_insertion_sort_size = 16;
  static constexpr int max_digit_bits = 16;
  static constexpr int max_parallel_digit_bits = 11;  // each chunk has its own histogram

  template <class Less>
  static bool insertion_sort(std::span<T> items, Less is_less) {
    bool has_moved = false;
    for (std::size_t next = 1; next < items.size(); ++next) {
      const T item = items[next];
      std::size_t index = next;
      for (; index != 0 && is_less(item, items[index - 1]); --index)
        items[index] = items[index - 1];
      items[index] = item;
      has_moved = has_moved || index != next;
    }
    return has_moved;
  }

  unsigned thread_count_;
  std::vector<key_range> ranges_;
  large_vector<T> scratch_;
  std::vector<std::size_t> bucket_offsets_;
};

}  // namespace gridlog::detail
