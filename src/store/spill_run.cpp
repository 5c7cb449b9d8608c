#include "store/spill_run.hpp"

#include <algorithm>
#include <gridlog/error.hpp>

#include "base/containers.hpp"

namespace gridlog::detail {

static_assert(spill_run::segment_bytes + max_entry_words * sizeof(u32) + sizeof(entry_header) <=
              spill_file_pool::max_slot_bytes);

spill_run spill_run::from_packets(std::span<const packet> packets, u64 memory_bytes,
                                  const std::shared_ptr<spill_file_pool>& pool,
                                  unsigned thread_count) {
  std::vector<spill_run> chunk_runs(
      std::clamp<std::size_t>(memory_bytes / (4 * segment_bytes), 1, thread_count),
      spill_run(pool));
  parallel_for_chunks(chunk_runs.size(), packets,
                      [&](std::size_t chunk_index, std::span<const packet> chunk) {
                        spill_run local_run(pool);  // avoids false sharing
                        for (const packet& source : chunk) local_run.add(source, source.lane_mask);
                        local_run.finish_writing();
                        chunk_runs[chunk_index] = std::move(local_run);
                      });
  for (const spill_run& other : std::span(chunk_runs).subspan(1)) chunk_runs[0].append_run(other);
  return std::move(chunk_runs[0]);
}

spill_run spill_run::create_partition() const {
  spill_run partition(pool_);
  partition.is_copy_ = true;
  partition.sites_ = sites_;
  return partition;
}

void spill_run::add(const packet& source, u32 lane_mask) {
  if (std::exchange(last_site_, source.site) != source.site) {
    sites_.try_emplace(source.site->id, source.site);
  }
  append_launch_id(open_segment_.launches, source.launch);
  const std::size_t entry_index = open_entries_.size();
  if (entry_index == 0) open_entries_.reserve(segment_bytes / sizeof(u32) * 9 / 8);
  append_packet(open_entries_, source, lane_mask);
  packet masked = source;
  masked.lane_mask = lane_mask;
  constexpr std::size_t fixed_words = (sizeof(entry_header) + sizeof(packet_fields)) / sizeof(u32);
  masked.body_words = (open_entries_.size() - entry_index - fixed_words) & 0xfffff;
  const packet_statistics packet_totals = get_packet_statistics(masked);
  statistics_.add(packet_totals);
  open_segment_.statistics.add(packet_totals);
  ++open_segment_.packet_count;
  if (open_entries_.size() * sizeof(u32) >= segment_bytes) flush_segment();
}

void spill_run::append_run(const spill_run& other) {
  sites_.insert(other.sites_.begin(), other.sites_.end());
  flush_segment();
  append_range(segments_, other.segments_);
  statistics_.add(other.statistics_);
}

void spill_run::add(const shared_segment& source_segment) {
  flush_segment();
  segments_.push_back(source_segment);
  statistics_.add(source_segment->statistics);
}

void spill_run::finish_writing() {
  flush_segment();
  open_entries_.shrink_to_fit();
}

void spill_run::flush_segment() {
  if (open_entries_.empty()) return;
  open_segment_.entries = pool_->store_block(open_entries_, is_copy_);
  sort_launches(open_segment_.launches);
  open_segment_.launches.shrink_to_fit();
  segments_.push_back(std::make_shared<segment>(std::exchange(open_segment_, {})));
  open_entries_.clear();
  ++progress_counters::io_operation_count;
}

std::vector<u64> spill_run::get_launches() const {
  std::vector<u64> launch_ids;
  for (const shared_segment& current_segment : segments_) {
    for (const u64 launch : current_segment->launches) append_launch_id(launch_ids, launch);
  }
  sort_launches(launch_ids);
  return launch_ids;
}

u64 spill_run::get_first_launch() const {
  u64 min_launch = ~u64{0};
  for (const shared_segment& current_segment : segments_)
    min_launch = std::min(min_launch, current_segment->launches.front());
  return min_launch;
}

packet spill_run::pop_packet(std::span<const u32>& entries) const {
  entry packet_entry{entry_kind::packet, entries};
  const auto header = packet_entry.pop_fields<entry_header>();
  if (!header || header->word_count > packet_entry.words.size() ||
      compute_entry_checksum(*header, packet_entry.words.first(header->word_count)) !=
          header->checksum) {
    throw file_error("a spill file failed its checksum");
  }
  entries = packet_entry.words.subspan(header->word_count);
  packet_entry.words = packet_entry.words.first(header->word_count);
  const packet_fields fields = packet_entry.pop_fields<packet_fields>().value();
  return make_packet(fields, *sites_.at(fields.site_id), packet_entry.words);
}

// Packet bodies remain inside their entries, so each segment is read directly into the arena.
packet_batch spill_run::load_segments(std::size_t first_segment, unsigned thread_count) const {
  const std::span<const shared_segment> selected_segments = get_segments().subspan(first_segment);
  packet_batch batch;
  body_arena arena;
  std::vector<std::pair<u32*, std::size_t>> destinations;  // entry buffer, first packet index
  std::size_t packet_count = 0;
  for (const shared_segment& current_segment : selected_segments) {
    destinations.emplace_back(arena.reserve(current_segment->entries->get_word_count()),
                              packet_count);
    arena.commit(current_segment->entries->get_word_count());
    batch.retain_chunk(arena.get_chunk());
    packet_count += current_segment->packet_count;
    batch.statistics.records += current_segment->statistics.record_count;
  }
  batch.packets.resize(packet_count);
  parallel_for(selected_segments.size(), thread_count, [&](std::size_t i) {
    packet* output = &batch.packets[destinations[i].second];
    read_segment_into(*selected_segments[i], destinations[i].first,
                      [&](const packet& source) { *output++ = source; });
  });
  return batch;
}

std::pair<spill_run, spill_run> spill_run::split_after(u64 last_launch) const {
  std::pair<spill_run, spill_run> partitions(create_partition(), create_partition());
  const auto get_partition = [&](u64 launch) {
    return launch <= last_launch ? &partitions.first : &partitions.second;
  };
  std::vector<u32> buffer;
  for (const shared_segment& current_segment : segments_) {
    if (get_partition(current_segment->launches.front()) ==
        get_partition(current_segment->launches.back())) {
      get_partition(current_segment->launches.front())->add(current_segment);
    } else {
      read_segment(*current_segment, buffer, [&](const packet& source) {
        get_partition(source.launch)->add(source, source.lane_mask);
      });
    }
  }
  partitions.first.finish_writing();
  partitions.second.finish_writing();
  return partitions;
}

}  // namespace gridlog::detail
