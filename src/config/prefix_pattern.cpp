#include "config/prefix_pattern.hpp"

#include <algorithm>
#include <array>
#include <gridlog/error.hpp>
#include <utility>

#include "config/scanner.hpp"

namespace gridlog::detail {
namespace {

// In the order of `prefix_field`.
constexpr std::array<std::string_view, 11> prefix_field_names{
    "level", "where", "device", "launch", "block", "thread", "warp", "lane", "key", "file", "line"};

}  // namespace

prefix_pattern::prefix_pattern(std::string_view pattern) {
  std::string literal;
  for (scanner input(pattern); !input.is_at_end();) {
    if (const auto field = consume_brace_field(input, literal)) {
      steps_.push_back(parse_field(*field));
      steps_.back().literal = std::exchange(literal, {});
    } else if (const std::string_view rest = input.get_rest();
               literal.ends_with('%') && !rest.empty() &&
               (is_letter(rest[0]) || input.is_at_any("^+"))) {
      throw option_error(format_text("%{} is not a field; fields are names in braces", rest[0]));
    }
  }
  if (pattern.empty()) return;
  steps_.push_back({literal + ' ', prefix_field::none, {}});
  for (const step& current : steps_) {
    estimated_bytes_ += current.literal.size() + (current.field == prefix_field::where ? 30 : 4);
  }
}

prefix_pattern::step prefix_pattern::parse_field(std::string_view field) {
  std::string name;
  std::string layout;
  bool in_layout = false;
  for (const char character : field) {
    in_layout = in_layout || character == ':';
    if (character != ' ' && character != '\t') (in_layout ? layout : name) += to_lower(character);
  }
  const auto* const name_iterator = std::ranges::find(prefix_field_names, name);
  if (name_iterator == prefix_field_names.end()) {
    std::string known_names;
    for (const std::string_view known_name : prefix_field_names)
      known_names.append(", ").append(known_name);
    throw option_error(format_text("{{{}}} is not one of{}", field, known_names.substr(1)));
  }
  step result{{}, static_cast<prefix_field>(name_iterator - prefix_field_names.begin()), {}};
  if (layout.empty()) return result;

  const std::string format = '{' + layout + '}';
  brace_field spec;
  const bool is_well_formed = brace_reader(format.c_str()).read(spec) == brace_error_code::none;
  if (!is_well_formed || spec.sign != '\0' || spec.alternate || spec.zero || spec.letter != '\0' ||
      spec.precision.value != unspecified || spec.width.value > 1000) {
    throw option_error(format_text(
        "{{{}}} may have only a fill, an alignment and a width up to 1000, as in {{thread:0>4}}",
        field));
  }
  const bool is_number = result.field >= prefix_field::device && result.field != prefix_field::file;
  if (spec.align == '\0' && is_number) spec.align = '>';
  result.formatter.emplace(spec, format);
  return result;
}

bool prefix_pattern::has_thread_field() const {
  return std::ranges::any_of(steps_, [](const step& current) {
    return current.field == prefix_field::where || current.field == prefix_field::thread;
  });
}

}  // namespace gridlog::detail
