#include "order/order.hpp"

#include <atomic>
#include <mutex>
#include <numeric>

#include "base/radix_sort.hpp"
#include "order/block_order.hpp"

namespace gridlog::detail {
namespace {

// Returns the first and last key of `source`, or nullopt if a key is negative or less than the key
// of a lower lane.
std::optional<std::pair<u64, u64>> get_ascending_key_range(const packet& source) {
  if (!source.site->has_key) return std::pair<u64, u64>();
  const type_node& key = source.site->arguments.back();
  const u32 record_count = count_records_in(source);
  const u32* const column = source.body + std::size_t{key.first_column} * record_count;
  u64 last_key = 0;
  for (u32 rank = 0; rank < record_count; ++rank) {
    const value current_key = load_number(key.type, column + rank, record_count);
    if (is_negative(current_key) || std::exchange(last_key, current_key.bits) > current_key.bits)
      return std::nullopt;
  }
  return std::pair(load_number(key.type, column, record_count).bits, last_key);
}

class packet_sorter {
 public:
  packet_sorter(std::span<packet> packets, log_order requested_order, unsigned thread_count)
      : packets_(packets), requested_order_(requested_order), thread_count_(thread_count) {
    ranges_.reserve(packets.size());
  }

  sort_result sort_all() && {
    if (requested_order_ == log_order::arrival) {
      scan_sites(packets_);
      for (packet& source : packets_) add_packet_range(source);
    } else {
      sorter_.sort(packets_, by_launch);
      for (auto first = packets_.begin(); first != packets_.end();) {
        const auto end =
            std::ranges::upper_bound(first, packets_.end(), first->launch, {}, by_launch);
        add_launch({std::exchange(first, end), end});
      }
    }
    if (requested_order_ == log_order::site) sort_by_site();
    result_.ranges = std::move(ranges_);
    return std::move(result_);
  }

 private:
  // Accumulates the site properties of `packets` in `result_`. Returns whether any site has a key.
  bool scan_sites(std::span<const packet> packets) {
    bool has_any_key = false;
    std::mutex mutex;
    parallel_for_chunks(get_chunk_count(packets.size(), thread_count_), packets,
                        [&](std::size_t /*chunk_index*/, std::span<const packet> chunk) {
                          bool has_key = false;
                          bool has_bad_format = false;
                          u32 kind_mask = 0;
                          for (const packet& source : chunk) {
                            has_key |= source.site->has_key;
                            has_bad_format |=
                                source.site->check_result.error != format_error_code::none;
                            kind_mask |= get_kind_bit(source.site->kind);
                          }
                          const std::scoped_lock lock(mutex);
                          has_any_key |= has_key;
                          result_.has_bad_format |= has_bad_format;
                          result_.kind_mask |= kind_mask;
                        });
    return has_any_key;
  }

  void add_launch(std::span<packet> launch) {
    const std::size_t first_range = ranges_.size();
    const bool has_key = scan_sites(launch) && requested_order_ != log_order::thread;
    sorter_.sort(launch, by_block);
    sort_within_blocks(launch, packets_, requested_order_, thread_count_, ranges_);
    if (!has_key || try_sort_packets_by_key(first_range, launch)) return;
    sort_records(first_range, launch,
                 [](const packet& source, u32 lane) { return get_record_key(source, lane); });
  }

  // In a grid-stride loop, the packets have disjoint key ranges, and keys ascend with the lane. In
  // that case, replaces the ranges starting at `first_range`. Otherwise returns false.
  bool try_sort_packets_by_key(std::size_t first_range, std::span<packet> launch) {
    struct key_range {
      u64 min_key;
      u64 max_key;
      packet* source;
    };
    large_vector<key_range> key_ranges(launch.size());
    std::atomic<bool> is_ascending = true;
    parallel_for_chunks(get_chunk_count(launch.size() * 8, thread_count_), launch.size(),
                        [&](std::size_t /*chunk_index*/, std::size_t begin, std::size_t end) {
                          for (std::size_t i = begin;
                               i != end && is_ascending.load(std::memory_order_relaxed); ++i) {
                            const auto keys = get_ascending_key_range(launch[i]);
                            if (keys) key_ranges[i] = {keys->first, keys->second, &launch[i]};
                            if (!keys) is_ascending = false;
                          }
                        });
    if (!is_ascending) return false;
    radix_sorter<key_range>(thread_count_).sort(key_ranges, std::mem_fn(&key_range::min_key));
    const auto overlaps = [](const key_range& left, const key_range& right) {
      return left.max_key >= right.min_key;
    };
    if (std::ranges::adjacent_find(key_ranges, overlaps) != key_ranges.end()) return false;
    ranges_.resize(first_range);
    for (const key_range& range : key_ranges) add_packet_range(*range.source);
    return true;
  }

  void add_packet_range(const packet& source) {
    ranges_.push_back({static_cast<std::size_t>(&source - packets_.data()), 1, source.lane_mask});
  }

  void sort_by_site() {
    site_ranks ranks;
    for (const packet& source : packets_) ranks[source.site];
    rank_sites(ranks);
    sort_records(0, packets_, [&](const packet& source, u32 /*lane*/) {
      return make_unsigned_value(ranks.at(source.site));
    });
  }

  // Sorts the records of the ranges starting at `first_range`, which cover `packets`, by the
  // integer that `get_key` returns. The result may have one range per record.
  template <class GetKey>
  void sort_records(std::size_t first_range, std::span<const packet> packets, GetKey get_key) {
    std::size_t record_count = 0;
    for (const packet& source : packets) record_count += count_records_in(source);
    struct keyed_record {
      u64 key;
      u64 packet_index : 58;
      u64 lane : 5;
      u64 is_nonnegative : 1;
    };
    const std::span<const record_range> input_ranges = std::span(ranges_).subspan(first_range);
    const std::size_t chunk_count = get_chunk_count(record_count, thread_count_);
    std::vector<std::size_t> chunk_offsets(chunk_count + 1);
    parallel_for_chunks(chunk_count, input_ranges.size(),
                        [&](std::size_t chunk_index, std::size_t begin, std::size_t end) {
                          chunk_offsets[chunk_index + 1] =
                              count_records(input_ranges.subspan(begin, end - begin), packets_);
                        });
    std::partial_sum(chunk_offsets.begin(), chunk_offsets.end(), chunk_offsets.begin());

    large_vector<keyed_record> records(record_count);
    parallel_for_chunks(
        chunk_count, input_ranges.size(),
        [&](std::size_t chunk_index, std::size_t begin, std::size_t end) {
          keyed_record* output = records.data() + chunk_offsets[chunk_index];
          for (const record_range& range : input_ranges.subspan(begin, end - begin)) {
            for_each_record(range, packets_, [&](const packet& source, u32 lane) {
              const value key = get_key(source, lane);
              const auto index = static_cast<u64>(&source - packets_.data());
              *output++ = {key.bits, index & (~u64{0} >> 6), lane & 31, is_negative(key) ? 0U : 1U};
            });
          }
        });
    radix_sorter<keyed_record> sorter(thread_count_);
    const bool is_reordered =
        sorter.sort(records, [](const keyed_record& item) { return item.key; });
    const auto by_sign = [](const keyed_record& item) { return u64{item.is_nonnegative}; };
    if (!sorter.sort(records, by_sign) && !is_reordered) return;

    ranges_.resize(first_range + record_count);
    parallel_for_chunks(chunk_count, record_count,
                        [&](std::size_t /*chunk_index*/, std::size_t begin, std::size_t end) {
                          for (std::size_t i = begin; i != end; ++i) {
                            ranges_[first_range + i] = {records[i].packet_index, 1,
                                                        1U << records[i].lane};
                          }
                        });
  }

  std::span<packet> packets_;
  log_order requested_order_;
  sort_result result_;
  unsigned thread_count_;
  radix_sorter<packet> sorter_{thread_count_};
  large_vector<record_range> ranges_;
};

}  // namespace

void rank_sites(site_ranks& sites) {
  std::vector<const call_site_info*> sorted_sites;
  for (const auto& [site, rank] : sites) sorted_sites.push_back(site);
  std::ranges::sort(sorted_sites, {},
                    [](const call_site_info* site) { return get_source_order_key(*site); });
  for (u64 rank = 0; const call_site_info* site : sorted_sites) sites[site] = rank++;
}

sort_result sort_packets(std::span<packet> packets, log_order requested_order,
                         unsigned thread_count) {
  return packet_sorter(packets, requested_order, thread_count).sort_all();
}

}  // namespace gridlog::detail
