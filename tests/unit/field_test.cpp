#include <doctest/doctest.h>

#include <bit>
#include <climits>
#include <cmath>
#include <gridlog/detail/host_print.hpp>
#include <gridlog/device/format/signature.hpp>
#include <limits>
#include <random>

#include "format/printf_plan.hpp"
#include "support/text.hpp"

namespace {

using namespace gridlog::detail;

template <class... Arguments>
std::string format_with_gridlog(const std::string& format, const Arguments&... arguments) {
  parameter parameters[] = {parameter{get_argument_type<Arguments>()}..., {}};
  REQUIRE(bind_format(format.c_str(), parameters, sizeof...(Arguments)).error ==
          format_error_code::none);
  const value values[] = {make_value<get_argument_type<Arguments>()>(arguments)..., {}};
  text_buffer text;
  std::vector<gridlog::argument_type> types;
  for (const value& argument : values) types.push_back(argument.type);
  printf_plan(format.c_str(), types).format(text, [&](u32 index) { return values[index]; });
  return {text.data(), text.size()};
}

class random_formats {
 public:
  void check_one() {
    switch (get_random_below(8)) {
      case 0: return check_signed_integer();
      case 1:
      case 2: return check_unsigned_integer();
      case 3: return compare("-", true, "s", &"some text, and more"[get_random_below(20)]);
      case 4:
        if (get_random_below(2) == 0)
          return compare("-", false, "c", static_cast<int>(get_random_below(1000)));
        return compare("-", false, "p", reinterpret_cast<const int*>(get_random_bits()));
      default: return check_floating();
    }
  }

 private:
  unsigned get_random_below(unsigned bound) { return static_cast<unsigned>(random_() % bound); }
  u64 get_random_bits() { return get_random_below(8) == 0 ? 0 : random_() >> get_random_below(64); }
  std::string pick_letter(std::string_view letters) {
    return {letters[get_random_below(static_cast<unsigned>(letters.size()))]};
  }

  void check_signed_integer() {
    const u64 number = get_random_below(2) == 0 ? get_random_bits() : 0 - get_random_bits();
    const std::string letter = pick_letter("di");
    if (get_random_below(2) == 0)
      return compare_integer<long>("-+ 0'", pick_letter("ljzt") + letter, number);
    compare_integer<int>("-+ 0", std::string(get_random_below(3), 'h') + letter, number);
  }

  void check_unsigned_integer() {
    const std::string letter = pick_letter("uoxXbB");
    const char* const flags = letter == "u" ? "-+ 0" : "-+ 0#";
    const u64 number = get_random_below(2) == 0 ? get_random_bits() : 0 - get_random_bits();
    if (get_random_below(2) == 0) return compare_integer<long long>(flags, "ll" + letter, number);
    compare_integer<int>(flags, std::string(get_random_below(3), 'h') + letter, number);
  }

  // The argument's signedness is independent of the conversion's.
  template <class Signed>
  void compare_integer(std::string_view flags, const std::string& conversion, u64 number) {
    if (get_random_below(2) == 0)
      return compare(flags, true, conversion, static_cast<Signed>(number));
    compare(flags, true, conversion, static_cast<std::make_unsigned_t<Signed>>(number));
  }

  void check_floating() {
    using limits = std::numeric_limits<double>;
    const double special[] = {
        0.0,           0.5,           2.5,   9.9999995,           1e5,
        999999.5,      0.0001,        1e-5,  limits::infinity(),  limits::quiet_NaN(),
        limits::max(), limits::min(), 1e100, limits::denorm_min()};
    double number = special[get_random_below(std::size(special))];
    if (get_random_below(4) == 0) number = std::bit_cast<double>(random_());
    if (get_random_below(2) == 0)
      number =
          static_cast<double>(get_random_bits() % 10000000) / std::pow(10.0, get_random_below(12));
    if (get_random_below(2) == 0) number = -number;
    const std::string letter = pick_letter("fFeEgGaA");
    switch (get_random_below(6)) {
      case 0: return compare("-+ 0#", true, letter, static_cast<float>(number));
      case 1: return compare("-+ 0#", true, "L" + letter, static_cast<long double>(number) / 3);
      default: return compare("-+ 0#", true, letter, number);
    }
  }

  template <class T>
  void compare(std::string_view flags, bool may_have_precision, const std::string& conversion,
               T argument) {
    std::string format =
        std::string(get_random_below(40), 'x') + (get_random_below(4) == 0 ? "%%%" : "%");
    for (const char flag : flags) format.append(get_random_below(4) == 0 ? 1 : 0, flag);
    const auto check_equal = [&](auto... arguments) {
      format += conversion + std::string(get_random_below(3), '|');
      CAPTURE(format);
      REQUIRE(format_with_gridlog(format, arguments...) ==
              format_c_style(format.c_str(), arguments...));
    };
    const auto amount = [&] { return static_cast<int>(get_random_below(60)) - 20; };
    const bool star_width = get_random_below(5) == 0;
    if (star_width) format += '*';
    if (!star_width && get_random_below(2) == 0) format += std::to_string(1 + get_random_below(30));
    if (may_have_precision && get_random_below(5) == 0) {
      format += ".*";
      const int precision = amount();
      return star_width ? check_equal(amount(), precision, argument)
                        : check_equal(precision, argument);
    }
    if (may_have_precision && get_random_below(2) == 0) {
      format += get_random_below(8) == 0
                    ? "."
                    : "." + std::to_string(get_random_below(get_random_below(10) == 0 ? 900 : 20));
    }
    star_width ? check_equal(amount(), argument) : check_equal(argument);
  }

  std::mt19937_64 random_{1};
};

}  // namespace

TEST_CASE("random formats give snprintf's text") {
  random_formats formats;
  for (int i = 0; i < 200'000; ++i) formats.check_one();
}

TEST_CASE("floats round as glibc's do, at ties and at every power of ten") {
  std::mt19937_64 random(2);
  const auto check = [](double number) {
    for (int precision = 0; precision < 20; ++precision) {
      const char* const format = "%.*f %.*e %.*g";
      REQUIRE(
          format_with_gridlog(format, precision, number, precision, number, precision, number) ==
          format_c_style(format, precision, number, precision, number, precision, number));
    }
  };
  for (int power = -48; power <= 48; ++power) {
    for (const double lead : {1.0, 0.95, 0.9999995, 1.5, 2.5, 1.25}) {
      const double number = lead * std::pow(10.0, power);
      for (const double toward : {0.0, number, 1e99}) check(std::nextafter(number, toward));
    }
    for (int i = 0; i < 100; ++i) {
      check(std::ldexp(static_cast<double>(random() >> (11 + random() % 53)),
                       3 * power - 20 + i % 3));
    }
  }
}

TEST_CASE("integers print exactly at the extremes of each width") {
  CHECK(format_with_gridlog("%d %lld %u %llu", INT_MIN, LLONG_MIN, UINT_MAX, ULLONG_MAX) ==
        "-2147483648 -9223372036854775808 4294967295 18446744073709551615");
  CHECK(format_with_gridlog("%hhd %5u %w8d %w16x %wf16d", 1L << 40, -7, 300, -1, 70000) ==
        "1099511627776 4294967289 44 ffff 70000");
}

TEST_CASE("the conversion decides signedness, and a wider argument is not truncated") {
  CHECK(format_with_gridlog("%d %3i %w32d %lld", ~0U, ~0U, ~0U, 0 - 5ULL) == "-1  -1 -1 -5");
  CHECK(format_with_gridlog("%u %llu", -1, -5LL) == "4294967295 18446744073709551611");
  CHECK(format_with_gridlog("%u %d %d", 1UL << 40, 1UL << 31, ~0UL) ==
        "1099511627776 2147483648 -1");
  CHECK(format_with_gridlog("%u %hhu", -1L, -1L) == "18446744073709551615 18446744073709551615");
  CHECK(format_with_gridlog("%d %u", ~u128{0}, i128{-1}) ==
        "-1 340282366920938463463374607431768211455");
}

TEST_CASE("a 64-bit conversion of a 32-bit argument adds no bits") {
  CHECK(format_with_gridlog("%lld %5ld %lld", ~0U, ~0U, -1) == "4294967295 4294967295 -1");
  CHECK(format_with_gridlog("%lu %lx", -1, -1) == "4294967295 ffffffff");
}

TEST_CASE("an unsigned width or precision argument is read as an int") {
  CHECK(format_with_gridlog("%*d|%.*f", 0 - 3U, 7, ~0U, 0.5) == "7  |0.500000");
}

TEST_CASE("a width or precision past the limit is marked, and the value still shows") {
  CHECK(format_with_gridlog("%*d", INT_MIN, 5) == "[gridlog: width 2147483648 is over the limit]5");
  CHECK(format_with_gridlog("%.*f", 1L << 40, 0.5) ==
        "[gridlog: precision 1099511627776 is over the limit]0.500000");
  CHECK(format_with_gridlog("%.*s", INT_MAX, +"text") == "text");
}

TEST_CASE("wide characters outside ASCII print as complete UTF-8 sequences") {
  CHECK(format_with_gridlog("%ls %lc [%.3ls] %lc", +L"é€😀", L'ß', +L"é€", 0xd800) ==
        "é€😀 ß [é] \ufffd");
}
