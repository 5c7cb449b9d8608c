#include "capture/file_reader.hpp"

#include <gridlog/error.hpp>
#include <utility>

#include "base/text.hpp"
#include "capture/packet_filter.hpp"
#include "config/settings.hpp"
#include "record/packet_body.hpp"

namespace gridlog::detail {
namespace {

// Large enough to amortize a segment's fixed cost, and to sort and format on several threads.
constexpr u64 merged_segment_bytes = u64{16} << 20;

}  // namespace

file_reader::file_reader(const file_descriptor& file, u64 size, read_options reader_options)
    : file_(file),
      size_(size),
      options_(std::move(reader_options)),
      entries_(file, sizeof(file_header), size) {
  apply_settings(get_reader_settings());
  budget_ = make_memory_budget(*settings_);
  if (options_.shared_spill_pool != nullptr) budget_.spill_pool = options_.shared_spill_pool;
}

std::optional<capture_impl> file_reader::read_next() {
  if (is_finished_) return std::nullopt;
  while (output_.segments.empty()) {
    const std::optional<entry> next = entries_.read_next();
    if (!next) {
      close_recorder();
      errors_.skipped = entries_.get_skipped_bytes();
      is_finished_ = true;
      break;
    }
    if (std::to_underlying(next->kind) >= first_optional_kind &&
        next->kind != entry_kind::dimensions)
      continue;
    const bool is_valid = apply_entry(*next);
    if (!is_valid) entries_.reject_entry();
    is_at_end_ = is_valid && next->kind == entry_kind::end;
    if (entries_.get_offset() - reported_offset_ < huge_page_bytes) continue;
    progress_counters::bytes_read += entries_.get_offset() - reported_offset_;
    reported_offset_ = entries_.get_offset();
  }
  return std::exchange(output_, {});
}

std::set<const call_site_info*> file_reader::scan_sites() {
  scanned_sites_.emplace();
  while (read_next()) {
  }
  return std::move(*scanned_sites_);
}

bool file_reader::apply_entry(entry next) {
  switch (next.kind) {
    case entry_kind::run: return apply_as<run_fields>(next);
    case entry_kind::site: return apply_as<site_fields>(next);
    case entry_kind::packet: return apply_as<packet_fields>(next);
    case entry_kind::flush: return apply_as<flush_fields>(next);
    case entry_kind::end: return apply_as<end_fields>(next);
    case entry_kind::dimensions: return apply_as<dimensions_fields>(next);
  }
  return false;
}

template <class Fields>
bool file_reader::apply_as(entry& next) {
  const auto fields = next.pop_fields<Fields>();
  return fields && apply_fields(*fields, next);
}

bool file_reader::apply_fields(const run_fields& fields, const entry& tail) {
  const std::string_view setting_text = tail.get_bytes();
  if (std::max(fields.prefix_bytes, fields.filter_bytes) > max_setting_bytes ||
      fields.prefix_bytes + fields.filter_bytes > setting_text.size() ||
      fields.min_level > static_cast<u8>(level::off)) {
    return false;
  }
  configuration recorded = get_reader_settings();
  recorded.prefix_text = setting_text.substr(0, fields.prefix_bytes);
  try {
    recorded.parsed_prefix = prefix_pattern(recorded.prefix_text);
  } catch (const option_error&) {
    return false;
  }
  recorded.filter_text = setting_text.substr(fields.prefix_bytes, fields.filter_bytes);
  recorded.level = static_cast<level>(fields.min_level);
  recorded.parsed_keep = {fields.keep_count, fields.keeps_last != 0, fields.keeps_per_site != 0};
  recorded.collapse = fields.collapse != 0;
  recorded.table = fields.table != 0;
  recorded.tile_cells = fields.tile_cells;
  recorded.rank = fields.rank;
  recorded.has_dimensions = fields.has_dimensions != 0;
  if (fields.is_first_run != 0 && has_run_entry_) close_recorder();
  should_merge_all_flushes() ? extract_all_segments() : extract_pending_flushes();
  has_run_entry_ = true;
  recorded.recorder_index = settings_->recorder_index + (progress_.empty() ? 0 : 1);
  apply_settings(std::move(recorded));
  if (!settings_->has_dimensions && settings_->parsed_filter.table.box_count != 0) {
    file_.throw_error(
        "it was recorded before gridlog 0.7.0, and has no launch dimensions; "
        "filter it by linear block and thread indices");
  }
  has_final_launch_numbers_ = fields.is_numbered != 0;
  progress_.clear();
  return true;
}

bool file_reader::apply_fields(const site_fields& fields, const entry& tail) {
  sites_.register_site(fields.id, tail.words);
  return sites_.find(fields.id) != nullptr;
}

bool file_reader::apply_fields(const dimensions_fields& fields, const entry& /*tail*/) {
  if (!is_valid(fields.dimensions)) return false;
  prepare_ring(fields.ring_index, fields.device, fields.launch)
      .buffer.set_dimensions(fields.launch, fields.dimensions);
  return true;
}

bool file_reader::apply_fields(const packet_fields& fields, const entry& tail) {
  if (!is_valid_packet(fields)) return false;
  const auto record_count = static_cast<u32>(std::popcount(fields.lane_mask));
  const call_site_info* const site = find_site(fields.site_id);
  if (site == nullptr) unknown_site_record_count_ += record_count;
  if (site == nullptr || site->kind == site_kind::replay_mark) return false;
  const auto [is_body_valid, truncated_count] = check_body(*site, record_count, tail.words);
  if (!is_body_valid) return false;
  record_count_ += record_count;

  ring_state& ring = prepare_ring(fields.ring_index, fields.device, fields.launch);
  if (std::exchange(ring.latest_launch, fields.launch) != fields.launch) {
    ring.launches.insert(ring.launches.end(), fields.launch);
  }
  const packet recorded = make_packet(fields, *site, tail.words);
  const u32 lanes = get_matching_lanes(settings_->parsed_filter, recorded,
                                       ring.buffer.get_dimensions(fields.launch));
  ring.added_bytes += lanes != 0 ? get_packet_memory(recorded) : sizeof(packet);
  if (lanes == 0) return true;
  if (scanned_sites_) {
    scanned_sites_->insert(site);
    return true;
  }
  packet copy = arena_.copy_packet(recorded, lanes);
  arena_.commit(copy.body_words);
  if (!ring.buffer.add_packets(make_packet_group(copy), arena_.get_chunk())) {
    file_.throw_error(format_text(
        "its records exceed memory_limit ({} bytes) and the spill space in {}; increase "
        "GRIDLOG_MEMORY_LIMIT or GRIDLOG_DISK_LIMIT, or set GRIDLOG_SPILL_FOLDER",
        settings_->memory_limit, settings_->spill_path));
  }
  ring.buffer.get_statistics().cut_strings += truncated_count;
  return true;
}

bool file_reader::apply_fields(const flush_fields& fields, const entry& tail) {
  if (fields.fault_bytes > tail.get_bytes().size()) return false;
  output_.append_capture(
      {{},
       {.dropped = fields.dropped,
        .over_limit = fields.over_limit,
        .damaged = fields.damaged,
        .at_least = fields.at_least != 0,
        .fault = intern_string(tail.get_bytes().substr(0, fields.fault_bytes))}});
  if (!should_merge_all_flushes()) add_pending_flush(fields.ring_index, fields.last_launch);
  return true;
}

bool file_reader::apply_fields(const end_fields& fields, const entry& /*tail*/) {
  extract_all_segments();
  (record_count_ < fields.record_count ? errors_.missing_records : errors_.surplus_records) +=
      std::max(record_count_, fields.record_count) - std::min(record_count_, fields.record_count);
  record_count_ = unknown_site_record_count_ = 0;
  return true;
}

void file_reader::close_recorder() {
  extract_all_segments();
  errors_.has_end = errors_.has_end && is_at_end_;
  errors_.missing_records += unknown_site_record_count_;
  record_count_ = unknown_site_record_count_ = 0;
}

// The site and arrival orders apply to the entire run, since they are of little use within one
// flush.
bool file_reader::should_merge_all_flushes() const {
  return settings_->order == log_order::site || settings_->order == log_order::arrival;
}

void file_reader::apply_settings(configuration settings) {
  options_.adjust_settings(settings);
  settings_ = std::make_shared<configuration>(std::move(settings));
}

// Returns the ring state for an entry of `launch`. A launch that continues after a flush starts a
// new segment, because it gets a new launch number.
file_reader::ring_state& file_reader::prepare_ring(u32 id, int device, u64 launch) {
  auto ring = rings_.find(id);
  if (pending_ && pending_->ring == id &&
      (launch <= pending_->last_launch ||
       ring->second.added_bytes >= std::min(merged_segment_bytes, budget_.limit_bytes / 4))) {
    extract_pending_flushes();
    ring = rings_.find(id);
  }
  if (ring == rings_.end())
    ring = rings_.emplace(id, ring_state{device, packet_buffer(budget_)}).first;
  return ring->second;
}

// Site metadata is repeated at the end of the file, so a corrupted entry can be recovered there.
const call_site_info* file_reader::find_site(u64 id) {
  const call_site_info* const site = sites_.find(id);
  if (site != nullptr || std::exchange(has_all_sites_, true)) return site;
  for (entry_reader lookahead(file_, entries_.get_offset(), size_);
       auto next = lookahead.read_next();) {
    if (next->kind == entry_kind::site) apply_entry(*next);
  }
  return sites_.find(id);
}

void file_reader::add_pending_flush(u32 ring_id, u64 last_launch) {
  const auto ring = rings_.find(ring_id);
  if (ring == rings_.end()) return;
  const std::set<u64>& launches = ring->second.launches;
  const auto launches_end = launches.upper_bound(last_launch);
  if (launches_end == launches.begin()) return;
  if (pending_ && pending_->ring != ring_id) extract_pending_flushes();
  pending_ = {ring_id, std::max(*std::prev(launches_end), pending_ ? pending_->last_launch : 0),
              last_launch == all_launches};
  const keep_rule& rule = settings_->parsed_keep;
  // This rule counts records per flush, so the flushes cannot be merged.
  if (rule.count != 0 && rule.last && rule.per_site) extract_pending_flushes();
}

void file_reader::extract_pending_flushes() {
  if (!pending_) return;
  const pending_flushes flushes = *std::exchange(pending_, std::nullopt);
  ring_state& ring = rings_.at(flushes.ring);
  extract_segment(ring, flushes.last_launch);
  if (flushes.closes_ring && ring.launches.empty()) rings_.erase(flushes.ring);
}

void file_reader::extract_segment(ring_state& ring, u64 last_launch) {
  const u64 used_bytes = budget_.used_bytes;
  packet_batch batch = ring.buffer.extract_packets(last_launch);
  // The packet vector may use only a small part of its last huge page.
  const u64 slack = std::min(batch.packets.capacity() * sizeof(packet), huge_page_bytes);
  if (options_.retains_segments) budget_.used_bytes = used_bytes + slack;
  batch.sites = sites_.get_owner();
  const auto launches_end = ring.launches.upper_bound(last_launch);
  launch_numbers numbers{{ring.launches.begin(), launches_end}, has_final_launch_numbers_};
  ring.launches.erase(ring.launches.begin(), launches_end);
  ring.latest_launch.reset();
  ring.added_bytes = 0;
  output_.add_batch(ring.device, std::move(batch), settings_, progress_[ring.device],
                    std::move(numbers));
}

void file_reader::extract_all_segments() {
  extract_pending_flushes();
  std::multimap<int, ring_state*> by_device;
  for (auto& [id, ring] : rings_) by_device.emplace(ring.device, &ring);
  for (const auto& [device, ring] : by_device) extract_segment(*ring, all_launches);
  rings_.clear();
}

}  // namespace gridlog::detail
