#include "format/fast_decimal.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <gridlog/device/wire/config.hpp>
#include <optional>

namespace gridlog::detail {
namespace {

__extension__ using u128 = unsigned __int128;

constexpr int max_digits = 18;

constexpr auto powers_of_five = [] {
  std::array<u64, 28> powers{1};
  for (std::size_t i = 1; i < powers.size(); ++i) powers[i] = 5 * powers[i - 1];
  return powers;
}();

u64 get_power_of_five(int power) { return powers_of_five[static_cast<std::size_t>(power)]; }

u64 get_power_of_ten(int power) { return get_power_of_five(power) << power; }

// significand * 2^exponent, with 53 significant bits.
struct binary_float {
  u64 significand;
  int exponent;
};

// Returns number * 10^power, rounded to the nearest integer with ties to even.
std::optional<u64> scale_and_round(binary_float number, int power) {
  if (std::abs(power) >= static_cast<int>(powers_of_five.size())) return std::nullopt;
  const int shift = -(number.exponent + power);
  u128 quotient = 0;
  u128 remainder = 0;
  u128 divisor = 0;
  if (power >= 0) {
    if (shift < 0 || shift > 126) return std::nullopt;
    const u128 product = u128{number.significand} * get_power_of_five(power);
    divisor = u128{1} << shift;
    quotient = product >> shift;
    remainder = product & (divisor - 1);
  } else {
    if (std::abs(shift) > 63) return std::nullopt;
    const u128 dividend = u128{number.significand} << std::max(-shift, 0);
    divisor = u128{get_power_of_five(-power)} << std::max(shift, 0);
    quotient = dividend / divisor;
    remainder = dividend - quotient * divisor;
  }
  quotient += 2 * remainder + (quotient & 1) > divisor ? 1 : 0;
  return quotient >> 64 == 0 ? std::optional(static_cast<u64>(quotient)) : std::nullopt;
}

// Writes digits / 10^decimal_count from right to left, so that no digit has to be moved.
char* write_fixed(char* destination, u64 digits, int decimal_count) {
  int length = decimal_count + 1;
  while (length < 20 && digits >= get_power_of_ten(length)) ++length;
  char* const end = destination + length + (decimal_count != 0 ? 1 : 0);
  char* cursor = end;
  const auto write_digits = [&](int count) {
    for (; count != 0; --count, digits /= 10) *--cursor = static_cast<char>('0' + digits % 10);
  };
  write_digits(decimal_count);
  if (decimal_count != 0) *--cursor = '.';
  write_digits(length - decimal_count);
  return end;
}

char* write_exponent(char* destination, int exponent) {
  // At most two digits, because `scale_and_round` rejects larger exponents.
  const int absolute_exponent = std::abs(exponent);
  const std::array text{'e', exponent < 0 ? '-' : '+',
                        static_cast<char>('0' + absolute_exponent / 10),
                        static_cast<char>('0' + absolute_exponent % 10)};
  return std::ranges::copy(text, destination).out;
}

char* write_significant_digits(char* destination, binary_float number, char notation, int count) {
  // floor(log10(2) * the binary exponent): the decimal exponent, or one less.
  int exponent = number.significand == 0 ? 0 : (number.exponent + 52) * 78913 >> 18;
  std::optional<u64> digits = scale_and_round(number, count - 1 - exponent);
  while (digits && *digits >= get_power_of_ten(count))
    digits = scale_and_round(number, count - 1 - ++exponent);
  if (!digits) return nullptr;

  const bool is_fixed = notation == 'g' && exponent >= -4 && exponent < count;
  int decimal_count = count - 1 - (is_fixed ? exponent : 0);
  for (; notation == 'g' && decimal_count != 0 && *digits % 10 == 0; --decimal_count) *digits /= 10;
  destination = write_fixed(destination, *digits, decimal_count);
  return is_fixed ? destination : write_exponent(destination, exponent);
}

}  // namespace

char* write_fast_decimal(char* destination, double number, char notation, int precision) {
  if (precision >= max_digits) return nullptr;
  // Infinities, NaNs and subnormals get exponents that `scale_and_round` rejects.
  const auto bits = std::bit_cast<u64>(number);
  constexpr u64 implicit_bit = u64{1} << 52;
  const binary_float decomposed = bits == 0
                                      ? binary_float{0, -64}
                                      : binary_float{(bits & (implicit_bit - 1)) | implicit_bit,
                                                     static_cast<int>(bits >> 52) - 1075};
  if (notation == 'e')
    return write_significant_digits(destination, decomposed, notation, precision + 1);
  if (notation == 'g')
    return write_significant_digits(destination, decomposed, notation, std::max(precision, 1));
  const std::optional<u64> digits = scale_and_round(decomposed, precision);
  return digits ? write_fixed(destination, *digits, precision) : nullptr;
}

}  // namespace gridlog::detail
