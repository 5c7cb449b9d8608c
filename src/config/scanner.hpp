// A cursor over the text of a setting. Copy it to look ahead.
#pragma once

#include <algorithm>
#include <gridlog/error.hpp>
#include <initializer_list>
#include <optional>
#include <string_view>

#include "base/formatting.hpp"

namespace gridlog::detail {

// Each `consume` function returns what it advanced over, which is empty if nothing matched.
class scanner {
 public:
  explicit scanner(std::string_view text) : rest_(text) {}

  [[nodiscard]] std::string_view get_rest() const { return rest_; }
  [[nodiscard]] bool is_at_end() const { return rest_.empty(); }
  [[nodiscard]] bool is_at_digit() const { return is_at_any(digits); }
  [[nodiscard]] bool is_at_any(std::string_view characters) const {
    return !rest_.empty() && characters.contains(rest_[0]);
  }

  bool consume(std::string_view token) { return !consume_one_of({token}).empty(); }

  // The first of `tokens` that matches.
  std::string_view consume_one_of(std::initializer_list<std::string_view> tokens) {
    for (const std::string_view token : tokens) {
      if (rest_.starts_with(token)) return advance(token.size());
    }
    return {};
  }

  std::string_view consume_any(std::string_view characters) {
    return advance(rest_.find_first_not_of(characters));
  }
  std::string_view consume_until(std::string_view delimiters) {
    return advance(rest_.find_first_of(delimiters));
  }
  std::string_view consume_digits() { return consume_any(digits); }

  scanner& skip_blanks() {
    consume_any(" \t\r\n");
    return *this;
  }

 private:
  static constexpr std::string_view digits = "0123456789";

  std::string_view advance(std::size_t length) {
    const std::string_view consumed = rest_.substr(0, length);
    rest_.remove_prefix(consumed.size());
    return consumed;
  }

  std::string_view rest_;
};

// Reads one token of a pattern. Returns the content of a `{field}`, or appends one character to
// `literal`, where a doubled brace is one brace. Throws `option_error` for an unmatched brace.
inline std::optional<std::string_view> consume_brace_field(scanner& input, std::string& literal) {
  const char first = input.get_rest()[0];
  const bool is_brace = input.is_at_any("{}");
  input.consume({&first, 1});
  if (!is_brace || input.consume({&first, 1})) {
    literal += first;
    return std::nullopt;
  }
  const std::string_view field = input.consume_until("{}");
  if (first == '{' && input.consume("}")) return field;
  throw option_error(format_text("unmatched {0}; write {0}{0} for a brace", first));
}

}  // namespace gridlog::detail
