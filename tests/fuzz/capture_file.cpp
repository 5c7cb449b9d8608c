// A capture file: its text, its status, a comparison with itself, and a saved copy.
#include <sys/mman.h>
#include <unistd.h>

#include <gridlog/compare.hpp>

#include "analysis/status.hpp"
#include "fuzz.hpp"

namespace {

std::string repair_checksums(std::string bytes) {
  for (std::size_t at = sizeof(file_header); at + sizeof(entry_header) <= bytes.size();) {
    entry_header header{};
    std::memcpy(&header, &bytes[at], sizeof header);
    const std::string_view rest = std::string_view(bytes).substr(at + sizeof header);
    if ((header.tag & 0xffffff) != entry_magic || header.word_count > rest.size() / sizeof(u32)) {
      ++at;
      continue;
    }
    header.checksum =
        compute_entry_checksum(header, to_words(rest.substr(0, header.word_count * sizeof(u32))));
    std::memcpy(&bytes[at], &header, sizeof header);
    at += sizeof header + header.word_count * sizeof(u32);
  }
  return bytes;
}

std::string get_descriptor_path(int file) { return "/proc/self/fd/" + std::to_string(file); }

}  // namespace

void test_input(std::string_view bytes) {
  static const int file = memfd_create("input", 0);
  static const int copy = memfd_create("copy", 0);
  const std::string repaired = repair_checksums(std::string(bytes));
  require(ftruncate(file, 0) == 0 && pwrite(file, repaired.data(), repaired.size(), 0) >= 0);
  std::optional<gridlog::capture> log;
  try {
    // A file may ask for tiles of millions of cells to be rendered in full, which takes seconds.
    const auto limit_tile_cells = [](configuration& item) { item.tile_cells %= 4096; };
    log.emplace(capture_file(get_descriptor_path(file)).load_records({limit_tile_cells}));
    static_cast<void>(format_status(capture_file(get_descriptor_path(file)), {}));
  } catch (const gridlog::error&) {
    if (!log) return;
  }
  exercise_capture(*log);
  require(!gridlog::compare(*log, *log).differs());
  log->save(get_descriptor_path(copy));
  require(gridlog::load(get_descriptor_path(copy)).size() == log->size());
}
