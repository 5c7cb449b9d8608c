// A ring. The input is its words with no XOR mask, and its first word also chooses the views.
#include "collect/ring_reader.hpp"
#include "fuzz.hpp"

namespace {

void repair_packets(std::span<u32> words) {
  for (u32 at = 0; at + header_words <= words.size();) {
    packet_header header{};
    std::memcpy(&header, &words[at], sizeof header);
    const u32 size = packet_size_info::unpack(header.size_info).word_count;
    if (size < header_words || size > words.size() - at) {
      at += packet_alignment;
      continue;
    }
    const std::span<u32> packet = words.subspan(at, size);
    packet[0] = compute_header_checksum(header, at) +
                sum_checksum_terms(packet.subspan(header_words), header_words);
    packet[1] = at;
    for (u32& word : packet) word ^= get_xor_mask(at);
    at += get_padded_words(size);
  }
}

}  // namespace

void test_input(std::string_view bytes) {
  std::vector<u32> words = to_words(bytes);
  if (words.empty() || words.size() > max_packet_words) return;
  const u32 views = words[0];
  repair_packets(words);
  static std::vector<u32> ring(2 * std::size_t{max_packet_words});
  std::ranges::copy(words, ring.begin());

  static memory_budget budget = make_memory_budget(resolve_settings({}));
  packet_decoder decoder(budget, nullptr, 0);
  ring_reader(ring.data(), max_packet_words).scan_packets(0, words.size(), decoder);
  std::fill_n(ring.begin(), words.size(), 0);
  exercise_capture(decoder.extract_packets(all_launches), views);
}
