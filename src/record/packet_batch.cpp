#include "record/packet_batch.hpp"

#include "record/packet_body.hpp"

namespace gridlog::detail {
namespace {

std::size_t get_grown_capacity(std::size_t packet_count) {
  constexpr std::size_t packets_per_page = huge_page_bytes / sizeof(packet);
  if (packet_count < 1024) return std::max<std::size_t>(8 * packet_count, 16);
  if (packet_count < packets_per_page) return packets_per_page;
  return packet_count * (packet_count < 100 * packets_per_page ? 12 : 2);
}

}  // namespace

void packet_batch::append(std::span<const packet> new_packets, const body_chunk& chunk) {
  retain_chunk(chunk);
  // Untouched pages cost nothing, whereas each reallocation copies the entire vector.
  if (const std::size_t size = packets.size() + new_packets.size(); size > packets.capacity()) {
    packets.reserve(get_grown_capacity(size - 1));
  }
  for (const packet& source : new_packets) packets.push_back(source);
}

void packet_batch::append_copy(const packet& source, u32 lane_mask, body_arena& arena) {
  const packet copy = arena.copy_packet(source, lane_mask);
  arena.commit(copy.body_words);
  append(copy, arena.get_chunk());
  statistics.records += count_records_in(copy);
}

u32* body_arena::reserve(u32 word_count) {
  if (chunk_ == nullptr || used_ + word_count >= chunk_words) {
    auto* const start = static_cast<u32*>(allocate_large(huge_page_bytes));
    chunk_.reset(start, [](u32* chunk) { deallocate_large(chunk, huge_page_bytes); });
    start_ = start;
    used_ = checkpoint_ = 0;
  }
  return get_reservation();
}

packet body_arena::copy_packet(const packet& source, u32 lane_mask) {
  u32* const body = reserve(source.body_words);
  packet result = source;
  result.body = body;
  result.lane_mask = lane_mask;
  result.body_words = copy_body(source, lane_mask, body) & 0xfffff;
  return result;
}

}  // namespace gridlog::detail
