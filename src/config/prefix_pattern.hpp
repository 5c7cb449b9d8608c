// The parsed form of `options::prefix`.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "format/brace_field.hpp"

namespace gridlog::detail {

enum class prefix_field : u8 {
  level,
  where,
  device,
  launch,
  block,
  thread,
  warp,
  lane,
  key,
  file,
  line,
  none
};

class prefix_pattern {
 public:
  // Literal text, then a field.
  struct step {
    std::string literal;
    prefix_field field = prefix_field::none;
    std::optional<brace_formatter> formatter;
  };

  prefix_pattern() = default;  // empty

  // Throws `option_error` with the cause.
  explicit prefix_pattern(std::string_view pattern);

  [[nodiscard]] bool empty() const { return steps_.empty(); }
  [[nodiscard]] std::span<const step> get_steps() const { return steps_; }
  [[nodiscard]] std::size_t get_estimated_bytes() const { return estimated_bytes_; }

  // Whether a field identifies which threads logged a line.
  [[nodiscard]] bool has_thread_field() const;

 private:
  static step parse_field(std::string_view field);

  std::vector<step> steps_;
  std::size_t estimated_bytes_ = 0;
};

}  // namespace gridlog::detail
