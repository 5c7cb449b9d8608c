#include <doctest/doctest.h>

#include <cstddef>
#include <cstring>
#include <vector>

#include "support/every_conversion.hpp"
#include "support/kernel.hpp"
#include "support/text.hpp"

namespace {

enum plain_enum { seven = 7 };
enum class wide_enum : long long { large_negative = -(1LL << 40) };

__global__ void log_every_conversion() { GRIDLOG_PRINTF(EVERY_CONVERSION); }

__global__ void log_mismatched_sizes() {
  GRIDLOG_PRINTF("%u %d %lld %d %u %x %lx|", std::size_t{1} << 40, -(1LL << 40), -3, 3000000000U,
                 -1, -1, -1);
  GRIDLOG_PRINTF("%d %d %d %d %d|", true, seven, wide_enum::large_negative,
                 static_cast<signed char>(-3), static_cast<unsigned short>(65535));
  GRIDLOG_PRINTF("%s %.2s %s %p|", static_cast<char*>(nullptr), static_cast<char*>(nullptr),
                 nullptr, nullptr);
  GRIDLOG_PRINTF("%s", "100% {literal} %d %n");
}

__global__ void log_mutable_strings() {
  __shared__ char shared[4];
  char local[4] = {'o', 'l', 'd', '\0'};
  const char unterminated[2] = {'a', 'b'};
  std::memcpy(shared, local, 4);
  GRIDLOG_PRINTF("%s %s %.2s %.*s ", local, shared, unterminated, 1, unterminated);
  local[0] = shared[0] = 'c';
  GRIDLOG_PRINTF("%s %s", local, shared);
}

constexpr unsigned long_text_size = 5000;

__device__ void fill_text(char* text) {
  if (threadIdx.x == 0) {
    for (unsigned i = 0; i < long_text_size; ++i) text[i] = static_cast<char>('a' + i % 26);
    text[long_text_size] = '\0';
  }
  __syncthreads();
}

std::string get_text_suffix(unsigned length) {
  std::string text;
  for (unsigned i = long_text_size - length; i < long_text_size; ++i)
    text += static_cast<char>('a' + i % 26);
  return text;
}

__global__ void log_strings_near_limit() {
  __shared__ char text[long_text_size + 1];
  fill_text(text);
  GRIDLOG_PRINTF("%s\n", text + long_text_size - (4095 + threadIdx.x));
  if (threadIdx.x == 0) GRIDLOG_PRINTF("%.4096s\n", text);
}

#define TIMES_4(x) x, x, x, x
#define TIMES_96(x) TIMES_4(TIMES_4(TIMES_4(x))), TIMES_4(TIMES_4(x)), TIMES_4(TIMES_4(x))
#define JOIN_4(x) x x x x
#define JOIN_96(x) JOIN_4(JOIN_4(JOIN_4(x))) JOIN_4(JOIN_4(x)) JOIN_4(JOIN_4(x))

__global__ void log_max_numbers() {
  GRIDLOG_PRINTF(JOIN_96("%llu,"), TIMES_96(threadIdx.x + (1ULL << 40)));
}

__global__ void log_max_strings(unsigned step) {
  __shared__ char text[long_text_size + 1];
  fill_text(text);
  GRIDLOG_PRINTF(JOIN_96("%s,"), TIMES_96(text + long_text_size - threadIdx.x * step));
}

template <class T>
__host__ __device__ void log_in_template(T value) {
  const auto log_doubled = [](auto inner) { GRIDLOG_PRINTF("%d ", inner * 2); };
  log_doubled(value);
  constexpr const char* format = "%d ";
  GRIDLOG_PRINTF(format, value);
}

__global__ void call_template() {
  log_in_template(1);
  log_in_template(1LL << 40);
  int count = 0;
  GRIDLOG_PRINTF("%d", ++count);
  GRIDLOG_PRINTF("%d", count);
}

constexpr unsigned typed_call_line = __LINE__ + 2;
__global__ void log_typed_arguments() {
  GRIDLOG_PRINTF("%d %lu %f %f %s %s %p %ls", -1, ~0UL, 0.5F, 0.25, "text", nullptr,
                 reinterpret_cast<char*>(16), L"é");
}

}  // namespace

TEST_CASE("GRIDLOG_PRINTF matches snprintf for every conversion") {
  gridlog::recorder recorder;
  launch(log_every_conversion, 1, 1);
  CHECK(recorder.drain().text() == format_c_style(EVERY_CONVERSION));
}

TEST_CASE("an argument is not truncated or misread when its size differs from its conversion's") {
  gridlog::recorder recorder;
  launch(log_mismatched_sizes, 1, 1);
  CHECK(recorder.drain().text() ==
        "1099511627776 -1099511627776 -3 -1294967296 4294967295 ffffffff ffffffff|"
        "1 7 -1099511627776 -3 65535|(null) (null) (null) (nil)|100% {literal} %d %n");
}

TEST_CASE("strings are copied during the call, and are not read beyond their precision") {
  gridlog::recorder recorder;
  launch(log_mutable_strings, 1, 1);
  CHECK(recorder.drain().text() == "old old ab a cld cld");
}

TEST_CASE("a string over the length limit is truncated, marked and counted") {
  gridlog::recorder recorder;
  launch(log_strings_near_limit, 1, 3);
  const gridlog::capture log = recorder.drain();
  const std::string expected =
      get_text_suffix(4095) + "\n" + get_text_suffix(long_text_size).substr(0, 4096) + "\n" +
      get_text_suffix(4096) + "\n" + get_text_suffix(4097).substr(0, 4096) + "[gridlog: cut]\n";
  CHECK(describe_difference(log.text(), expected) == "");
  CHECK(log.report().cut_strings == 1);
}

TEST_CASE("records of the maximum size pass through a ring of the minimum size") {
  gridlog::recorder recorder(make_ring_options(min_ring_size));
  const auto repeat_field = [](const std::string& field) {
    std::string text;
    for (int i = 0; i < 96; ++i) text += field + ",";
    return text;
  };
  std::string expected;
  launch(log_max_numbers, 1, 33);
  for (unsigned i = 0; i < 33; ++i) expected += repeat_field(std::to_string(i + (1ULL << 40)));
  for (const unsigned step : {1U, 128U}) {
    launch(log_max_strings, 1, 33, step);
    for (unsigned i = 0; i < 33; ++i) expected += repeat_field(get_text_suffix(i * step));
  }
  CHECK(describe_difference(recorder.drain().text(), expected) == "");
}

TEST_CASE("logging calls work in templates and lambdas, and evaluate each argument once") {
  gridlog::recorder recorder;
  launch(call_template, 1, 1);
  CHECK(recorder.drain().text() == "2 1 2199023255552 1099511627776 11");
}

TEST_CASE("a record provides its call site and typed arguments") {
  gridlog::recorder recorder;
  launch(log_typed_arguments, 1, 1);
  const gridlog::capture log = recorder.drain();
  REQUIRE(log.size() == 1);
  const gridlog::record record = *log.begin();
  CHECK(record.device() == (on_gpu ? 0 : -1));
  CHECK(std::string(record.site().format) == "%d %lu %f %f %s %s %p %ls");
  CHECK(std::string(record.site().file) == __FILE__);
  CHECK(record.site().line - typed_call_line <= 1);  // compilers differ on a two-line call
  REQUIRE(record.size() == 8);
  CHECK(record[0].as_int() == -1);
  CHECK(record[1].as_uint() == ~0UL);
  CHECK(record[2].type() == gridlog::argument_type::float32);
  CHECK(record[2].as_double() == 0.5);
  CHECK(record[3].as_double() == 0.25);
  CHECK(std::string(record[4].as_string()) == "text");
  CHECK(record[5].is_null());
  CHECK(record[6].as_uint() == 16);
  CHECK((record[7].as_wide_string() == L"é"));
  CHECK_THROWS_AS((void)record[0].as_uint(), gridlog::error);
  CHECK_THROWS_AS((void)record[1].as_int(), gridlog::error);
  CHECK_THROWS_AS((void)record[4].as_double(), gridlog::error);
  CHECK_THROWS_AS((void)record[8], gridlog::error);
}
