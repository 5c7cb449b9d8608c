// The host side against packets from a real GPU, intact and damaged.
#include <doctest/doctest.h>

#include "fixtures/images.hpp"
#include "support/shell.hpp"
#include "support/test_ring.hpp"

namespace {

using namespace gridlog::detail;

struct loaded_image {
  explicit loaded_image(unsigned seed, int device = 0)
      : source(std::make_shared<test_ring>(device)) {
    const std::string bytes =
        read_file(std::filesystem::path(FIXTURES) / get_image_file_name(seed));
    REQUIRE(!bytes.empty());
    std::memcpy(source->get_host_words(), bytes.data(), bytes.size());
    source->counters.reserved_head = bytes.size() / sizeof(u32);
  }

  [[nodiscard]] u32 get_word(const u32* packet, u32 index) const {
    return packet[index] ^ get_xor_mask(static_cast<u32>(packet - source->get_host_words()));
  }

  [[nodiscard]] std::size_t count_records(const u32* packet) const {
    return static_cast<std::size_t>(std::popcount(get_word(packet, 3)));
  }

  // A packet in the middle that carries no site metadata.
  [[nodiscard]] u32* find_plain_packet() const {
    u32* packet = source->get_host_words();
    for (const u32* const middle = packet + source->counters.reserved_head / 2;;) {
      const packet_size_info shape = packet_size_info::unpack(get_word(packet, 2));
      REQUIRE(shape.word_count != 0);
      if (packet >= middle && !shape.has_metadata && shape.word_count > header_words + 8)
        return packet;
      packet += get_padded_words(shape.word_count);
    }
  }

  [[nodiscard]] gridlog::capture read_capture() const {
    collector rings(resolve_settings({}));
    rings.add_ring(source);
    return drain(rings);
  }

  std::shared_ptr<test_ring> source;
};

}  // namespace

TEST_CASE("each ring image gives the text of the sequential model") {
  for (const unsigned seed : image_seeds) {
    const gridlog::capture log = loaded_image(seed).read_capture();
    CHECK(log.report().ok());
    CHECK(describe_difference(log.text(), get_expected_text(make_image_program(seed))) == "");
  }
}

TEST_CASE("rings are extracted in device order") {
  collector rings(resolve_settings({}));
  rings.add_ring(loaded_image(1, 1).source);
  rings.add_ring(loaded_image(2, 0).source);
  CHECK(describe_difference(drain(rings).text(), get_expected_text(make_image_program(2)) +
                                                     get_expected_text(make_image_program(1))) ==
        "");
}

TEST_CASE("a change to any word loses that packet alone, and is reported") {
  const loaded_image image(1);
  u32* const packet = image.find_plain_packet();
  const std::size_t intact_count =
      get_expected_records(make_image_program(1)).size() - image.count_records(packet);
  const u32 words = packet_size_info::unpack(image.get_word(packet, 2)).word_count;
  for (u32 word = 0; word < words; ++word) {
    packet[word] ^= 1U << word % 32;
    const gridlog::capture log = image.read_capture();
    packet[word] ^= 1U << word % 32;
    CHECK(log.size() == intact_count);
    CHECK(log.report().damaged == 1);
    CHECK(log.report().at_least);
  }
}

TEST_CASE("packets beyond an unfinished one reach a snapshot, and a dump after a fault") {
  const loaded_image image(2);
  u32* const packet = image.find_plain_packet();
  const std::size_t intact_count =
      get_expected_records(make_image_program(2)).size() - image.count_records(packet);
  // Two sign flips cancel in a linear checksum.
  packet[header_words] ^= 1U << 31;
  packet[header_words + 1] ^= 1U << 31;
  collector rings(resolve_settings({}));
  rings.add_ring(image.source);
  CHECK(sort_batches(rings.extract_batches(gridlog::detail::extraction_mode::snapshot)).size() ==
        intact_count);

  image.source->has_faulted = true;
  const gridlog::capture log = drain(rings);
  CHECK(log.size() == intact_count);
  CHECK(log.report().lost() == 0);
  CHECK(std::string(log.report().fault) == "a fault");
  CHECK(drain(rings).empty());
}

TEST_CASE("packets from before a wraparound are not read again") {
  const loaded_image image(3);
  collector rings(resolve_settings({}));
  rings.add_ring(image.source);
  CHECK(!drain(rings).empty());
  CHECK(sort_batches(rings.extract_batches(gridlog::detail::extraction_mode::snapshot)).empty());
}
