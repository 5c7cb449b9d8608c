#include "base/text.hpp"

#include <algorithm>
#include <array>
#include <locale>
#include <mutex>
#include <set>

#include "base/formatting.hpp"

namespace gridlog::detail {
namespace {

// Independent of the global locale.
const auto& get_utf8_codec() {
  return std::use_facet<std::codecvt<char32_t, char8_t, std::mbstate_t>>(std::locale::classic());
}

// GCC 13's codec accepts surrogates.
bool is_surrogate(std::uint64_t code_point) { return code_point >> 11 == 0xd800 >> 11; }

}  // namespace

std::string format_count(std::uint64_t count, std::string_view noun) {
  return format_text("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string escape_line(std::string_view text, std::size_t max_bytes) {
  std::string line;
  for (const char byte : text) {
    if (line.size() >= max_bytes && (byte & 0xc0) != 0x80) return line + "...";
    if (byte == '\n') {
      line += "\\n";
    } else if (static_cast<unsigned char>(byte) < ' ') {
      line += format_text("\\{:03o}", static_cast<int>(byte));
    } else {
      line += byte;
    }
  }
  return line;
}

std::string encode_utf8(std::uint64_t code_point) {
  const bool is_valid = code_point <= 0x10ffff && !is_surrogate(code_point);
  const char32_t input = is_valid ? static_cast<char32_t>(code_point) : U'\ufffd';
  std::array<char8_t, 4> bytes{};
  std::mbstate_t state{};
  const char32_t* input_end = nullptr;
  char8_t* end = nullptr;
  get_utf8_codec().out(state, &input, &input + 1, input_end, bytes.begin(), bytes.end(), end);
  return {bytes.data(), end};
}

bool is_utf8(std::string_view text) {
  if (std::ranges::none_of(text, [](char byte) { return (byte & 0x80) != 0; })) return true;
  const std::u8string bytes(text.begin(), text.end());
  std::u32string decoded(bytes.size(), U'\0');
  std::mbstate_t state{};
  const char8_t* input_end = nullptr;
  char32_t* end = nullptr;
  return get_utf8_codec().in(state, bytes.data(), bytes.data() + bytes.size(), input_end,
                             decoded.data(), decoded.data() + decoded.size(),
                             end) == std::codecvt_base::ok &&
         std::ranges::none_of(decoded, is_surrogate);
}

std::string_view intern_string(std::string_view text) {
  static std::mutex mutex;
  static auto* const strings = new std::set<std::string>;
  const std::scoped_lock lock(mutex);
  return *strings->emplace(text).first;
}

}  // namespace gridlog::detail
