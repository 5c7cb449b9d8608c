#pragma once

#include <algorithm>
#include <cstdio>
#include <string>

// Returns the output of snprintf for `format` and `arguments`.
template <class... Arguments>
std::string format_c_style(const char* format, Arguments... arguments) {
  const int length = std::snprintf(nullptr, 0, format, arguments..., 0);
  std::string text(static_cast<std::size_t>(length), '\0');
  std::snprintf(text.data(), text.size() + 1, format, arguments..., 0);
  return text;
}

// Returns an excerpt around the first differing byte, which keeps a failure message short, or an
// empty string if `actual` equals `expected`.
inline std::string describe_difference(const std::string& actual, const std::string& expected) {
  if (actual == expected) return {};
  const auto offset = static_cast<std::size_t>(
      std::mismatch(actual.begin(), actual.end(), expected.begin(), expected.end()).first -
      actual.begin());
  const std::size_t start = offset - std::min<std::size_t>(offset, 40);
  return format_c_style("at byte %zu of %zu (expected %zu):\n", offset, actual.size(),
                        expected.size()) +
         actual.substr(start, 120) + "\n-- expected --\n" + expected.substr(start, 120);
}
