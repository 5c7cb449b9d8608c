#include "format/printf_plan.hpp"

#include <algorithm>
#include <utility>

#include "format/coercion.hpp"

namespace gridlog::detail {
namespace {

constexpr std::string_view missing_argument_marker = "[gridlog: missing argument]";

bool is_plain_decimal(const conversion& field) {
  const bool is_decimal = field.letter == 'd' || field.letter == 'i' || field.letter == 'u';
  return is_decimal && !field.plus && !field.space && field.width == unspecified &&
         field.precision == unspecified && field.length != length_modifier::hh &&
         field.length != length_modifier::h;
}

}  // namespace

printf_plan::printf_plan(const char* format, std::span<argument_type> types) {
  const std::vector<argument_type> original_types(types.begin(), types.end());
  for (argument_type& element_type : types) element_type = get_stored_type(element_type);
  u32 literal_offset = 0;
  const auto add_step = [&](step_kind kind, const conversion& field, u32 first_index,
                            u32 value_index) {
    const auto end = static_cast<u32>(literals_.size());
    const argument_type decimal_type = kind == step_kind::plain_decimal
                                           ? get_displayed_type(types[value_index], field)
                                           : argument_type{};
    steps_.push_back({literal_offset, end - literal_offset, first_index, value_index, kind,
                      decimal_type, field});
    literal_offset = end;
  };
  u32 consumed_count = 0;
  for (format_reader reader(format);;) {
    const u32 start = reader.get_position();
    const bool has_conversion = reader.skip_literal();
    const u32 percent_offset = reader.get_position();
    literals_.append(format + start, percent_offset - start);
    if (!has_conversion) break;
    conversion field;
    reader.read(field);
    const u32 first_index =
        std::exchange(consumed_count, consumed_count + count_consumed_arguments(field));
    if (field.kind == conversion_kind::percent) {
      literals_.push_back('%');
    } else if (field.kind == conversion_kind::unknown) {
      literals_.append(format + percent_offset, reader.get_position() - percent_offset);
    } else if (consumed_count > types.size()) {
      literals_.append(missing_argument_marker);
    } else {
      const u32 value_index = consumed_count - 1;
      if (field.width == from_argument && !is_integer(types[first_index]))
        field.width = unspecified;
      if (field.precision == from_argument && !is_integer(types[value_index - 1]))
        field.precision = unspecified;
      types[value_index] = get_stored_type(original_types[value_index], field);
      field = coerce_conversion(types[value_index], field);
      add_step(is_plain_decimal(field) && !is_128_bit(types[value_index]) ? step_kind::plain_decimal
                                                                          : step_kind::convert,
               field, first_index, value_index);
      estimated_bytes_ += static_cast<std::size_t>(
          std::clamp(std::max(field.width, field.precision), 6, max_field_width));
    }
  }
  if (literal_offset != literals_.size()) add_step(step_kind::literal_only, {}, 0, 0);
  estimated_bytes_ += literals_.size();
  literals_.append(copy_block_bytes, '\0');
}

}  // namespace gridlog::detail
