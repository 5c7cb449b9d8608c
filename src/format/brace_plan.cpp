#include "format/brace_plan.hpp"

#include <algorithm>

#include "format/printf_field.hpp"

namespace gridlog::detail {
namespace {

// Reads a width or precision from its argument. An invalid value is ignored, and an error marker is
// appended to `out`.
void resolve_dynamic_spec(text_buffer& out, std::string_view name, dynamic_spec& spec,
                          std::span<const type_node> types, const column_cursor& cursor) {
  if (spec.value != from_argument) return;
  const value argument = get_value(get_member(types, cursor, spec.argument));
  spec.value = unspecified;
  if (is_negative(argument)) {
    append_format(out, "[gridlog: {} -{} is negative]", name, get_magnitude(argument));
  } else if (check_field_limit(out, name, argument)) {
    spec.value = static_cast<int>(argument.bits);
  }
}

}  // namespace

brace_plan::brace_plan(std::string format, std::span<const type_node> types)
    : format_(std::move(format)), estimated_bytes_(format_.size()) {
  for (brace_reader reader(format_.c_str());;) {
    const u32 start = reader.get_position();
    const bool has_field = reader.skip_literal();
    trailing_literal_.append(format_, start, reader.get_position() - start);
    if (!has_field) break;
    if (reader.consume_escape()) {
      trailing_literal_.push_back(format_[reader.get_position() - 1]);
      continue;
    }
    step& new_step = steps_.emplace_back(step{std::exchange(trailing_literal_, {}), {}, {}});
    brace_field& field = new_step.field;
    reader.read(field);
    const type_node& type = types[field.argument];
    // In fmt's `{::>4}`, the second colon selects the elements and is not a fill character.
    if (is_composite(type.type) && format_[field.fill_offset] == ':') field.fill_bytes = 0;
    if (field.width.value != from_argument && field.precision.value != from_argument) {
      new_step.formatter.emplace(field, format_);
    }
    estimated_bytes_ +=
        type.column_count *
        static_cast<std::size_t>(std::max({field.width.value, field.precision.value, 6}));
  }
}

void brace_plan::format(text_buffer& out, std::span<const type_node> types,
                        const column_cursor& cursor) const {
  for (const step& current : steps_) {
    append_string(out, current.literal);
    const typed_value argument = get_member(types, cursor, current.field.argument);
    if (current.formatter) {
      current.formatter->format(out, argument);
      continue;
    }
    brace_field field = current.field;
    resolve_dynamic_spec(out, "width", field.width, types, cursor);
    resolve_dynamic_spec(out, "precision", field.precision, types, cursor);
    brace_formatter(field, format_).format(out, argument);
  }
  append_string(out, trailing_literal_);
}

std::string escape_braces(std::string_view text) {
  std::string format;
  for (const char character : text)
    format.append(character == '{' || character == '}' ? 2 : 1, character);
  return format;
}

}  // namespace gridlog::detail
