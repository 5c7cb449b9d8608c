#include "format/dump_names.hpp"

#include <gridlog/device/format/brace_signature.hpp>

namespace gridlog::detail {
namespace {

bool is_digit(char character) { return character >= '0' && character <= '9'; }
bool is_identifier_character(char character) {
  return is_letter(character) || is_digit(character) || character == '_';
}

// Returns the end of the literal, identifier, number or single character at `position`.
std::size_t find_token_end(std::string_view text, std::size_t position) {
  const char first = text[position++];
  if (first == '"' || first == '\'') {
    while (position < text.size() && text[position] != first)
      position += text[position] == '\\' ? 2U : 1U;
    return std::min(position + 1, text.size());
  }
  while (is_identifier_character(first) && position < text.size() &&
         (is_identifier_character(text[position]) || (is_digit(first) && text[position] == '\''))) {
    ++position;
  }
  return position;
}

// Only a compiler can distinguish `f<a, b>(c)` from two comparisons, so the caller tries both
// values of `has_templates`.
std::vector<std::string> split_arguments(std::string_view text, bool has_templates) {
  std::vector<std::string> names(1);
  int bracket_depth = 0;
  int angle_depth = 0;
  for (std::size_t position = 0; position < text.size();) {
    const std::string_view token = text.substr(position, find_token_end(text, position) - position);
    const char previous = position == 0 ? ' ' : text[position - 1];
    position += token.size();
    bracket_depth +=
        int{contains_character(token[0], "([{")} - int{contains_character(token[0], ")]}")};
    if (has_templates && bracket_depth == 0) {
      if (token == "<" && is_identifier_character(previous) &&
          !text.substr(position).starts_with('<') && !text.substr(position).starts_with('=')) {
        ++angle_depth;
      }
      if (token == ">" && previous != '-' && angle_depth != 0) --angle_depth;
    }
    if (token == "," && bracket_depth == 0 && angle_depth == 0) {
      names.emplace_back();
    } else if (token != " " || !names.back().empty()) {
      names.back() += token;
    }
  }
  return names;
}

}  // namespace

std::vector<std::string> parse_dump_names(std::string_view source_text, std::size_t count) {
  for (const bool has_templates : {false, true}) {
    std::vector<std::string> names = split_arguments(source_text, has_templates);
    if (names.size() != count) continue;
    for (std::string& name : names) {
      if (name.ends_with(' ')) name.pop_back();
      if (name.starts_with('"') && find_token_end(name, 0) == name.size()) name.clear();
    }
    return names;
  }
  std::vector<std::string> numbered_names;
  while (numbered_names.size() != count)
    numbered_names.push_back('#' + std::to_string(numbered_names.size() + 1));
  return numbered_names;
}

}  // namespace gridlog::detail
