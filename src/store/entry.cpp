#include "store/entry.hpp"

#include "record/packet_body.hpp"

namespace gridlog::detail {

void append_packet(std::vector<u32>& output, const packet& source, u32 lane_mask,
                   packet_route route) {
  const block_index_and_count block_info = block_index_and_count::unpack(source.packed_block);
  const packet_fields fields{source.launch,
                             block_info.block_index,
                             source.site->id,
                             static_cast<u32>(block_info.block_count),
                             lane_mask,
                             source.phase,
                             source.warp_phase,
                             route.ring_index,
                             static_cast<short>(route.device),
                             static_cast<u8>(source.warp),
                             static_cast<u8>(source.warp_count)};
  append_entry(output, fields, source.body_words,
               [&](u32* body) { return copy_body(source, lane_mask, body); });
}

bool is_valid_packet(const packet_fields& fields) {
  return fields.lane_mask != 0 && fields.launch != ~u64{0} && fields.warp < fields.warp_count &&
         fields.warp_count <= max_block_warps &&
         fields.block_count <= block_index_and_count::max_block_count &&
         fields.block <
             (fields.block_count == 0 ? block_index_and_count::has_count_bit : fields.block_count);
}

}  // namespace gridlog::detail
