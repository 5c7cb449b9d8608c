// Pairs the records of two captures.
#include <future>
#include <gridlog/compare.hpp>
#include <gridlog/error.hpp>

#include "analysis/diff_statistics.hpp"
#include "analysis/launch_cursor.hpp"

namespace gridlog::detail {
namespace {

// A block's packets, warp by warp. Each thread's records are in its own order there.
class block_by_warp {
 public:
  struct phased_packet {
    const packet* source;
    u32 phase;  // counted from the block's first
    u32 warp_phase;
  };

  void assign(std::span<const packet> block, bool includes_keyed) {
    for (auto& warp : warps_) warp.clear();
    phase_tracker phases;
    for (const packet& source : block) {
      const auto [phase, warp_phase] = phases.advance(source);
      if (includes_keyed || !source.site->has_key)
        warps_[source.warp].push_back({&source, phase, warp_phase});
    }
  }

  [[nodiscard]] std::span<const phased_packet> get_warp(u32 warp) const { return warps_[warp]; }

 private:
  std::array<std::vector<phased_packet>, max_block_warps> warps_;
};

// The records of a launch that have keys, in logical order.
class record_stream {
 public:
  static constexpr i128 no_key = i128{1} << 64;

  record_stream(std::span<const packet> packets, std::span<const record_range> ranges)
      : packets_(packets),
        ranges_(ranges),
        cursor_{0, ranges[0].first_packet, ranges[0].lane_mask} {
    find_keyed();
  }

  // `no_key` past the end.
  [[nodiscard]] i128 get_key() const { return key_; }

  [[nodiscard]] const call_site_info& get_site() const {
    return *packets_[cursor_.packet_index].site;
  }

  std::vector<record_ref> pop_all(i128 key) {
    std::vector<record_ref> records;
    while (key_ == key) records.push_back(pop());
    return records;
  }

  // The packet whose records come next, if all of them do.
  [[nodiscard]] const packet* peek_entire_packet() const {
    if (key_ == no_key || ranges_[0].packet_count != 1) return nullptr;
    const packet& next = packets_[cursor_.packet_index];
    return cursor_.remaining_lanes == next.lane_mask ? &next : nullptr;
  }

  void skip_packet() {
    cursor_.remaining_lanes = 0;
    find_keyed();
  }

  record_ref pop() {
    const record_ref records{&packets_[cursor_.packet_index++], get_cursor_lane(cursor_)};
    find_keyed();
    return records;
  }

 private:
  void find_keyed() {
    for (;;) {
      for (; find_next_record(ranges_[0], packets_, cursor_); ++cursor_.packet_index) {
        if (!packets_[cursor_.packet_index].site->has_key) continue;
        key_ = to_int128(get_record_key(packets_[cursor_.packet_index], get_cursor_lane(cursor_)));
        return;
      }
      key_ = no_key;
      ranges_ = ranges_.subspan(1);
      if (ranges_.empty()) return;
      cursor_ = {0, ranges_[0].first_packet, ranges_[0].lane_mask};
    }
  }

  std::span<const packet> packets_;
  std::span<const record_range> ranges_;
  record_cursor cursor_;
  i128 key_ = no_key;
};

class record_matcher {
 public:
  record_matcher(launch_cursor& first, launch_cursor& second, diff_statistics& statistics)
      : first_(first), second_(second), statistics_(statistics) {}

  void run(bool by_key) {
    while (advance_cursors()) {
      const auto left = first_.peek_launch_and_block();
      const auto right = second_.peek_launch_and_block();
      if (by_key && left.first == right.first && first_.has_keys() && second_.has_keys()) {
        pair_by_key();
      } else {
        pair_blocks(left <= right ? first_.pop_block() : std::span<const packet>(),
                    right <= left ? second_.pop_block() : std::span<const packet>(), true);
      }
    }
  }

 private:
  using phased_packet = block_by_warp::phased_packet;
  using warp_packets = std::span<const phased_packet>;

  // Returns false once both are at their end.
  bool advance_cursors() {
    if (!first_.needs_large_read() || !second_.needs_large_read()) {
      return !first_.is_at_end() || !second_.is_at_end();
    }
    auto is_second_at_end = std::async(std::launch::async, [&] { return second_.is_at_end(); });
    const bool is_first_at_end = first_.is_at_end();
    return !is_second_at_end.get() || !is_first_at_end;
  }

  void pair_unkeyed(std::span<const packet> first, std::span<const packet> second) {
    const auto get_next_block = [](std::span<const packet> rest) {
      return rest.empty() ? ~u64{0} : rest[0].get_block_index();
    };
    while (!first.empty() || !second.empty()) {
      const u64 block = std::min(get_next_block(first), get_next_block(second));
      const auto pop_block = [&](std::span<const packet>& rest) {
        return get_next_block(rest) == block ? pop_group(rest, by_block) : rest.first(0);
      };
      pair_blocks(pop_block(first), pop_block(second), false);
    }
  }

  void pair_by_key() {
    const launch_records first_launch = first_.pop_launch();
    const launch_records second_launch = second_.pop_launch();
    pair_unkeyed(first_launch.packets, second_launch.packets);
    record_stream first(first_.get_partition().get_packets(), first_launch.ranges);
    record_stream second(second_.get_partition().get_packets(), second_launch.ranges);
    for (i128 key; (key = std::min(first.get_key(), second.get_key())) != record_stream::no_key;) {
      const packet* const left = first.peek_entire_packet();
      const packet* const right = second.peek_entire_packet();
      if (left != nullptr && right != nullptr && statistics_.add_if_equal(*left, *right)) {
        first.skip_packet();
        second.skip_packet();
        continue;
      }
      if (first.get_key() == second.get_key() &&
          is_same_call(first.get_site(), second.get_site())) {
        pair_keyed({first.pop(), second.pop()});
      } else {
        pair_by_call(first.pop_all(key), second.pop_all(key));
      }
    }
  }

  // Where threads share a key, the order of their calls depends on the launch's shape.
  void pair_by_call(std::vector<record_ref> first, std::vector<record_ref> second) {
    const auto get_call = [](const record_ref& entry) {
      return get_call_identity(*entry.source->site);
    };
    std::ranges::stable_sort(first, {}, get_call);
    std::ranges::stable_sort(second, {}, get_call);
    for (auto left = first.begin(), right = second.begin();
         left != first.end() || right != second.end();) {
      const bool uses_left =
          right == second.end() || (left != first.end() && get_call(*left) <= get_call(*right));
      const bool uses_right =
          left == first.end() || (right != second.end() && get_call(*right) <= get_call(*left));
      pair_keyed({uses_left ? *left++ : record_ref{}, uses_right ? *right++ : record_ref{}});
    }
  }

  void pair_keyed(const record_pair& pair) {
    if (!statistics_.add(pair) && !statistics_.has_first_difference())
      report_difference(pair, true);
  }

  void pair_blocks(std::span<const packet> first, std::span<const packet> second,
                   bool includes_keyed) {
    blocks_[0].assign(first, includes_keyed);
    blocks_[1].assign(second, includes_keyed);
    for (u32 warp = 0; warp < max_block_warps; ++warp)
      pair_warps(blocks_[0].get_warp(warp), blocks_[1].get_warp(warp));
    if (first_difference_)
      report_difference(std::exchange(first_difference_, std::nullopt)->second, false);
  }

  // Which lanes share a packet depends on scheduling, but is mostly the same in two runs.
  void pair_warps(warp_packets first, warp_packets second) {
    for (; !first.empty() && !second.empty() &&
           first[0].source->lane_mask == second[0].source->lane_mask;
         first = first.subspan(1), second = second.subspan(1)) {
      if (!statistics_.add_if_equal(*first[0].source, *second[0].source)) {
        pair_lanes(first.first(1), second.first(1));
      }
    }
    pair_lanes(first, second);
  }

  void pair_lanes(warp_packets first, warp_packets second) {
    u32 lanes = 0;
    for (const warp_packets& side : {first, second}) {
      for (const phased_packet& entry : side) lanes |= entry.source->lane_mask;
    }
    for (; lanes != 0; lanes &= lanes - 1) {
      const auto lane = static_cast<u32>(std::countr_zero(lanes));
      const auto pop_next = [&](warp_packets& rest) -> const phased_packet* {
        while (!rest.empty()) {
          const phased_packet& next = std::exchange(rest, rest.subspan(1)).front();
          if ((next.source->lane_mask >> lane & 1) != 0) return &next;
        }
        return nullptr;
      };
      for (warp_packets left = first, right = second; !left.empty() || !right.empty();) {
        pair_records(pop_next(left), pop_next(right), lane);
      }
    }
  }

  // A block's first difference is the first in logical order, since later phases inherit it.
  void pair_records(const phased_packet* first, const phased_packet* second, u32 lane) {
    if (first == nullptr && second == nullptr) return;
    const record_pair pair{{first != nullptr ? first->source : nullptr, lane},
                           {second != nullptr ? second->source : nullptr, lane}};
    if (statistics_.add(pair) || statistics_.has_first_difference()) return;
    for (const phased_packet* entry : {first, second}) {
      if (entry == nullptr) continue;
      const std::array<u32, 4> position{entry->phase, entry->source->warp, entry->warp_phase, lane};
      if (!first_difference_ || position < first_difference_->first)
        first_difference_.emplace(position, pair);
    }
  }

  void report_difference(const record_pair& pair, bool by_key) {
    statistics_.set_first_difference(
        pair, (pair.first.source != nullptr ? first_ : second_).get_partition(), by_key);
  }

  launch_cursor& first_;
  launch_cursor& second_;
  diff_statistics& statistics_;
  std::array<block_by_warp, 2> blocks_;
  std::optional<std::pair<std::array<u32, 4>, record_pair>> first_difference_;  // in this block
};

using device_sets = std::array<std::set<int>, 2>;

// Compares one device of each source, and returns all the devices that the sources have.
device_sets compare_devices(log_source& first, log_source& second,
                            std::array<std::optional<int>, 2> devices, bool by_key,
                            diff_statistics& statistics) {
  const partition_constraint use =
      by_key ? partition_constraint::records : partition_constraint::records_without_keys;
  launch_cursor first_cursor(first, devices[0], use);
  launch_cursor second_cursor(second, devices[1], use);
  record_matcher(first_cursor, second_cursor, statistics).run(by_key);
  return {first_cursor.get_devices(), second_cursor.get_devices()};
}

// Removes and returns the lowest device, or returns a number that no device has.
int pop_device(std::set<int>& devices) {
  return devices.empty() ? std::numeric_limits<int>::min()
                         : devices.extract(devices.begin()).value();
}

}  // namespace

// Devices pair by their rank among those that logged, so that a run on one GPU can be compared with
// a run on another. The first pass finds the devices, and is the only one if each side has one.
comparison compare_sources(log_source& first, log_source& second, const compare_options& options) {
  if (!(options.absolute >= 0) || !(options.relative >= 0)) {
    throw option_error(format_text(
        "the tolerances are absolute={} and relative={}, but each must be 0 or more, such as 1e-6",
        options.absolute, options.relative));
  }
  std::optional<diff_statistics> statistics(std::in_place, options);
  auto [first_devices, second_devices] =
      compare_devices(first, second, {}, options.by_key, *statistics);
  if (first_devices.size() > 1 || second_devices.size() > 1) {
    statistics.emplace(options);
    while (!first_devices.empty() || !second_devices.empty()) {
      compare_devices(first, second, {pop_device(first_devices), pop_device(second_devices)},
                      options.by_key, *statistics);
    }
  }
  const report first_report = first.finish_report();
  return statistics->finish(first_report, second.finish_report());
}

}  // namespace gridlog::detail

gridlog::comparison gridlog::compare(const capture& first, const capture& second,
                                     const compare_options& options) {
  detail::memory_log_source first_source(first.get_impl());
  detail::memory_log_source second_source(second.get_impl());
  return compare_sources(first_source, second_source, options);
}
