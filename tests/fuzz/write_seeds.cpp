// Usage: write_seeds FIXTURES CORPUS. Gives each target its first inputs, from a real GPU's
// records.
#include <gridlog/capture.hpp>

#include "record/packet.hpp"
#include "support/shell.hpp"

namespace {

using namespace gridlog::detail;
namespace fs = std::filesystem;

void write(const fs::path& directory, const std::string& bytes) {
  fs::create_directories(directory);
  std::ofstream(directory / std::to_string(std::hash<std::string>()(bytes)), std::ios::binary)
      << bytes;
}

std::string remove_xor_masks(std::string ring) {
  auto* const words = reinterpret_cast<u32*>(ring.data());
  for (u32 at = 0, size = 0; at < ring.size() / sizeof(u32); at += get_padded_words(size)) {
    size = packet_size_info::unpack(words[at + 2] ^ get_xor_mask(at)).word_count;
    for (u32 i = 0; i < size; ++i) words[at + i] ^= get_xor_mask(at);
  }
  return ring;
}

std::string make_format_seed(const call_site_info& site) {
  const u32 type_bytes = site.metadata[1];
  const std::string start{static_cast<char>(static_cast<int>(site.kind) | (site.has_key ? 8 : 0)),
                          0, static_cast<char>(type_bytes)};
  const auto* const types = reinterpret_cast<const char*>(&site.metadata[metadata_header_words]);
  return start + std::string(types, type_bytes) + site.format + '\0' + std::string(64, 'A');
}

}  // namespace

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape): that fails the build
  if (argc != 3) return 2;
  const fs::path corpus = argv[2];
  for (const auto& entry : fs::directory_iterator(argv[1])) {
    const fs::path& file = entry.path();
    if (file.extension() == ".ring") write(corpus / "packet", remove_xor_masks(read_file(file)));
    if (file.extension() != ".glog") continue;
    write(corpus / "capture_file", read_file(file));
    const gridlog::capture log = gridlog::load(file.native());
    for (const gridlog::record item : log)
      write(corpus / "format", make_format_seed(*item.get_packet().site));
  }
  for (const char* const item :
       {"filter=block 0,4-7 thread 0-31 file gemm.cu:40-60", "filter=block (1,2-3) threadIdx.y<4",
        "filter=warps 1..3 lane 0; line 7",
        "prefix=[{level}] {file}:{line} {thread:4} {where}:", "keep=last 10 per site",
        "capture=logs/run.{rank}.{pid}.glog", "ring_size='1.5 GiB'", "level=WARN", "table=yes"}) {
    write(corpus / "setting", item);
  }
}
