#include "format/brace_field.hpp"

#include "format/brace_plan.hpp"
#include "format/printf_field.hpp"

namespace gridlog::detail {
namespace {

template <class T>
void append_with_spec(text_buffer& out, const std::string& spec, T argument) {
  try {
    append_vformat(out, spec, fmt::make_format_args(argument));
  } catch (const fmt::format_error& error) {  // this version of fmt does not support `spec`
    append_format(out, "{}[gridlog: {}]", argument, error.what());
  }
}

}  // namespace

brace_formatter::brace_formatter(const brace_field& field, std::string_view format)
    : is_plain_(field.is_plain()),
      precision_(field.precision.value == unspecified ? 6 : field.precision.value) {
  if (is_plain_) return;
  if (!field.has_layout() && field.letter >= 'e' && field.letter <= 'g')
    fast_notation_ = field.letter;
  // fmt 9 would use the zero as the fill, and format 42 with `{:<05}` as 42000.
  const bool is_zero_padded = field.zero && field.align == '\0';
  fmt_spec_ = "{:";
  fmt_spec_ += format.substr(field.fill_offset, field.fill_bytes);
  for (const char flag :
       {field.align, field.sign, field.alternate ? '#' : '\0', is_zero_padded ? '0' : '\0'}) {
    if (flag != '\0') fmt_spec_ += flag;
  }
  if (field.width.value > 0) fmt_spec_ += std::to_string(field.width.value);
  if (field.precision.value != unspecified) fmt_spec_ += '.' + std::to_string(precision_);
  if (field.letter != '\0') fmt_spec_ += field.letter;
  fmt_spec_ += '}';
}

void brace_formatter::format(text_buffer& out, const typed_value& argument) const {
  const type_node& node = *argument.node;
  if (!is_composite(node.type)) return format(out, get_value(argument));
  if (node.type == argument_type::object)
    return node.plan->format(out, node.children, argument.cursor);
  node.type == argument_type::complex ? format_complex(out, argument) : format_list(out, argument);
}

void brace_formatter::format(text_buffer& out, const value& argument) const {
  using type = argument_type;
  if (is_plain_ && is_integer(argument.type)) return append_decimal(out, argument);
  switch (argument.type) {
    case type::int32:
    case type::int64:
      return append_with_spec(out, fmt_spec_, static_cast<long long>(argument.bits));
    case type::uint32:
    case type::uint64: return append_with_spec(out, fmt_spec_, argument.bits);
    case type::int128: return append_with_spec(out, fmt_spec_, to_int128(argument));
    case type::uint128:
      return append_with_spec(out, fmt_spec_, static_cast<u128>(to_int128(argument)));
    case type::boolean: return append_with_spec(out, fmt_spec_, argument.bits != 0);
    case type::character: return append_with_spec(out, fmt_spec_, static_cast<char>(argument.bits));
    case type::pointer:
      return append_with_spec(out, fmt_spec_, reinterpret_cast<const void*>(argument.bits));
    case type::string: {
      const auto* const bytes = static_cast<const char*>(argument.data);
      const std::string_view text =
          bytes == nullptr ? "(null)" : std::string_view(bytes, argument.bits);
      is_plain_ ? append_string(out, text) : append_with_spec(out, fmt_spec_, text);
      return append_string(out, argument.is_truncated ? truncation_marker : "");
    }
    default: return format_floating(out, argument);
  }
}

void brace_formatter::format_list(text_buffer& out, const typed_value& list) const {
  const argument_type type = list.node->type;
  const value items = type == argument_type::span ? get_value(list) : value{.data = &list};
  if (items.data == nullptr) return append_string(out, "(null)");
  out.push_back(type == argument_type::vector ? '(' : '[');
  for (std::size_t i = 0, count = count_children(list); i < count; ++i) {
    if (i != 0) append_string(out, ", ");
    format(out, get_child(list, i));
  }
  out.push_back(type == argument_type::vector ? ')' : ']');
  if (items.is_truncated) append_string(out, truncation_marker);
}

void brace_formatter::format_complex(text_buffer& out, const typed_value& number) const {
  out.push_back('(');
  format(out, get_child(number, 0));
  text_buffer imaginary;
  format(imaginary, get_child(number, 1));
  const std::size_t sign_index = get_view(imaginary).find_first_of("+-0123456789inIN");
  if (sign_index == std::string_view::npos || !contains_character(imaginary[sign_index], "+-"))
    out.push_back('+');
  append_string(out, get_view(imaginary));
  append_string(out, "i)");
}

void brace_formatter::format_floating(text_buffer& out, const value& number) const {
  if (fast_notation_ != '\0' &&
      append_fast_decimal(out, to_double(number), fast_notation_, precision_)) {
    return;
  }
  number.type == argument_type::float64 ? append_with_spec(out, fmt_spec_, to_double(number))
                                        : append_with_spec(out, fmt_spec_, to_float(number));
}

}  // namespace gridlog::detail
