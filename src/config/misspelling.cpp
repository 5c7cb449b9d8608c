#include "config/misspelling.hpp"

#include <algorithm>
#include <ranges>

#include "format/text_buffer.hpp"

namespace gridlog::detail {
namespace {

std::string normalize_variable_name(std::string_view name) {
  std::string normalized = to_lower_copy(std::string(name));
  std::erase(normalized, '_');
  return normalized;
}

}  // namespace

bool is_misspelling(std::string_view name, std::string_view known_name) {
  const std::string actual = normalize_variable_name(name);
  const std::string expected = normalize_variable_name(known_name);
  const auto count_common_prefix = [](const auto& first, const auto& second) {
    return static_cast<std::size_t>(std::ranges::mismatch(first, second).in1 - first.begin());
  };
  const std::size_t prefix_length = count_common_prefix(actual, expected);
  const std::size_t matching_length =
      prefix_length +
      count_common_prefix(actual | std::views::reverse, expected | std::views::reverse);
  const auto [min_length, max_length] = std::minmax({actual.size(), expected.size()});
  constexpr std::size_t project_name_length = std::string_view("gridlog").size();
  const bool is_within_edit_distance =
      matching_length + 2 >= max_length && min_length + 2 > max_length;
  const bool differs_by_a_word = matching_length >= min_length &&
                                 prefix_length >= project_name_length &&
                                 min_length >= project_name_length + 4;
  return name != known_name && (is_within_edit_distance || differs_by_a_word);
}

}  // namespace gridlog::detail
