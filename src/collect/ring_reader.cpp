#include "collect/ring_reader.hpp"

#include <algorithm>
#include <array>

namespace gridlog::detail {
namespace {

// Device writes go to main memory, and the hardware prefetcher stops at each 4 KiB boundary.
constexpr u32 prefetch_words = 1024;
constexpr u32 cache_line_words = 16;

constexpr u32 vector_words = 4;

// Writers may be storing to `source` concurrently. The race is intentional: each word is read once,
// and only the copy is validated and used. Rounds `word_count` up to a multiple of `vector_words`.
__attribute__((no_sanitize("thread"))) void copy_racy_words(u32* destination, const u32* source,
                                                            u32 word_count, u32 xor_mask) {
  using word_vector [[gnu::vector_size(vector_words * sizeof(u32)), gnu::may_alias]] = u32;
  for (u32 i = 0; i < word_count; i += vector_words) {
    const word_vector copy = *reinterpret_cast<const volatile word_vector*>(source + i) ^ xor_mask;
    __builtin_memcpy(destination + i, &copy, sizeof copy);
  }
}

}  // namespace

bool ring_reader::has_position_tag(u64 position) const {
  const auto position_tag = static_cast<u32>(position);
  return (__atomic_load_n(get_address(position) + 1, __ATOMIC_RELAXED) ^
          get_xor_mask(position_tag)) == position_tag;
}

bool ring_reader::is_nearly_full(u64 tail) const {
  const u64 end = tail + capacity_;
  for (u64 position = end - std::min(capacity_, 2 * max_packet_words); position < end;
       position += packet_alignment) {
    if (has_position_tag(position)) return true;
  }
  return false;
}

u32 ring_reader::read_packet(u64 position, packet_decoder& decoder) const {
  if (!has_position_tag(position)) return 0;
  const u32* const packet_start = get_address(position);
  const u32 xor_mask = get_xor_mask(static_cast<u32>(position));
  std::array<u32, header_words> header_copy{};
  copy_racy_words(header_copy.data(), packet_start, header_words, xor_mask);
  const auto header = std::bit_cast<packet_header>(header_copy);
  const u32 word_count = packet_size_info::unpack(header.size_info).word_count;
  if (word_count < header_words || word_count > max_packet_words) return 0;

  const u32 body_words = word_count - header_words;
  u32* const body = decoder.reserve_body(body_words + vector_words);
  for (u32 i = 0; i < std::min(word_count, prefetch_words); i += cache_line_words) {
    __builtin_prefetch(packet_start + prefetch_words + i);
    __builtin_prefetch(body + prefetch_words + i, 1);
  }
  copy_racy_words(body, packet_start + header_words, body_words, xor_mask);
  const u32 checksum = compute_header_checksum(header, position) +
                       sum_checksum_terms({body, body_words}, header_words);
  if (checksum != header.checksum || !decoder.decode_packet(header)) return 0;
  return get_padded_words(word_count);
}

u64 ring_reader::read_in_order(u64 begin_position, u64 end_position, packet_decoder& decoder) const
    try {
  while (begin_position < end_position) {
    const u32 word_count = read_packet(begin_position, decoder);
    if (word_count == 0) break;
    begin_position += word_count;
  }
  return begin_position;
} catch (const std::bad_alloc&) {
  return begin_position;
}

ring_reader::position_range ring_reader::read_from_first_valid(u64 begin_position, u64 end_position,
                                                               u32 max_scan_words,
                                                               packet_decoder& decoder) const {
  for (u64 begin = begin_position; begin < std::min(end_position, begin_position + max_scan_words);
       begin += packet_alignment) {
    const u64 end = read_in_order(begin, end_position, decoder);
    if (end != begin) return {begin, end};
  }
  return {};
}

ring_reader::scan_result ring_reader::scan_packets(u64 begin_position, u64 end_position,
                                                   packet_decoder& decoder) const {
  scan_result result{begin_position, 0};
  for (u64 position = begin_position;
       position < std::min(end_position, begin_position + capacity_);) {
    u32 word_count = 0;
    try {
      word_count = read_packet(position, decoder);
    } catch (const std::bad_alloc&) {
      decoder.get_statistics().at_least = true;
    }
    if (word_count == 0) {
      result.gap_count += position == result.end ? 1 : 0;
      position += packet_alignment;
    } else {
      position += word_count;
      result.end = position;
    }
  }
  return result;
}

namespace {

// Longer than most packets, but short enough to scan quickly where nothing has been written yet.
constexpr u32 min_scan_words = 4096;

}  // namespace

backlog_reader::backlog_reader(packet_decoder& decoder, unsigned thread_count) : decoder_(decoder) {
  for (unsigned i = 1; i < thread_count; ++i)
    speculative_slices_.push_back({decoder.create_speculative(), {}});
}

u64 backlog_reader::read_in_order(const ring_reader& reader, u64 begin_position, u64 end_position) {
  const auto get_slice_start = [&](std::size_t index) {
    return std::min(end_position, begin_position + index * slice_words);
  };
  const u32 max_scan_words = min_scan_words + decoder_.get_max_body_words();
  u64 end = begin_position;
  const std::size_t slice_count = speculative_slices_.size() + 1;
  parallel_for(slice_count, slice_count, [&](std::size_t index) noexcept {
    if (index == 0) {
      end = reader.read_in_order(begin_position, get_slice_start(1), decoder_);
    } else {
      slice& current_slice = speculative_slices_[index - 1];
      current_slice.decoded_range =
          reader.read_from_first_valid(get_slice_start(index), get_slice_start(index + 1),
                                       max_scan_words, current_slice.speculative);
    }
  });
  for (slice& current_slice : speculative_slices_) {
    if (current_slice.decoded_range.begin == end) {
      decoder_.commit_speculative(current_slice.speculative);
      end = current_slice.decoded_range.end;
    } else {
      current_slice.speculative.discard_speculative();
    }
  }
  return end;
}

}  // namespace gridlog::detail
