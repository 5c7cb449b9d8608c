#include <gridlog/error.hpp>
#include <gridlog/record.hpp>

#include "render/aggregate_view.hpp"

namespace gridlog {
namespace {

void require_type(bool condition, const char* expected_type) {
  if (!condition) throw error(detail::format_text("the argument is not {}", expected_type));
}

void require_index(std::size_t index, std::size_t size, const char* container_name) {
  if (index >= size)
    throw error(detail::format_text("index {} is out of range for {} of size {}", index,
                                    container_name, size));
}

template <class Integer>
Integer convert_to_integer(const detail::value& source, const char* expected_type) {
  const bool is_number = detail::is_any_integer(source.type) ||
                         source.type == argument_type::boolean ||
                         source.type == argument_type::character;
  const detail::i128 number =
      source.type == argument_type::character ? static_cast<char>(source.bits) : to_int128(source);
  require_type(is_number && number == static_cast<Integer>(number) &&
                   (number >= 0 || source.type != argument_type::uint128),
               expected_type);
  return static_cast<Integer>(number);
}

template <class Format>
std::string format_to_string(Format format) {
  detail::text_buffer text;
  format(text);
  return fmt::to_string(text);
}

}  // namespace

argument::argument(const detail::typed_value& source)
    : typed_value_(source), value_(get_value(source)) {}

std::int64_t argument::as_int() const {
  return convert_to_integer<std::int64_t>(value_, "an integer that fits int64_t");
}

std::uint64_t argument::as_uint() const {
  if (type() == argument_type::pointer) return value_.bits;
  return convert_to_integer<std::uint64_t>(value_, "a pointer or an integer that fits uint64_t");
}

double argument::as_double() const {
  require_type(detail::is_floating(type()), "a floating-point number");
  return detail::to_double(value_);
}

std::string_view argument::as_string() const {
  require_type(type() == argument_type::string, "a string");
  return {static_cast<const char*>(value_.data), value_.data == nullptr ? 0 : value_.bits};
}

std::wstring_view argument::as_wide_string() const {
  require_type(type() == argument_type::wide_string, "a wide string");
  return {static_cast<const wchar_t*>(value_.data),
          value_.data == nullptr ? 0 : value_.bits / sizeof(wchar_t)};
}

bool argument::is_null() const {
  if (detail::is_text(type()) || type() == argument_type::span) return value_.data == nullptr;
  return type() == argument_type::pointer && value_.bits == 0;
}

std::size_t argument::size() const { return count_children(typed_value_); }

argument argument::operator[](std::size_t index) const {
  require_index(index, size(), "an argument");
  return argument(get_child(typed_value_, index));
}

std::string argument::text() const {
  return format_to_string([&](auto& text) {
    using detail::conversion_kind;
    if (type() == argument_type::wide_string) {
      format_field(text, {.kind = conversion_kind::string}, value_);
    } else if (type() == argument_type::unsupported) {
      format_field(text, {.kind = conversion_kind::unknown}, value_);
    } else {
      detail::brace_formatter().format(text, typed_value_);
    }
  });
}

int record::device() const { return log_->get_device(); }
std::uint64_t record::launch() const { return packet_->launch; }
std::uint64_t record::block() const { return packet_->get_block_index(); }
unsigned record::thread() const { return get_thread_index(*packet_, lane_); }
std::uint64_t record::sequence() const { return log_->get_sequence_number(*packet_, lane_); }
const site& record::site() const { return packet_->site->view; }

std::size_t record::size() const { return packet_->site->get_arguments_without_key().size(); }

argument record::operator[](std::size_t index) const {
  require_index(index, size(), "a record");
  return argument(get_member(packet_->site->arguments, get_column_cursor(*packet_, lane_), index));
}

argument record::key() const {
  if (packet_->site->has_key) {
    return argument(
        get_member(packet_->site->arguments, get_column_cursor(*packet_, lane_), size()));
  }
  static const auto* const integer_type = new detail::type_node;
  static constexpr detail::u32 zero = 0;
  return argument({integer_type, {&zero, 1, &zero}});
}

std::string record::text() const {
  return format_to_string([&](auto& text) {
    format_record(text, log_->get_settings().parsed_prefix, device(), {packet_, lane_});
  });
}

std::string record::message() const {
  return format_to_string([&](auto& text) { format_message(text, *packet_, lane_); });
}

}  // namespace gridlog
