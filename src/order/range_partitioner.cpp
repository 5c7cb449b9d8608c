#include "order/range_partitioner.hpp"

#include <algorithm>
#include <gridlog/error.hpp>
#include <random>

#include "base/containers.hpp"
#include "base/logger.hpp"
#include "base/thread_pool.hpp"

namespace gridlog::detail {

// Extracts one sort key from each packet of a spill run. Must be called in packet order.
class range_partitioner::key_extractor {
 public:
  key_extractor(sort_key selected_key, const site_ranks& ranks)
      : sort_key_(selected_key), ranks_(&ranks) {}

  // Returns whether a packet's key depends on the preceding packets.
  [[nodiscard]] bool is_stateful() const {
    return sort_key_ == sort_key::phase || sort_key_ == sort_key::warp_phase ||
           sort_key_ == sort_key::packet;
  }

  // Calls `visit` with each key value and the mask of the lanes that it applies to.
  template <class Visit>
  void operator()(const packet& source, Visit visit) {
    if (sort_key_ != sort_key::lane && !(sort_key_ == sort_key::key && source.site->has_key)) {
      return visit(get_packet_key(source), source.lane_mask);
    }
    for (u32 remaining_lanes = source.lane_mask; remaining_lanes != 0;
         remaining_lanes &= remaining_lanes - 1) {
      const auto lane = static_cast<u32>(std::countr_zero(remaining_lanes));
      visit(sort_key_ == sort_key::lane ? lane : to_int128(get_record_key(source, lane)),
            1U << lane);
    }
  }

 private:
  i128 get_packet_key(const packet& source) {
    switch (sort_key_) {
      case sort_key::site: return ranks_->at(source.site);
      case sort_key::launch: return source.launch;
      case sort_key::block: return source.packed_block;
      case sort_key::phase: return count_changes(source.phase);
      case sort_key::warp: return source.warp;
      case sort_key::warp_phase: return count_changes(source.warp_phase);
      case sort_key::packet: return ++ordinal_;
      default: return 0;
    }
  }

  u64 count_changes(u32 counter) {
    return ordinal_ += std::exchange(last_counter_, counter) != counter ? 1U : 0U;
  }

  sort_key sort_key_;
  const site_ranks* ranks_;
  u32 last_counter_ = 0;
  u64 ordinal_ = 0;
};

// Partitions one run by one sort key in two passes. The first pass samples the key's values.
class range_partitioner::partition_pass {
 public:
  partition_pass(const spill_run& source, const key_extractor& initial_extractor,
                 u64 partition_count, unsigned thread_count)
      : source_(source),
        partition_count_(partition_count),
        thread_count_(thread_count),
        segment_statistics_(source.get_segments().size(), key_statistics{initial_extractor}) {
    // Each thread processes one chunk of segments, unless the key depends on preceding packets.
    const std::size_t chunk_count =
        initial_extractor.is_stateful()
            ? 1
            : std::min<std::size_t>(thread_count, segment_statistics_.size());
    parallel_for_chunks(chunk_count, segment_statistics_.size(),
                        [&](std::size_t /*chunk_index*/, std::size_t begin, std::size_t end) {
                          sample_segments(begin, end, initial_extractor);
                        });
    for (key_statistics& statistics : segment_statistics_) {
      total_range_.include_value(statistics.bounds.min_value);
      total_range_.include_value(statistics.bounds.max_value);
      append_range(samples_, statistics.samples);
    }
  }

  [[nodiscard]] bool has_single_value() const {
    return total_range_.min_value == total_range_.max_value;
  }

  // At least two of the returned partitions are nonempty.
  std::vector<spill_run> partition_source(u64 max_open_segments) {
    choose_splitters();
    std::vector<std::vector<spill_run>> chunk_partitions(std::min<std::size_t>(
        {max_open_segments / (splitters_.size() + 1), thread_count_, segment_statistics_.size()}));
    parallel_for_chunks(chunk_partitions.size(), segment_statistics_.size(),
                        [&](std::size_t chunk_index, std::size_t begin, std::size_t end) {
                          chunk_partitions[chunk_index] = partition_segments(
                              source_.get_segments().subspan(begin, end - begin),
                              std::span(segment_statistics_).subspan(begin, end - begin));
                        });
    for (const std::vector<spill_run>& partitions : std::span(chunk_partitions).subspan(1)) {
      for (std::size_t i = 0; i < partitions.size(); ++i)
        chunk_partitions[0][i].append_run(partitions[i]);
    }
    return std::move(chunk_partitions[0]);
  }

 private:
  static constexpr u64 samples_per_partition = 256;

  struct value_range {
    i128 min_value = i128{1} << 64;
    i128 max_value = -min_value;

    void include_value(i128 value) {
      min_value = std::min(min_value, value);
      max_value = std::max(max_value, value);
    }
  };

  struct key_statistics {
    key_extractor extractor;  // state at the start of the segment
    value_range bounds = {};
    std::vector<i128> samples = {};
  };

  void sample_segments(std::size_t begin, std::size_t end, key_extractor extract_keys) {
    const u64 mean_stride =
        source_.get_statistics().record_count / (partition_count_ * samples_per_partition) + 1;
    std::minstd_rand jitter(begin + 1);  // a fixed stride could alias with a kernel's loop
    std::vector<u32> buffer;
    for (u64 record_count = 0, next_sample = 0; begin != end; ++begin) {
      key_statistics statistics{extract_keys};
      source_.read_segment(
          *source_.get_segments()[begin], buffer, [&](const packet& source_packet) {
            extract_keys(source_packet, [&](i128 value, u32 lane_mask) {
              statistics.bounds.include_value(value);
              record_count += static_cast<u64>(std::popcount(lane_mask));
              for (; next_sample < record_count; next_sample += 1 + jitter() % (2 * mean_stride))
                statistics.samples.push_back(value);
            });
          });
      segment_statistics_[begin] = std::move(statistics);
    }
  }

  void choose_splitters() {
    std::ranges::sort(samples_);
    i128 previous_value = total_range_.min_value;
    for (u64 partition_index = 1; partition_index < partition_count_; ++partition_index) {
      const i128 value = samples_[samples_.size() * partition_index / partition_count_];
      // A value that occurs at two quantiles is frequent enough to need its own partition.
      const i128 splitter = std::exchange(previous_value, value) == value ? value + 1 : value;
      if (splitter <= total_range_.max_value &&
          (splitters_.empty() || splitter > splitters_.back())) {
        splitters_.push_back(splitter);
      }
    }
  }

  [[nodiscard]] std::size_t get_partition_index(i128 value) const {
    return static_cast<std::size_t>(std::ranges::upper_bound(splitters_, value) -
                                    splitters_.begin());
  }

  [[nodiscard]] bool is_in_range(i128 value, std::size_t index) const {
    return (index == 0 || splitters_[index - 1] <= value) &&
           (index == splitters_.size() || value < splitters_[index]);
  }

  [[nodiscard]] std::vector<spill_run> partition_segments(
      std::span<const spill_run::shared_segment> segments,
      std::span<key_statistics> statistics) const {
    std::vector<spill_run> partitions(splitters_.size() + 1, source_.create_partition());
    std::vector<u32> buffer;
    for (std::size_t i = 0; i < segments.size(); ++i) {
      auto& [extractor, bounds, samples] = statistics[i];
      if (get_partition_index(bounds.min_value) == get_partition_index(bounds.max_value)) {
        partitions[get_partition_index(bounds.min_value)].add(segments[i]);
      } else {
        partition_packets(*segments[i], extractor, buffer, partitions);
      }
    }
    for (spill_run& partition : partitions) partition.finish_writing();
    return partitions;
  }

  void partition_packets(const spill_run::segment& segment, key_extractor extract_keys,
                         std::vector<u32>& buffer, std::vector<spill_run>& partitions) const {
    std::vector<u32> lane_masks(partitions.size());
    std::vector<std::size_t> target_indices;
    std::size_t index = 0;
    source_.read_segment(segment, buffer, [&](const packet& source_packet) {
      extract_keys(source_packet, [&](i128 value, u32 lane_mask) {
        if (!is_in_range(value, index)) index = get_partition_index(value);
        if (lane_masks[index] == 0) target_indices.push_back(index);
        lane_masks[index] |= lane_mask;
      });
      for (const std::size_t target_index : target_indices) {
        partitions[target_index].add(source_packet, std::exchange(lane_masks[target_index], 0));
      }
      target_indices.clear();
    });
  }

  const spill_run& source_;
  u64 partition_count_;
  unsigned thread_count_;
  std::vector<key_statistics> segment_statistics_;
  std::vector<i128> samples_;
  value_range total_range_;
  std::vector<i128> splitters_;  // lower bound of each partition except the first
};

range_partitioner::range_partitioner(const spill_run& source, const configuration& settings,
                                     partition_constraint constraint)
    : settings_(&settings), constraint_(constraint), pending_runs_{{source, 0}} {
  using enum sort_key;
  sort_keys_ = {launch, key, block, phase, warp, warp_phase, lane, packet};
  if (settings.order == log_order::thread) sort_keys_ = {launch, block, warp, lane, packet};
  if (settings.order == log_order::arrival) sort_keys_ = {packet};
  const bool needs_keys = constraint == partition_constraint::text ||
                          constraint == partition_constraint::records ||
                          settings.parsed_keep.count != 0;
  if (!needs_keys) std::erase(sort_keys_, key);
  if (settings.order == log_order::site) {
    sort_keys_.insert(sort_keys_.begin(), site);
    for (const auto& [id, site_info] : source.get_sites()) site_ranks_[site_info];
    rank_sites(site_ranks_);
  }
}

// Returns whether splitting by `split_key` leaves the output unchanged.
bool range_partitioner::can_split(const packet_statistics& statistics, sort_key split_key) const {
  if (split_key <= sort_key::launch) return true;
  const auto has_kind = [&](site_kind kind) {
    return (statistics.kind_mask & get_kind_bit(kind)) != 0;
  };
  if (constraint_ == partition_constraint::packets && settings_->parsed_keep.count == 0)
    return true;
  const bool is_text = constraint_ == partition_constraint::text;
  if (is_text && (settings_->collapse || (settings_->table && has_kind(site_kind::dump))))
    return false;
  const bool renders_tiles = has_kind(site_kind::tile) && settings_->order == log_order::logical;
  const bool needs_complete_blocks =
      !is_text || renders_tiles ||
      (settings_->parsed_keep.count != 0 && !settings_->parsed_keep.per_site);
  return !needs_complete_blocks || split_key == sort_key::block;
}

void range_partitioner::handle_forced_split(u64 sort_bytes) {
  const std::string cause = format_text(
      "sorting a block or launch needs {} bytes, which exceeds the memory limit of {} bytes",
      sort_bytes, settings_->hard_memory_limit);
  if (constraint_ != partition_constraint::text) {
    throw error(cause + "; increase GRIDLOG_MEMORY_LIMIT");
  }
  if (std::exchange(has_logged_forced_split_, true)) return;
  log_warning(
      "{}, so tables, tiles, collapsed lines and per-thread counts restart in each partition; "
      "increase GRIDLOG_MEMORY_LIMIT",
      cause);
}

std::optional<spill_run> range_partitioner::get_next_partition() {
  // The rest of `memory_limit` is reserved for newly collected records, and for the second log of a
  // comparison.
  const u64 max_partition_bytes = settings_->memory_limit / 4;
  // No partition is loaded during a pass, which buffers one segment per partition on each thread.
  const u64 max_open_segments =
      std::max<u64>(2 * max_partition_bytes / spill_run::segment_bytes, 256);
  const u64 max_partition_count = std::max<u64>(max_open_segments / 4, 256);
  while (!pending_runs_.empty()) {
    pending_run current = std::move(pending_runs_.back());
    pending_runs_.pop_back();
    const packet_statistics& statistics = current.run.get_statistics();
    const u64 sort_bytes = statistics.get_sort_memory(settings_->order == log_order::site);
    if (sort_bytes <= max_partition_bytes || current.key_index == sort_keys_.size())
      return std::move(current.run);

    const sort_key split_key = sort_keys_[current.key_index];
    const bool is_key_uniform =
        (split_key == sort_key::key && statistics.keyed_record_count == 0) ||
        (split_key == sort_key::launch && current.run.get_launches().size() == 1);
    if (!is_key_uniform && !can_split(statistics, split_key)) {
      if (sort_bytes <= settings_->hard_memory_limit) return std::move(current.run);
      handle_forced_split(sort_bytes);
    }
    std::optional<partition_pass> pass;
    if (!is_key_uniform) {
      const u64 partition_count =
          std::min(sort_bytes / (max_partition_bytes / 4 * 3) + 2, max_partition_count);
      pass.emplace(current.run, key_extractor(split_key, site_ranks_), partition_count,
                   settings_->host_threads);
    }
    if (!pass || pass->has_single_value()) {
      pending_runs_.push_back({std::move(current.run), current.key_index + 1});
      continue;
    }
    for (std::vector<spill_run> partitions = pass->partition_source(max_open_segments);
         !partitions.empty(); partitions.pop_back()) {
      if (partitions.back().get_statistics().record_count != 0)
        pending_runs_.push_back({std::move(partitions.back()), current.key_index});
    }
  }
  return std::nullopt;
}

}  // namespace gridlog::detail
