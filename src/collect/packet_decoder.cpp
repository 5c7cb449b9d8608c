#include "collect/packet_decoder.hpp"

#include <algorithm>
#include <utility>

#include "record/packet_body.hpp"
#include "store/capture_writer.hpp"

namespace gridlog::detail {

packet_decoder::packet_decoder(memory_budget& budget, capture_writer* file, int device)
    : buffer_(std::in_place, budget),
      file_(file),
      route_{file != nullptr ? file->add_ring() : 0, device} {}

bool packet_decoder::decode_packet(const packet_header& header) {
  const packet_size_info size_info = packet_size_info::unpack(header.size_info);
  std::span<u32> body(arena_.get_reservation(), size_info.word_count - header_words);
  group_metadata metadata;
  if (size_info.has_dimensions && body.size() >= dimension_words) {
    const std::span<u32> words = body.last(dimension_words);
    metadata.dimensions = {words[0], words[1], words[2]};
    body = body.first(body.size() - dimension_words);
  }
  if (size_info.has_metadata && !body.empty() && body.back() <= body.size()) {
    sites_.register_site(header.site, body.last(body.back()));
    body = body.first(body.size() - body.back());
  }
  packet decoded{header.launch,
                 header.packed_block,
                 body.data(),
                 sites_.find(header.site),
                 header.lane_mask,
                 header.phase,
                 header.warp_phase,
                 size_info.warp & 31,
                 size_info.warp_count & 63,
                 static_cast<u32>(body.size()) & 0xfffff};
  const body_check_result check_result =
      decoded.site == nullptr
          ? body_check_result{}
          : gather_strings(*decoded.site, count_records_in(decoded), body, scratch_);
  metadata.truncated_string_count = check_result.truncated_string_count;
  if (is_speculative()) {
    if (!check_result.is_valid || is_mark(decoded.site->kind)) return false;
    append_speculative(decoded, metadata);
    arena_.commit(decoded.body_words);
  } else if (!check_result.is_valid) {
    get_statistics().damaged += std::max(count_records_in(decoded), 1U);
  } else if (process_mark(decoded) &&
             append_packets(make_packet_group(decoded), arena_.get_chunk(), metadata)) {
    arena_.commit(decoded.body_words);
  }
  return true;
}

// A single thread commits all speculative batches, so as much as possible is aggregated here.
void packet_decoder::append_speculative(const packet& decoded, const group_metadata& metadata) {
  // A group may exceed the memory limit by this many bytes.
  constexpr u64 max_group_bytes = u64{32} << 10;
  const bool starts_group = speculative_groups_.empty() ||
                            speculative_groups_.back().statistics.memory_bytes >= max_group_bytes ||
                            speculative_batch_.packets.back().launch != decoded.launch ||
                            speculative_batch_.chunks.back() != arena_.get_chunk();
  speculative_batch_.append(decoded, arena_.get_chunk());
  if (starts_group)
    speculative_groups_.push_back(
        {0, speculative_batch_.chunks.size() - 1, {}, {0, metadata.dimensions}});
  speculative_group& group = speculative_groups_.back();
  group.end_index = speculative_batch_.packets.size();
  group.statistics.add(get_packet_statistics(decoded));
  group.metadata.truncated_string_count += metadata.truncated_string_count;
}

// Returns false for a mark that produces no output.
bool packet_decoder::process_mark(const packet& decoded) {
  if (!is_mark(decoded.site->kind)) return true;
  const lane_arguments arguments(decoded, 0);
  if (decoded.site->kind == site_kind::replay_mark) {
    sequencer_.begin_replay(decoded.launch, arguments(0).bits, arguments(1).bits);
    return false;
  }
  sequencer_.begin_unknown_replay(decoded.launch);
  return arguments(0).bits != 0;
}

// Returns true if the packets were buffered. The memory of their bodies must then not be reused.
bool packet_decoder::append_packets(const packet_group& group, const body_chunk& chunk,
                                    const group_metadata& metadata) try {
  const u64 launch = sequencer_.get_sequence_number(group.packets[0].launch);
  if (metadata.dimensions && buffer_->set_dimensions(launch, *metadata.dimensions) &&
      file_ != nullptr) {
    file_->add_dimensions(launch, *metadata.dimensions, route_);
  }
  for (packet& source : group.packets) {
    source.launch = launch;
    if (file_ != nullptr) file_->add_packet(source, route_);
  }
  if (!buffer_->add_packets(group, chunk)) return false;
  get_statistics().cut_strings += metadata.truncated_string_count;
  packet_count_ += group.packets.size();
  max_body_words_ = std::max<u32>(max_body_words_, group.packets[0].body_words);
  return true;
} catch (const std::bad_alloc&) {
  get_statistics().over_limit += group.statistics.record_count;
  get_statistics().at_least = true;  // they may also be missing from the capture file
  return false;
}

packet_decoder packet_decoder::create_speculative() const {
  packet_decoder speculative;
  speculative.sites_ = sites_;
  return speculative;
}

void packet_decoder::commit_speculative(packet_decoder& speculative) {
  std::size_t begin_index = 0;
  for (const auto& [end_index, chunk_index, statistics, metadata] :
       speculative.speculative_groups_) {
    const auto packets = std::span(speculative.speculative_batch_.packets)
                             .first(end_index)
                             .subspan(std::exchange(begin_index, end_index));
    if (append_packets({packets, statistics}, speculative.speculative_batch_.chunks[chunk_index],
                       metadata))
      speculative.arena_.set_checkpoint();
  }
  speculative.discard_speculative();
}

void packet_decoder::discard_speculative() {
  speculative_batch_.packets.clear();
  speculative_batch_.chunks.clear();
  speculative_groups_.clear();
  arena_.rollback();
}

packet_batch packet_decoder::extract_packets(u64 last_launch) {
  packet_batch extracted = buffer_->extract_packets(last_launch);
  extracted.sites = sites_.get_owner();
  report file_statistics = extracted.statistics;
  file_statistics.records += std::exchange(file_statistics.over_limit, 0);
  if (file_ != nullptr) file_->add_flush(route_.ring_index, last_launch, file_statistics);
  return extracted;
}

packet_decoder packet_decoder::clone(memory_budget& budget, bool writes_file) const {
  packet_decoder copy = *this;
  copy.buffer_->set_budget(budget);
  if (!writes_file) copy.file_ = nullptr;
  return copy;
}

}  // namespace gridlog::detail
