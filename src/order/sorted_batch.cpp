#include "order/sorted_batch.hpp"

#include <array>

namespace gridlog::detail {
namespace {

// A map of counters that caches the last lookup, since consecutive records often share a counter.
template <class Counter>
class counter_table {
 public:
  using counter_map = std::unordered_map<u64, Counter>;
  explicit counter_table(counter_map& counters) : counters_(&counters) {}

  Counter& operator[](u64 id) {
    if (cached_counter_ == nullptr || id != cached_id_)
      cached_counter_ = &(*counters_)[cached_id_ = id];
    return *cached_counter_;
  }

 private:
  counter_map* counters_;
  Counter* cached_counter_ = nullptr;
  u64 cached_id_ = 0;
};

// `get_counter(packet, lane)` returns the counter of the record's site or thread.
template <class GetCounter>
void apply_keep_rule(std::span<const packet> packets, std::span<const record_range> ranges,
                     const keep_rule& rule, GetCounter get_counter,
                     large_vector<record_range>& selected) {
  const auto visit_records = [&](auto visit) {
    for (const record_range& range : ranges) for_each_record(range, packets, visit);
  };
  const auto is_subject_to_rule = [](const packet& source) {
    return is_filterable(source.site->kind) && source.site->kind != site_kind::tile;
  };
  if (rule.last) {
    visit_records([&](const packet& source, u32 lane) {
      if (is_subject_to_rule(source)) ++get_counter(source, lane);
    });
  }
  visit_records([&](const packet& source, u32 lane) {
    if (is_subject_to_rule(source)) {
      u64& counter = get_counter(source, lane);
      if ((rule.last ? counter-- : ++counter) > rule.count) return;
    }
    selected.push_back(make_record_range(source, lane, packets));
  });
}

}  // namespace

large_vector<record_range> select_records(std::span<const packet> packets,
                                          std::span<const record_range> ranges,
                                          const keep_rule& rule, site_counts& external_counts) {
  large_vector<record_range> selected;
  if (rule.per_site) {
    counter_table<u64> sites(external_counts);
    apply_keep_rule(
        packets, ranges, rule,
        [&](const packet& source, u32 /*lane*/) -> u64& { return sites[source.site->id]; },
        selected);
    return selected;
  }
  using warp_counters = counter_table<std::array<u64, warp_lanes>>;
  for_each_group(
      ranges, [&](const record_range& range) { return packets[range.first_packet].launch; },
      [&](std::span<const record_range> launch) {
        warp_counters::counter_map counts;
        warp_counters warps(counts);
        const auto get_thread_counter = [&](const packet& source, u32 lane) -> u64& {
          return warps[source.get_block_index() * max_block_warps + source.warp][lane];
        };
        apply_keep_rule(packets, launch, rule, get_thread_counter, selected);
      });
  return selected;
}

sorted_batch::sorted_batch(int device, packet_batch batch,
                           std::shared_ptr<const configuration> settings, site_counts& counts)
    : device_(device),
      batch_(std::move(batch)),
      settings_(std::move(settings)),
      sort_result_(sort_packets(batch_.packets, settings_->order, settings_->host_threads)),
      record_count_(batch_.statistics.records) {
  if (settings_->parsed_keep.count == 0) return;
  sort_result_.ranges = select_records(get_packets(), get_ranges(), settings_->parsed_keep, counts);
  record_count_ = sort_result_.ranges.size();
}

u64 sorted_batch::get_sequence_number(const packet& source, u32 lane) const {
  std::call_once(numbering_once_, [this] { assign_sequence_numbers(); });
  const auto index = static_cast<std::size_t>(&source - get_packets().data());
  return sequence_numbers_[first_record_indices_[index] + get_lane_rank(source, lane)];
}

u64 sorted_batch::compute_sequence_number(const packet& source, u32 lane) const {
  u64 earlier_count = 0;
  for (const packet* current = &source; current != get_packets().data() &&
                                        get_boundary(--current, source) != order_boundary::block;) {
    earlier_count += current->warp == source.warp ? current->lane_mask >> lane & 1 : 0;
  }
  return earlier_count;
}

void sorted_batch::assign_sequence_numbers() const {
  first_record_indices_.reserve(get_packets().size());
  sequence_numbers_.reserve(batch_.statistics.records);
  std::array<std::array<u64, warp_lanes>, max_block_warps> next_numbers{};
  u32 seen_warp_mask = 0;
  const packet* previous = nullptr;
  for (const packet& current : get_packets()) {
    if (get_boundary(std::exchange(previous, &current), current) == order_boundary::block)
      seen_warp_mask = 0;
    if ((seen_warp_mask >> current.warp & 1) == 0) next_numbers[current.warp] = {};
    seen_warp_mask |= 1U << current.warp;
    first_record_indices_.push_back(sequence_numbers_.size());
    for (u32 remaining_lanes = current.lane_mask; remaining_lanes != 0;
         remaining_lanes &= remaining_lanes - 1) {
      sequence_numbers_.push_back(
          next_numbers[current.warp][static_cast<u32>(std::countr_zero(remaining_lanes))]++);
    }
  }
}

}  // namespace gridlog::detail
