// A `{}` format, parsed once.
#pragma once

#include "format/brace_field.hpp"
#include "format/type_tree.hpp"

namespace gridlog::detail {

class brace_plan {
 public:
  brace_plan() = default;

  // `format` must have passed `bind_braces` for `types`.
  brace_plan(std::string format, std::span<const type_node> types);

  // Estimated text size of one record, excluding strings and spans.
  [[nodiscard]] std::size_t get_estimated_bytes() const { return estimated_bytes_; }

  // `types` must be those passed to the constructor. Their columns start at `cursor`.
  void format(text_buffer& out, std::span<const type_node> types,
              const column_cursor& cursor) const;

 private:
  // Literal text, then a field.
  struct step {
    std::string literal;
    brace_field field;
    std::optional<brace_formatter> formatter;  // empty if the width or precision is an argument
  };

  std::string format_;
  std::vector<step> steps_;
  std::string trailing_literal_;
  std::size_t estimated_bytes_ = 0;
};

// Returns a format string whose output is exactly `text`.
std::string escape_braces(std::string_view text);

}  // namespace gridlog::detail
