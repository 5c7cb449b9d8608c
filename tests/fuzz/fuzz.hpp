// What the targets share. Each repairs the checksums in its input, which no mutation would guess.
#pragma once

#include <cstring>
#include <gridlog/capture.hpp>
#include <gridlog/error.hpp>

#include "capture/capture_impl.hpp"
#include "config/settings.hpp"

using namespace gridlog::detail;

void test_input(std::string_view bytes);

// NOLINTNEXTLINE(readability-identifier-naming, misc-definitions-in-headers): libFuzzer's entry
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  test_input({reinterpret_cast<const char*>(data), size});
  return 0;
}

inline void require(bool condition) {
  if (!condition) std::abort();
}

inline std::vector<u32> to_words(std::string_view bytes) {
  std::vector<u32> words(bytes.size() / sizeof(u32));
  bytes.copy(reinterpret_cast<char*>(words.data()), words.size() * sizeof(u32));
  return words;
}

inline void visit_argument(const gridlog::argument& item) {
  static_cast<void>(item.text());
  for (std::size_t i = 0; i < std::min<std::size_t>(item.size(), 3); ++i) visit_argument(item[i]);
}

// A valid record can have megabytes of text, so this stops early.
inline void exercise_capture(const gridlog::capture& log) {
  struct output_limit {};
  try {
    std::size_t bytes = 0;
    log.write([&](std::string_view chunk) {
      if ((bytes += chunk.size()) > 1'000'000) throw output_limit{};
    });
  } catch (const output_limit&) {
    return;
  }
  std::size_t records = 0;
  for (const gridlog::record item : log) {
    if (++records > 40) continue;
    static_cast<void>(item.sequence());
    visit_argument(item.key());
    for (std::size_t i = 0; i < item.size(); ++i) visit_argument(item[i]);
  }
  require(records == log.size());
}

// The bits of `views` turn on collapsing, tables and a keep rule.
inline void exercise_capture(packet_batch batch, unsigned views) {
  static const configuration defaults = resolve_settings({.host_threads = 1});
  auto settings = std::make_shared<configuration>(defaults);
  settings->collapse = (views & 1) != 0;
  settings->table = (views & 2) != 0;
  settings->parsed_keep = {views >> 2 & 1, (views & 8) != 0, (views & 16) != 0};
  capture_impl records;
  launch_counters progress;
  records.add_batch(0, std::move(batch), settings, progress);
  exercise_capture(gridlog::capture(std::move(records)));
}
