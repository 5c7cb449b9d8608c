// A site's types and format, and one record of it. The input is a byte each for the kind, the views
// and the number of type bytes; those bytes; the format; a zero; and the record's words.
#include "collect/packet_decoder.hpp"
#include "fuzz.hpp"

void test_input(std::string_view bytes) {
  constexpr std::size_t fixed = 3;
  if (bytes.size() < fixed || bytes.size() - fixed < static_cast<u8>(bytes[2])) return;
  std::vector<gridlog::argument_type> types;
  for (const char item : bytes.substr(fixed, static_cast<u8>(bytes[2]))) {
    types.push_back(static_cast<gridlog::argument_type>(item));
  }
  const std::string rest(bytes.substr(fixed + types.size()));
  const call_source_info call{rest.c_str(), "a.cu", 1, static_cast<site_kind>(bytes[0] & 7)};
  const metadata_parts parts =
      make_metadata_parts(call, types.data(), static_cast<u32>(types.size()), (bytes[0] & 8) != 0);
  std::vector<u32> description(get_metadata_words(parts.header));
  for (u32 i = 0; i < description.size(); ++i) description[i] = parts[i];
  const auto site = parse_site_metadata(compute_site_id(parts), description);
  if (site == nullptr || site->column_count > 4096) return;

  std::vector<u32> body =
      to_words(std::string_view(rest).substr(std::min(rest.find('\0'), rest.size() - 1) + 1));
  body.resize(site->column_count);
  for (const u32 column : site->string_columns) {
    string_slot slot = string_slot::unpack(body[column]);
    slot = {0, slot.bytes % 40, slot.is_truncated, slot.is_null};
    body.resize(body.size() + get_word_count(slot.bytes), u32{body[column]} * 0x01010101);
    body[column] = slot.pack();
  }
  body.insert(body.end(), description.begin(), description.end());
  const auto words = static_cast<u32>(body.size());

  static memory_budget budget = make_memory_budget(resolve_settings({}));
  packet_decoder decoder(budget, nullptr, 0);
  std::ranges::copy(body, decoder.reserve_body(words));
  decoder.decode_packet(
      {.size_info = packet_size_info{header_words + words, 0, 1, true, false}.pack(),
       .lane_mask = 1,
       .site = site->id,
       .launch = 1});
  packet_batch batch = decoder.extract_packets(all_launches);
  require(batch.statistics.damaged == 0);
  exercise_capture(std::move(batch), static_cast<u8>(bytes[1]));
}
