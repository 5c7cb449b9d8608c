// `{}` fields against fmt itself.
#include <doctest/doctest.h>

#include <random>
#include <regex>

#include "format/brace_plan.hpp"

namespace {

using namespace gridlog::detail;
using gridlog::argument_type;

std::vector<std::string> list_all_fields() {
  std::vector<std::string> fields{"{:"};
  const std::vector<std::vector<std::string>> parts{
      {"", "<", "*^", "\u00e9>"},
      {"", "+", " "},
      {"", "#"},
      {"", "0"},
      {"", "9"},
      {"", ".0", ".3"},
      {"}", "d}", "x}", "X}", "b}", "o}", "c}", "s}", "p}", "e}", "f}", "g}", "G}", "a}", "y}"}};
  for (const auto& choices : parts) {
    for (const std::string& start : std::exchange(fields, {})) {
      for (const std::string& choice : choices) fields.push_back(start + choice);
    }
  }
  return fields;
}

std::string format_with_gridlog(const std::string& field, const value& logged) {
  brace_field parsed;
  brace_reader(field.c_str()).read(parsed);
  text_buffer text;
  brace_formatter(parsed, field).format(text, logged);
  return fmt::to_string(text);
}

// Whatever the compile-time check accepts, fmt must accept too.
template <class T>
void check_every_field(T native, const value& logged) {
  static const std::regex zero_after_alignment("([<^>][+ ]?#?)0");
  int accepted_count = 0;
  const brace_parameter parameter{logged.type, logged.type};
  for (const std::string& field : list_all_fields()) {
    if (bind_braces(field.c_str(), &parameter, 1).error != brace_error_code::none) continue;
    ++accepted_count;
    CAPTURE(field);
    // An alignment overrides a zero, as it does since fmt 10.
    const std::string equivalent = std::regex_replace(field, zero_after_alignment, "$1");
    CHECK(format_with_gridlog(field, logged) == fmt::format(fmt::runtime(equivalent), native));
  }
  CHECK(accepted_count >= 16);
}

template <class T>
void check_every_field(T native) {
  constexpr argument_type type = std::is_same_v<T, bool>   ? argument_type::boolean
                                 : std::is_same_v<T, char> ? argument_type::character
                                                           : get_argument_type<T>();
  check_every_field(
      native, {type, false, get_low_bits<type>(native), nullptr, get_high_bits<type>(native)});
}

}  // namespace

TEST_CASE("every field that compiles gives fmt's text") {
  check_every_field(65);
  check_every_field(65U);
  check_every_field(65LL);
  check_every_field(i128{65});
  check_every_field(u128{65});
  check_every_field(true);
  check_every_field('A');
  check_every_field(reinterpret_cast<const void*>(0x1234));
  check_every_field("text", {argument_type::string, false, 4, "text"});
  for (const double number :
       {0.0, -0.0, 0.5, -2.5, 1e-7, 123456.789, 1e30, HUGE_VAL, -std::nan("")}) {
    check_every_field(number);
    check_every_field(static_cast<float>(number));
  }
}

TEST_CASE("{} of a float round-trips, and the fast path for a precision is exact") {
  std::mt19937_64 random(1);
  for (int i = 0; i < 20'000; ++i) {
    const u64 bits = random();
    const value narrow{argument_type::float32, false, static_cast<u32>(bits)};
    const value wide{argument_type::float64, false, bits};
    if (std::isnan(to_double(narrow)) || std::isnan(to_double(wide))) continue;
    REQUIRE(std::strtof(format_with_gridlog("{}", narrow).c_str(), nullptr) == to_float(narrow));
    REQUIRE(std::strtod(format_with_gridlog("{}", wide).c_str(), nullptr) == to_double(wide));
    for (const char* field : {"{:.3f}", "{:e}", "{:g}"}) {
      REQUIRE(format_with_gridlog(field, narrow) ==
              fmt::format(fmt::runtime(field), to_double(narrow)));
    }
  }
}

TEST_CASE("truncated or invalid type metadata is rejected without an out-of-bounds read") {
  using type = argument_type;
  // NOLINTNEXTLINE(clang-analyzer-optin.core.EnumCastOutOfRange): metadata is bytes
  const auto byte = [](int number) { return static_cast<type>(number); };
  const std::vector encoded{type::array, byte(2),   type::object, byte(1),    byte(2),
                            byte(0),     byte('{'), byte('}'),    type::span, type::float64};
  const auto types = read_types(encoded);
  REQUIRE(types.has_value());
  CHECK(get_slot_columns(*types) == std::vector<u32>{0, 1});
  for (std::size_t size = 1; size < encoded.size(); ++size) {
    CHECK(!read_types(std::span(encoded).first(size)));
  }
  CHECK(!read_types(std::vector{type::span, type::string}));
  CHECK(!read_types(std::vector{type::array, byte(0), type::int32}));
  CHECK(!read_types(std::vector(100'000, type::span)));
}
