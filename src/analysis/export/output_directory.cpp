#include <gridlog/error.hpp>

#include "analysis/export/export.hpp"
#include "analysis/export/fields.hpp"
#include "base/text.hpp"

namespace gridlog::detail {

output_directory::output_directory(std::filesystem::path path) : path_(std::move(path)) {
  std::error_code failure;
  std::filesystem::create_directories(path_, failure);
  if (failure) throw file_error(format_text("{}: {}", path_.string(), failure.message()));
}

// `label` is the user's text, and must not name a path outside the directory.
std::filesystem::path output_directory::make_unique_stem(std::string prefix,
                                                         std::string_view label) {
  constexpr std::size_t max_label_bytes = 200;
  std::string name = std::move(prefix);
  label.remove_prefix(label.size() - std::min(label.size(), max_label_bytes));
  const bool allows_non_ascii = is_utf8(label);
  for (const char letter : label) {
    const bool is_allowed = is_letter(letter) || (allows_non_ascii && (letter & 0x80) != 0) ||
                            (letter >= '0' && letter <= '9') || (letter == '-' && !name.empty());
    if (is_allowed || !name.ends_with('_')) name += is_allowed ? letter : '_';
  }
  const u64 use_count = ++use_counts_[name];
  return path_ / (use_count == 1 ? name : format_text("{}.{}", name, use_count));
}

}  // namespace gridlog::detail
