// The types that need no CUDA header.
#include <array>
#include <complex>

#include "support/typed_text.hpp"

namespace user_types {

enum class color : unsigned char { red, green };
enum state { idle = -2 };

HOST_DEVICE const char* gridlog_format_as(color object) {
  return object == color::red ? "red" : "green";
}

struct point {
  short x;
  short y;
};

struct item {
  char name[4];
  point position;
  double price;
};

HOST_DEVICE auto gridlog_format_as(item object) {
  return GRIDLOG_FORMAT("{}@{} {{{:.2f}}}", object.name, object.position, object.price);
}

struct sensor_reading {
  int sensor;
  double value;
};

HOST_DEVICE auto gridlog_format_as(const sensor_reading& object) {
  return GRIDLOG_FORMAT("{}:{}", object.sensor, object.value);
}

struct custom_float8 {
  unsigned char x;
  HOST_DEVICE explicit operator float() const { return static_cast<float>(x) / 2; }
};

}  // namespace user_types

namespace {

__global__ void log_scalars() {
  const char* __restrict__ const null_string = nullptr;
  const unsigned char bytes[] = {1, 2};
  const volatile int volatile_value = -7;
  GRIDLOG_INFO("{} {:d} {} {:d} {} {}", true, true, 'c', 'c', bytes[1], volatile_value);
  GRIDLOG_INFO("{} {} {}", user_types::color::green, user_types::idle,
               user_types::custom_float8{3});
  GRIDLOG_INFO("{} {} {}", null_string, nullptr, reinterpret_cast<const unsigned char*>(0x10));
  GRIDLOG_INFO("{} {} {} {}", 0.1F, 0.1, 1e-45F, 16777216.0F / 3);
  const auto min_int128 = static_cast<__int128_t>(__uint128_t{1} << 127);
  GRIDLOG_INFO("{} {:#x} {}", min_int128, ~__uint128_t{0}, __int128_t{-1});
  GRIDLOG_PRINTF("%d %+5d %x %u\n", min_int128, __int128_t{7}, __int128_t{-2},
                 __uint128_t{1} << 64);
}

__global__ void log_compounds(std::array<int, 2> pair, std::complex<float> number) {
  const float matrix[2][2] = {{1, 2}, {3, 4.5F}};
  const char unterminated[2] = {'o', 'k'};
  const char* const strings[] = {"a", "{}"};
  const user_types::item items[] = {{"pen", {1, -2}, 0.5}, {{'i', 'n', 'k', 's'}, {3, 4}, 12}};
  GRIDLOG_INFO("{} {:.1f} {::>4} {::+}", matrix, matrix[1], matrix[0], matrix[0]);
  GRIDLOG_INFO("{} {} {} {:.1f}", unterminated, strings, pair, number);
  GRIDLOG_INFO("{} {}{}", items, dim3(1, 2, 3), gridlog::span(static_cast<char*>(nullptr), 0));
}

__device__ int numbers[1100];

__global__ void fill_numbers() {
  for (int i = 0; i < 1100; ++i) numbers[i] = i;
}

// Lengths differ between lanes, and every fourth lane repeats the span of the previous lane.
__global__ void log_spans() {
  const int lane = static_cast<int>(threadIdx.x - (threadIdx.x % 4 == 3 ? 1 : 0));
  const user_types::sensor_reading readings[] = {{lane, 0.5}, {-lane, 1.5}};
  GRIDLOG_INFO("{} {} {} {}", gridlog::span(numbers + lane / 8, lane % 5 - 1), "and",
               gridlog::span(readings, 1 + lane % 2), gridlog::span("abcdef", lane % 3));
}

__global__ void log_long_spans() {
  GRIDLOG_DUMP(numbers, gridlog::span(numbers + threadIdx.x, 1024), gridlog::span(numbers, 1024),
               gridlog::span(numbers + 1 + threadIdx.x, 1024),
               gridlog::span(numbers + 2 + threadIdx.x, 1024),
               gridlog::span(static_cast<int*>(nullptr), 3));
}

std::string format_int_range(int first, int count) {
  std::string text = "[";
  for (int i = 0; i < count; ++i) text += format_c_style(i == 0 ? "%d" : ", %d", first + i);
  return text + "]";
}

}  // namespace

TEST_CASE("scalars are formatted according to their types") {
  CHECK(get_kernel_text(make_no_prefix_options(), log_scalars, 1, 1) ==
        "true 1 c 99 2 -7\n"
        "green -2 1.5\n"
        "(null) 0x0 0x10\n"
        "0.1 0.1 1e-45 5592405.5\n"
        "-170141183460469231731687303715884105728 0xffffffffffffffffffffffffffffffff -1\n"
        "-170141183460469231731687303715884105728    +7 fffffffffffffffffffffffffffffffe "
        "18446744073709551616\n");
}

TEST_CASE("arrays, vectors, complex numbers and structs are one argument each") {
  gridlog::recorder recorder(make_no_prefix_options());
  launch(log_compounds, 1, 2, std::array{5, 6}, std::complex{1.0F, -2.0F});
  const gridlog::capture log = recorder.drain();
  const std::string thread_text =
      "[[1, 2], [3, 4.5]] [3.0, 4.5] [   1,    2] [+1, +2]\n"
      "ok [a, {}] [5, 6] (1.0-2.0i)\n"
      "[pen@(1, -2) {0.50}, inks@(3, 4) {12.00}] (1, 2, 3)\n";
  CHECK(log.text() == thread_text + thread_text);

  const gridlog::record first = *log.begin();
  CHECK(first.site().level == gridlog::level::info);
  CHECK(first[0].type() == gridlog::argument_type::array);
  CHECK(first[0][1][1].as_double() == 4.5);
  CHECK_THROWS_AS((void)first[0][2], gridlog::error);
  const gridlog::record last = *std::next(log.begin(), 5);
  CHECK(last[0][1].size() == 3);
  CHECK(last[0][1][1][0].as_int() == 3);
  CHECK(last[0][1][1].text() == "(3, 4)");
  CHECK(last.message() + "\n" == last.text());
}

TEST_CASE("each lane's span has its own length and elements") {
  std::string expected;
  for (int thread = 0; thread < 70; ++thread) {
    const int lane = thread - (thread % 4 == 3 ? 1 : 0);
    expected += format_int_range(lane / 8, lane % 5 - 1) + format_c_style(" and [%d:0.5", lane) +
                (lane % 2 == 0 ? "" : format_c_style(", %d:1.5", -lane)) +
                format_c_style("] %.*s\n", lane % 3, "abc");
  }
  launch(fill_numbers, 1, 1);
  CHECK(describe_difference(get_kernel_text(make_no_prefix_options(), log_spans, 1, 70),
                            expected) == "");
}

TEST_CASE("a span over the length limit is truncated, marked and counted") {
  gridlog::recorder recorder(make_no_prefix_options());
  launch(fill_numbers, 1, 1);
  launch(log_long_spans, 1, 32);
  const gridlog::capture log = recorder.drain();
  CHECK(log.size() == 32);
  CHECK(log.report().cut_strings == 32);
  for (const gridlog::record record : log) {
    CHECK(record[0].text() == format_int_range(0, 1024) + "[gridlog: cut]");
    CHECK(record[4].text() == format_int_range(2 + static_cast<int>(record.thread()), 1024));
    CHECK(record[5].text() == "(null)");
  }
}
