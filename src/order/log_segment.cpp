#include "order/log_segment.hpp"

#include <unordered_set>

namespace gridlog::detail {
namespace {

bool keeps_last_per_site(const configuration& settings) {
  return settings.parsed_keep.count != 0 && settings.parsed_keep.last &&
         settings.parsed_keep.per_site;
}

}  // namespace

log_segment::log_segment(int device, packet_batch batch,
                         std::shared_ptr<const configuration> settings, launch_counters& counters,
                         launch_numbers numbers)
    : device_(device),
      settings_(std::move(settings)),
      site_owner_(batch.sites),
      launch_numbers_(std::move(numbers)),
      spill_run_(batch.spilled) {
  first_launch_ = launch_numbers_.get_number(0);
  last_launch_ = launch_numbers_.get_number(launch_numbers_.launches.size() - 1);
  for (const auto& [launch, dimensions] : std::exchange(batch.dimensions, {})) {
    const auto iterator = std::ranges::lower_bound(launch_numbers_.launches, launch);
    if (iterator == launch_numbers_.launches.end() || *iterator != launch)
      continue;  // all its records were dropped
    const auto index = static_cast<std::size_t>(iterator - launch_numbers_.launches.begin());
    dimensions_.emplace_back(launch_numbers_.get_number(index), dimensions);
  }
  if (spill_run_ == nullptr) {
    sorted_batch_ = sort_batch(std::move(batch), counters.site_record_counts);
    record_count_ = sorted_batch_->size();
    kind_mask_ = sorted_batch_->get_kind_mask();
    launch_numbers_ = {};
    return;
  }
  kind_mask_ = spill_run_->get_statistics().kind_mask;
  if (settings_->parsed_keep.count == 0) {
    record_count_ = spill_run_->get_statistics().record_count;
    return;
  }
  initial_counts_ = counters.site_record_counts;
  reader partition_reader(*this, partition_constraint::text);
  while (const shared_sorted_batch partition = partition_reader.read_next())
    record_count_ += partition->size();
  counters.site_record_counts = std::move(partition_reader.counts_);
}

shared_sorted_batch log_segment::sort_batch(packet_batch batch, site_counts& counts) const {
  parallel_for_chunks(get_chunk_count(batch.packets.size(), settings_->host_threads),
                      std::span(batch.packets),
                      [&](std::size_t /*chunk_index*/, std::span<packet> chunk) {
                        launch_numbers_.renumber_packets(chunk);
                      });
  batch.sites = site_owner_;
  progress_counters::records_sorted += batch.statistics.records;
  return std::make_shared<sorted_batch>(device_, std::move(batch), settings_, counts);
}

const sorted_batch& log_segment::load_sorted_batch() const {
  if (spill_run_ == nullptr) return *sorted_batch_;
  std::call_once(load_once_, [this] {
    site_counts counts = initial_counts_;
    sorted_batch_ = sort_batch(spill_run_->load_all(settings_->host_threads), counts);
  });
  return *sorted_batch_;
}

std::vector<const call_site_info*> log_segment::get_sites() const {
  std::unordered_set<const call_site_info*> unique_sites;
  if (spill_run_ != nullptr) {
    for (const auto& [id, site] : spill_run_->get_sites()) unique_sites.insert(site);
  } else {
    const call_site_info* previous_site = nullptr;
    for (const packet& source_packet : sorted_batch_->get_packets()) {
      if (std::exchange(previous_site, source_packet.site) != source_packet.site)
        unique_sites.insert(source_packet.site);
    }
  }
  return {unique_sites.begin(), unique_sites.end()};
}

log_segment::reader::reader(const log_segment& source, partition_constraint constraint)
    : source_(&source), counts_(source.initial_counts_) {
  if (source.spill_run_ == nullptr) return;
  const spill_run& run = *source.spill_run_;
  partitioner_.emplace(run, source.get_settings(), constraint);
  if (!keeps_last_per_site(source.get_settings())) return;
  std::vector<u32> buffer;
  for (const spill_run::shared_segment& segment : run.get_segments()) {
    run.read_segment(*segment, buffer, [&](const packet& source_packet) {
      counts_[source_packet.site->id] += count_records_in(source_packet);
    });
  }
}

shared_sorted_batch log_segment::reader::read_next() {
  if (!partitioner_) return std::exchange(is_done_, true) ? nullptr : source_->sorted_batch_;
  while (const auto run = partitioner_->get_next_partition()) {
    packet_batch batch = run->load_all(source_->get_settings().host_threads);
    if (keeps_last_per_site(source_->get_settings())) {
      // After this, `counts_` is the number of records per site in later partitions.
      for (const packet& source_packet : batch.packets)
        counts_[source_packet.site->id] -= count_records_in(source_packet);
    }
    shared_sorted_batch partition = source_->sort_batch(std::move(batch), counts_);
    if (partition->size() != 0) return partition;
  }
  return nullptr;
}

shared_sorted_batch compact_kept_records(shared_sorted_batch source) {
  if (source->get_settings().parsed_keep.count == 0) return source;
  std::vector<u32> lane_masks(source->get_packets().size());
  for (const record_range& range : source->get_ranges())
    lane_masks[range.first_packet] |= range.lane_mask;
  packet_batch batch{.sites = source};
  body_arena arena;
  for (std::size_t i = 0; i < lane_masks.size(); ++i) {
    if (lane_masks[i] == 0) continue;
    batch.append_copy(source->get_packets()[i], lane_masks[i], arena);
  }
  auto keep_all_settings = std::make_shared<configuration>(source->get_settings());
  keep_all_settings->parsed_keep = {};
  site_counts unused_counts;
  return std::make_shared<sorted_batch>(source->get_device(), std::move(batch),
                                        std::move(keep_all_settings), unused_counts);
}

}  // namespace gridlog::detail
