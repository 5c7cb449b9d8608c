// Writes one call to the ring. `Hardware` is `cuda_hardware` or `cpu_hardware`.
#pragma once

#include <gridlog/device/arguments/fields.hpp>
#include <gridlog/device/writer/filter.hpp>
#include <gridlog/device/writer/phase.hpp>
#include <gridlog/device/writer/reserve.hpp>
#include <gridlog/device/writer/site.hpp>

namespace gridlog::detail {

// Returns the address in the ring of the packet at `position_tag`, whose low bits may hold flags.
GRIDLOG_DETAIL_DEVICE u32* get_packet_address(const ring_view& ring, u32 position_tag) {
  return ring.words + (position_tag & ring.offset_mask);
}

template <class Hardware>
GRIDLOG_DETAIL_DEVICE void store_header_words(u32 position_tag, u32 index, u32 a, u32 b, u32 c,
                                              u32 d) {
  const u32 xor_mask = get_xor_mask(position_tag);
  Hardware::store_four_words(get_packet_address(Hardware::get_ring(), position_tag) + index,
                             a ^ xor_mask, b ^ xor_mask, c ^ xor_mask, d ^ xor_mask);
}

// Stores the launch dimensions at word `index` of the packet. Returns the sum of their checksum
// terms.
template <class Hardware>
GRIDLOG_DETAIL_DEVICE u32 store_dimensions(u32 position_tag, u32 index) {
  packet_cursor<Hardware> cursor{get_packet_address(Hardware::get_ring(), position_tag),
                                 get_xor_mask(position_tag),
                                 0,
                                 0,
                                 0,
                                 0};
  const launch_dimensions dimensions = Hardware::get_dimensions();
  cursor.store_word(index, dimensions.grid_x);
  cursor.store_word(index + 1, dimensions.grid_y);
  cursor.store_word(index + 2, dimensions.block_xy);
  return cursor.checksum;
}

// Reserves a packet and stores all of its header except the first four words. Sets those four in
// `header`, with a checksum that covers only the header. If the packet is dropped, sets
// `header.position_tag` to `reservation_dropped`.
template <class Hardware>
GRIDLOG_DETAIL_DEVICE void begin_packet(packet_header& header, u32 word_count, bool has_metadata) {
  const ring_view& ring = Hardware::get_ring();
  if (Hardware::is_multidimensional()) word_count += dimension_words;
  const u64 position =
      reserve_packet<Hardware>(ring, get_padded_words(word_count), header.lane_mask);
  const auto get_low_word = [](u64 value) { return static_cast<u32>(value); };
  header.position_tag = get_low_word(position);
  if (header.position_tag == reservation_dropped) return;
  // This statement order minimizes register usage among those measured.
  header.launch = Hardware::get_grid_id();
  store_header_words<Hardware>(header.position_tag, 4, get_low_word(header.site),
                               get_low_word(header.site >> 32), get_low_word(header.launch),
                               get_low_word(header.launch >> 32));
  header.size_info =
      packet_size_info{word_count, Hardware::get_warp_index(), Hardware::get_warp_count(),
                       has_metadata, Hardware::is_multidimensional()}
          .pack();
  header.phase = Hardware::load_phase(get_phase_counter<Hardware, barrier_scope::block>());
  header.warp_phase = Hardware::load_phase(get_phase_counter<Hardware, barrier_scope::warp>());
  header.packed_block =
      block_index_and_count{Hardware::get_block_index(), Hardware::get_block_count()}.pack();
  store_header_words<Hardware>(header.position_tag, 8, get_low_word(header.packed_block),
                               get_low_word(header.packed_block >> 32), header.phase,
                               header.warp_phase);
  header.checksum = compute_header_checksum(header, position);
  if (has_metadata) header.position_tag |= reservation_has_metadata;
}

// All lanes in `lane_mask` call this together. With a host ring, no lane returns before the
// complete packet is visible to the host.
template <class Hardware, class Site, class... Fields>
GRIDLOG_DETAIL_DEVICE GRIDLOG_DETAIL_LIMIT_REGISTERS void write_packet(const Site& site,
                                                                       u32 lane_mask,
                                                                       u32 column_count,
                                                                       Fields&... fields) {
  const ring_view& ring = Hardware::get_ring();
  const u32 lane_count = Hardware::popcount(lane_mask);
  const u32 rank = get_rank_in_mask<Hardware>(lane_mask);
  const u32 first_string = header_words + column_count * lane_count;
  u32 word_count = first_string;
  if constexpr ((Fields::may_be_string || ...)) {
    u32 string_words = 0;
    ((string_words += fields.template deduplicate_strings<Hardware>(lane_mask)), ...);
    word_count += Hardware::reduce_add(lane_mask, string_words);
  }

  packet_header header{};
  header.lane_mask = lane_mask;
  header.site = site.id;
  if (rank == 0) {
    const bool has_metadata = Hardware::load_cached_flag(site.get_metadata_flag()) !=
                              site.get_generation_tag(ring.generation);
    begin_packet<Hardware>(
        header, has_metadata ? word_count + site.metadata_word_count : word_count, has_metadata);
  }
  const u32 position_tag = Hardware::shuffle_from_leader(lane_mask, header.position_tag);
  if (position_tag == reservation_dropped) return;
  const bool has_metadata = (position_tag & reservation_has_metadata) != 0;

  packet_cursor<Hardware> cursor{get_packet_address(ring, position_tag),
                                 get_xor_mask(position_tag),
                                 lane_mask,
                                 header_words + rank,
                                 first_string,
                                 header.checksum};
  (fields.write(cursor), ...);
  if (has_metadata) {
    GRIDLOG_DETAIL_ROLLED
    for (u32 i = rank; i < site.metadata_word_count; i += lane_count)
      cursor.store_word(word_count + i, site.get_metadata_word(i));
  }
  u32 checksum = Hardware::reduce_add(lane_mask, cursor.checksum);
  if (rank == 0) {
    if (const packet_size_info size_info = packet_size_info::unpack(header.size_info);
        size_info.has_dimensions) {
      checksum += store_dimensions<Hardware>(position_tag, size_info.word_count - dimension_words);
    }
    store_header_words<Hardware>(position_tag, 0, checksum,
                                 position_tag & ~reservation_has_metadata, header.size_info,
                                 lane_mask);
  }
  if (ring.mode != ring_mode::bounded) Hardware::fence_to_host();
  Hardware::sync_warp(lane_mask);
  if (!has_metadata) return;
  Hardware::store_to_host(&Hardware::prevent_hoisting(ring.control_block)->has_records, 1);
  Hardware::fence_to_host();
  Hardware::store_cached_flag(site.get_metadata_flag(), site.get_generation_tag(ring.generation));
}

// Requires that `should_record` returned true.
template <class Hardware, class Site, class... Fields>
GRIDLOG_DETAIL_DEVICE void write_fields(const Site& site, Fields... fields) {
  record_size size;
  (fields.measure(size), ...);

  // Converged lanes may be at different sites, if the compiler merged similar branches.
  const u32 lane_mask = Hardware::match_any(Hardware::get_active_mask(), site.id);
  if constexpr ((Fields::max_words + ... + 0) <= max_warp_record_words) {
    write_packet<Hardware>(site, lane_mask, size.column_count, fields...);
  } else {
    // Lanes write sequentially: a lane must not hold a reservation while the warp waits for a later
    // one.
    const bool fits_one_packet =
        Hardware::reduce_add(lane_mask, size.column_count + size.string_words) <=
        max_warp_record_words * warp_lanes;
    GRIDLOG_DETAIL_ROLLED
    for (u32 remaining_mask = lane_mask; remaining_mask != 0;) {
      const u32 packet_mask =
          fits_one_packet ? remaining_mask : remaining_mask & (0 - remaining_mask);
      if ((packet_mask >> Hardware::get_lane_index() & 1) != 0) {
        write_packet<Hardware>(site, packet_mask, size.column_count, fields...);
      }
      Hardware::sync_warp(lane_mask);
      remaining_mask ^= packet_mask;
    }
  }
}

template <class Hardware, class Site, u32... Index, class... Arguments>
GRIDLOG_DETAIL_DEVICE void write_call(index_sequence<Index...> /*unused*/, Arguments... arguments) {
  if (!should_record<Hardware, Site>()) return;
  write_fields<Hardware>(
      Site{},
      make_field<Site::template type<Index>, Site::template precision<Index>>(arguments)...);
}

// Call after writing the record, so that the record is visible to a host that observes the flag.
template <class Hardware>
GRIDLOG_DETAIL_DEVICE void set_check_failed_flag() {
  const ring_view& ring = Hardware::get_ring();
  if (ring.generation == 0) return;
  Hardware::store_to_host(&Hardware::prevent_hoisting(ring.control_block)->check_failed, 1);
  Hardware::fence_to_host();
}

template <class Hardware, class Site, class... Fields>
GRIDLOG_DETAIL_DEVICE void write_typed(Fields... fields) {
  if (should_record<Hardware, Site>()) write_fields<Hardware>(Site{}, fields...);
  if constexpr (is_check(Site::kind)) set_check_failed_flag<Hardware>();
  if constexpr (Site::kind == site_kind::assertion) Hardware::trap();
}

}  // namespace gridlog::detail
