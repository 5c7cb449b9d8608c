// Packets in arrival order, and the memory for their bodies.
#pragma once

#include <algorithm>
#include <gridlog/report.hpp>

#include "base/memory.hpp"
#include "record/launch_dimensions.hpp"
#include "record/packet.hpp"

namespace gridlog::detail {

class body_arena;
class spill_run;

using body_chunk = std::shared_ptr<const u32>;
inline constexpr std::size_t chunk_words = huge_page_bytes / sizeof(u32);

// As the last launch of a flush, selects all launches.
inline constexpr u64 all_launches = ~u64{0};

// Appends `launch` unless it equals the last element. `sort_launches` removes other duplicates.
inline void append_launch_id(std::vector<u64>& launches, u64 launch) {
  if (launches.empty() || launches.back() != launch) launches.push_back(launch);
}

inline void sort_launches(std::vector<u64>& launches) {
  if (!std::ranges::is_sorted(launches)) std::ranges::sort(launches);
  launches.erase(std::ranges::unique(launches).begin(), launches.end());
}

// Bytes needed per record when records are sorted individually.
inline constexpr u64 sorted_record_bytes = 48;

// Bytes needed to store and sort `source`.
inline u64 get_packet_memory(const packet& source) {
  return source.body_words * sizeof(u32) + 2 * sizeof(packet) + 16 +
         (source.site->has_key ? sorted_record_bytes * count_records_in(source) : 0);
}

struct packet_statistics {
  u64 record_count = 0;
  u64 keyed_record_count = 0;
  u64 memory_bytes = 0;  // sum of `get_packet_memory`
  u32 kind_mask = 0;     // union of `get_kind_bit`

  void add(const packet_statistics& other) {
    *this = {record_count + other.record_count, keyed_record_count + other.keyed_record_count,
             memory_bytes + other.memory_bytes, kind_mask | other.kind_mask};
  }

  // A single keyed record causes all records of its launch to be sorted individually.
  [[nodiscard]] u64 get_sort_memory(bool sorts_each_record) const {
    const bool is_sorted_by_record = sorts_each_record || keyed_record_count != 0;
    return memory_bytes +
           (is_sorted_by_record ? sorted_record_bytes * (record_count - keyed_record_count) : 0);
  }
};

inline packet_statistics get_packet_statistics(const packet& source) {
  const u32 record_count = count_records_in(source);
  return {record_count, source.site->has_key ? record_count : 0, get_packet_memory(source),
          get_kind_bit(source.site->kind)};
}

// Owns or shares all memory that its packets point to.
struct packet_batch {
  large_vector<packet> packets;
  std::vector<body_chunk> chunks;
  std::shared_ptr<const void> sites;
  report statistics;
  std::shared_ptr<const spill_run> spilled = {};  // if set, replaces `packets`
  dimension_list dimensions = {};

  [[nodiscard]] bool empty() const { return packets.empty() && spilled == nullptr; }

  // Chunks must be retained in the order of the packets whose bodies they contain.
  void retain_chunk(const body_chunk& chunk) {
    if (chunks.empty() || chunks.back() != chunk) chunks.push_back(chunk);
  }

  void append(std::span<const packet> new_packets, const body_chunk& chunk);
  void append(const packet& source, const body_chunk& chunk) { append({&source, 1}, chunk); }

  // Appends a copy of the records in `lane_mask`, and adds their count to `statistics`.
  void append_copy(const packet& source, u32 lane_mask, body_arena& arena);

  // Calls `visit` with each of `packets` and the chunk that contains its body.
  template <class Visit>
  void for_each_packet(Visit visit) const {
    auto chunk = chunks.begin();
    for (const packet& source : packets) {
      while (source.body < chunk->get() || source.body >= chunk->get() + chunk_words) ++chunk;
      visit(source, *chunk);
    }
  }
};

// A bump allocator for packet bodies. Batches may share the committed range of a chunk.
class body_arena {
 public:
  body_arena() = default;
  body_arena(const body_arena& /*other*/) {}  // a copy starts its own chunk
  body_arena(body_arena&&) = default;

  // The next call reuses the same memory unless `commit` is called first.
  u32* reserve(u32 word_count);
  [[nodiscard]] u32* get_reservation() const { return start_ + used_; }
  void commit(u32 word_count) { used_ += word_count; }

  // Copies the records in `lane_mask` into a new reservation, without committing it.
  packet copy_packet(const packet& source, u32 lane_mask);

  // `rollback` frees what was committed in the current chunk since `set_checkpoint`.
  void set_checkpoint() { checkpoint_ = used_; }
  void rollback() { used_ = checkpoint_; }

  [[nodiscard]] const body_chunk& get_chunk() const { return chunk_; }

 private:
  body_chunk chunk_;
  u32* start_ = nullptr;  // of the chunk
  std::size_t used_ = 0;
  std::size_t checkpoint_ = 0;
};

}  // namespace gridlog::detail
