// The layout of a capture file, as specified in docs/file-format.md: a `file_header` followed by
// entries. An entry is an `entry_header`, the fields of its kind, and a variable-length tail of
// words.
//
// Files from every release must remain readable. Any change to these structs, to site metadata or
// to a packet's body requires a new `file_version` and a reader for the old one.
#pragma once

#include <array>
#include <cstring>
#include <optional>
#include <span>
#include <vector>

#include "record/packet.hpp"

namespace gridlog::detail {

static_assert(std::endian::native == std::endian::little);

inline constexpr u32 file_version = 1;

struct file_header {
  std::array<char, 8> magic{'\x89', 'G', 'L', 'O', 'G', '\r', '\n', '\x1a'};
  u32 version = file_version;
  u32 inverted_version = ~file_version;
};

enum class entry_kind : u8 { run = 1, site, packet, flush, end, dimensions = 128 };

// Readers skip unknown kinds greater than or equal to this value.
inline constexpr u8 first_optional_kind = 128;

inline constexpr u32 entry_magic = 0x4c47e7;
inline constexpr u32 max_entry_words = max_packet_words + 16;

struct entry_header {
  u32 tag;         // kind << 24 | `entry_magic`
  u32 word_count;  // excluding this header
  u32 checksum;
};

// Resets launch numbers and first-N counts. The tail is the prefix followed by the filter.
struct run_fields {
  static constexpr entry_kind kind = entry_kind::run;
  u64 keep_count;
  u64 tile_cells;
  u32 rank;
  u32 process_id;
  u32 prefix_bytes;
  u32 filter_bytes;
  u8 min_level;
  u8 keeps_last;
  u8 keeps_per_site;
  u8 collapse;
  u8 table;
  u8 is_numbered;     // packets contain final launch numbers, not only sort keys
  u8 is_first_run;    // of a recorder; ring indices restart at 0
  u8 has_dimensions;  // every 2-D or 3-D launch has a `dimensions` entry; 0 before release 0.7.0
};

// The tail is the site metadata.
struct site_fields {
  static constexpr entry_kind kind = entry_kind::site;
  u64 id;
};

// The tail is the packet body, after `gather_strings`.
struct packet_fields {
  static constexpr entry_kind kind = entry_kind::packet;
  u64 launch;
  u64 block;
  u64 site_id;
  u32 block_count;
  u32 lane_mask;
  u32 phase;
  u32 warp_phase;
  u32 ring_index;
  short device;
  u8 warp;
  u8 warp_count;
};

// The ring's pending packets, up to `last_launch`, were sorted together. The tail is the fault
// message.
struct flush_fields {
  static constexpr entry_kind kind = entry_kind::flush;
  u64 last_launch;
  u64 dropped;
  u64 over_limit;
  u64 damaged;
  u32 ring_index;
  unsigned short fault_bytes;
  u8 at_least;
  u8 reserved;
};

// Precedes the first packet of a 2-D or 3-D launch in each flush.
struct dimensions_fields {
  static constexpr entry_kind kind = entry_kind::dimensions;
  u64 launch;
  launch_dimensions dimensions;
  u32 ring_index;
  int device;
  u32 reserved;
};

struct end_fields {
  static constexpr entry_kind kind = entry_kind::end;
  u64 record_count;  // since the last end entry
};

inline u32 compute_entry_checksum(const entry_header& header, std::span<const u32> words) {
  return compute_checksum_term(header.tag, 0) + compute_checksum_term(header.word_count, 1) +
         sum_checksum_terms(words, 2);
}

// `write_tail` receives a zeroed buffer of `max_tail_words` and returns the number of words used.
template <class Fields, class WriteTail>
void append_entry(std::vector<u32>& output, const Fields& fields, std::size_t max_tail_words,
                  WriteTail write_tail) {
  static_assert(std::has_unique_object_representations_v<Fields>);
  const std::size_t header_index = output.size();
  const std::size_t fields_index = header_index + sizeof(entry_header) / sizeof(u32);
  const std::size_t tail_index = fields_index + sizeof fields / sizeof(u32);
  output.resize(tail_index + max_tail_words);
  std::memcpy(&output[fields_index], &fields, sizeof fields);
  output.resize(tail_index + write_tail(output.data() + tail_index));
  entry_header header{entry_magic | static_cast<u32>(Fields::kind) << 24,
                      static_cast<u32>(output.size() - fields_index), 0};
  header.checksum = compute_entry_checksum(header, std::span(output).subspan(fields_index));
  std::memcpy(&output[header_index], &header, sizeof header);
}

template <class Fields>
void append_entry(std::vector<u32>& output, const Fields& fields, std::string_view tail = {}) {
  const u32 word_count = get_word_count(static_cast<u32>(tail.size()));
  append_entry(output, fields, word_count, [&](u32* destination) {
    tail.copy(reinterpret_cast<char*>(destination), tail.size());
    return word_count;
  });
}

// Identifies the ring that a packet was read from.
struct packet_route {
  u32 ring_index = 0;
  int device = 0;
};

// Appends a packet entry that contains only the records in `lane_mask`.
void append_packet(std::vector<u32>& output, const packet& source, u32 lane_mask,
                   packet_route route = {});

// An entry with a valid checksum. Its contents are not validated.
struct entry {
  entry_kind kind;
  std::span<const u32> words;

  // Removes `Fields` from the front of `words`. Returns nullopt if `words` is too short.
  template <class Fields>
  std::optional<Fields> pop_fields() {
    Fields fields;
    if (words.size_bytes() < sizeof fields) return std::nullopt;
    std::memcpy(static_cast<void*>(&fields), words.data(), sizeof fields);
    words = words.subspan(sizeof fields / sizeof(u32));
    return fields;
  }

  [[nodiscard]] std::string_view get_bytes() const {
    return {reinterpret_cast<const char*>(words.data()), words.size_bytes()};
  }
};

// Returns whether a kernel could have written `fields`. Does not check `compute_site_id`.
bool is_valid_packet(const packet_fields& fields);

// The result points to `body` and does not own it.
inline packet make_packet(const packet_fields& fields, const call_site_info& site,
                          std::span<const u32> body) {
  const u64 block_count = fields.block_count == 0 ? ~u64{0} : fields.block_count;
  return {fields.launch,
          block_index_and_count{fields.block, block_count}.pack(),
          body.data(),
          &site,
          fields.lane_mask,
          fields.phase,
          fields.warp_phase,
          fields.warp & 31U,
          fields.warp_count & 63U,
          static_cast<u32>(body.size()) & 0xfffff};
}

}  // namespace gridlog::detail
