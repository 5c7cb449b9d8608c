// Decodes one ring's packets and appends them to its packet buffer and to the capture file.
#pragma once

#include "collect/launch_sequencer.hpp"
#include "store/packet_buffer.hpp"

namespace gridlog::detail {

class capture_writer;

class packet_decoder {
 public:
  // `file` may be null.
  packet_decoder(memory_budget& budget, capture_writer* file, int device);

  // Returns memory for the body of the next packet. It is not committed until `decode_packet`.
  u32* reserve_body(u32 word_count) { return arena_.reserve(word_count); }

  // The body must be in the memory from `reserve_body`. Validates the body and `header`, except for
  // the size. A speculative decoder returns false for a packet that depends on earlier packets.
  bool decode_packet(const packet_header& header);

  // Returns a decoder that another thread fills with later packets, which are then committed or
  // discarded.
  [[nodiscard]] packet_decoder create_speculative() const;
  void commit_speculative(packet_decoder& speculative);
  void discard_speculative();

  report& get_statistics() { return buffer_->get_statistics(); }
  [[nodiscard]] const packet_buffer& get_buffer() const { return *buffer_; }
  [[nodiscard]] const launch_sequencer& get_sequencer() const { return sequencer_; }

  // Returns the total number of packets buffered, including those already extracted.
  [[nodiscard]] u64 get_packet_count() const { return packet_count_; }

  // Returns the maximum over the first packet of each buffered group.
  [[nodiscard]] u32 get_max_body_words() const { return max_body_words_; }

  // Calls `packet_buffer::extract_packets` and records the flush in the capture file.
  packet_batch extract_packets(u64 last_launch);

  [[nodiscard]] std::shared_ptr<const void> get_site_owner() const { return sites_.get_owner(); }

  // Discards all packets and losses. Call it after a clone with `writes_file` has returned them.
  void clear() { buffer_->extract_packets(all_launches); }

  // Returns a decoder that shares the buffered packets and appends its own without modifying them.
  [[nodiscard]] packet_decoder clone(memory_budget& budget, bool writes_file) const;

 private:
  // Additional results of decoding the packets of one launch.
  struct group_metadata {
    u32 truncated_string_count = 0;
    std::optional<launch_dimensions> dimensions;
  };

  // The `launch` of its packets is still the %gridid.
  struct speculative_group {
    std::size_t end_index;    // in `speculative_batch_.packets`
    std::size_t chunk_index;  // in `speculative_batch_.chunks`
    packet_statistics statistics = {};
    group_metadata metadata = {};
  };

  packet_decoder() = default;

  [[nodiscard]] bool is_speculative() const { return !buffer_; }
  void append_speculative(const packet& decoded, const group_metadata& metadata);
  bool append_packets(const packet_group& group, const body_chunk& chunk,
                      const group_metadata& metadata);
  bool process_mark(const packet& decoded);

  site_table sites_;
  launch_sequencer sequencer_;
  body_arena arena_;
  std::optional<packet_buffer> buffer_;
  capture_writer* file_ = nullptr;
  packet_route route_;
  u64 packet_count_ = 0;
  u32 max_body_words_ = 0;
  packet_batch speculative_batch_;
  std::vector<speculative_group> speculative_groups_;
  std::vector<u32> scratch_;
};

}  // namespace gridlog::detail
