// A printf format, parsed once.
#pragma once

#include <cstring>
#include <span>
#include <string>
#include <vector>

#include "format/printf_field.hpp"

namespace gridlog::detail {

class printf_plan {
 public:
  printf_plan() = default;

  // Accepts any `format`, and replaces each of `types` with the result of `get_stored_type`.
  printf_plan(const char* format, std::span<argument_type> types);

  // Estimated text size of one record, excluding strings.
  [[nodiscard]] std::size_t get_estimated_bytes() const { return estimated_bytes_; }

  // `get_argument(i)` returns the `value` of argument i.
  template <class Arguments>
  void format(text_buffer& out, Arguments get_argument) const {
    for (const step& current : steps_) {
      const std::size_t start = out.size();
      out.resize(start + current.literal_bytes + step_slack_bytes);
      char* end = copy_literal(current, out.data() + start);
      if (current.kind == step_kind::plain_decimal) {
        end = write_decimal(cast_integer(get_argument(current.value_index), current.decimal_type),
                            end);
      }
      out.resize(static_cast<std::size_t>(end - out.data()));
      if (current.kind != step_kind::convert) continue;
      conversion field = current.field;
      if (field.width == from_argument) apply_width(out, field, get_argument(current.width_index));
      if (field.precision == from_argument)
        apply_precision(out, field, get_argument(current.value_index - 1));
      format_field(out, field, get_argument(current.value_index));
    }
  }

 private:
  enum class step_kind : u8 { literal_only, plain_decimal, convert };

  // Literal text, then at most one conversion.
  struct step {
    u32 literal_offset;
    u32 literal_bytes;
    u32 width_index;  // argument index
    u32 value_index;
    step_kind kind;
    argument_type decimal_type;  // for `plain_decimal`
    conversion field;
  };

  // Literals are copied in fixed-size blocks, which avoids a memcpy call. The source and the
  // destination both have slack for the overrun.
  static constexpr std::size_t copy_block_bytes = 16;
  static constexpr std::size_t step_slack_bytes = std::max(copy_block_bytes, max_decimal_bytes);

  char* copy_literal(const step& current, char* destination) const {
    for (u32 offset = 0; offset < current.literal_bytes; offset += copy_block_bytes) {
      std::memcpy(destination + offset, literals_.data() + current.literal_offset + offset,
                  copy_block_bytes);
    }
    return destination + current.literal_bytes;
  }

  std::string literals_;
  std::vector<step> steps_;
  std::size_t estimated_bytes_ = 0;
};

}  // namespace gridlog::detail
