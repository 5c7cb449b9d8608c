// Formats with no compile-time check. On a GPU, these are plain printf calls under the drop-in.
#include <doctest/doctest.h>

#include <gridlog/device/writer/runtime_format_call.hpp>

#include "support/every_conversion.hpp"
#include "support/kernel.hpp"
#include "support/text.hpp"

#ifdef __CUDACC__
#include <cuda_fp16.h>
#pragma nv_diag_suppress 181, 224, 225, 226, 269, 1290  // the mismatches are intentional
#endif

namespace {

#ifndef __CUDACC__
template <class... Arguments>
int printf(const char* format, Arguments... arguments) {
  return gridlog::detail::write_printf<gridlog::detail::cpu_hardware>(
      format, gridlog::detail::to_printable(arguments)...);
}
#endif

template <class Kernel, class... Arguments>
std::string get_kernel_text(Kernel kernel, unsigned threads, Arguments... arguments) {
  gridlog::recorder recorder;
  launch(kernel, 1, threads, arguments...);
  const gridlog::capture log = recorder.drain();
  CHECK(log.report().ok());
  return log.text();
}

__global__ void print_every_conversion() { printf(EVERY_CONVERSION); }

__global__ void print_return_values(const char* null_format) {
  const int no_argument_result = printf("none ");
  const int three_argument_result = printf("%d %*d ", 1, 2, 3);
  printf("%d %d %d", no_argument_result, three_argument_result, printf(null_format, 1));
}

// Each thread has its own format buffers, and modifies them between calls.
__global__ void print_runtime_formats() {
  char format[] = "?:%d ";
  char text[] = "?% ";
  for (int iteration = 0; iteration < 3; ++iteration) {
    format[0] = static_cast<char>('A' + (threadIdx.x + static_cast<unsigned>(iteration)) % 26);
    printf(format, iteration);
    text[0] = format[0];
    text[1] = iteration == 0 ? '!' : '%';
    text[2] = iteration == 0 ? ' ' : '%';
    printf(text);
  }
}

__global__ void print_pointers(const char* unreadable) {
  const char unterminated[2] = {'a', 'b'};
  const void* const untyped = "void";
  printf("%p %.2s %.*s %s %ls|", unreadable, unterminated, 1, unterminated, untyped, L"wide");
  printf(threadIdx.x == 0 ? "%s|" : "%p|", threadIdx.x == 0 ? "text" : unreadable);
  printf("%llx|", unreadable, unreadable);
}

struct int_wrapper {
  int value;
};

struct float_triple {
  float x, y, z;
};

__global__ void print_mismatches() {
  printf("%d %5d %-5x| %f %s %c|", 0.1F, 2.5, -1.5, 7, -8, 0.25);
  printf("%f %s %d|", ~0U, ~0ULL, ~0U);
  printf("%d %s %d|", 1);
  printf("%*d %.*f|", 1.5, 2, "star", 0.5);
  printf("%y %d %hf %n %d %1$d 100%", 3, 1.5, static_cast<int*>(nullptr), 4);
  printf("|%d %d %d|%9999999d", int_wrapper{-5}, float_triple{}, 6, 7);
}

#define JOIN_10(text) text text text text text text text text text text
#define TIMES_10(...)                                                                        \
  __VA_ARGS__, __VA_ARGS__, __VA_ARGS__, __VA_ARGS__, __VA_ARGS__, __VA_ARGS__, __VA_ARGS__, \
      __VA_ARGS__, __VA_ARGS__, __VA_ARGS__

__global__ void print_over_limits() {
  printf(JOIN_10(JOIN_10("%d")) "|", TIMES_10(TIMES_10(1)));
  printf(JOIN_10(JOIN_10(JOIN_10(JOIN_10("abcd")))));
}

__global__ void print_with_key() {
  printf("%u ", threadIdx.x, gridlog::key(-static_cast<int>(threadIdx.x)));
}

__global__ void mix_printf_and_macro() {
  printf("a%u ", threadIdx.x);
  __syncthreads();
  GRIDLOG_PRINTF("b%u ", threadIdx.x);
  printf("c%u ", threadIdx.x);
}

}  // namespace

TEST_CASE("printf matches glibc for every conversion") {
  CHECK(get_kernel_text(print_every_conversion, 1) == format_c_style(EVERY_CONVERSION));
}

TEST_CASE("printf returns the number of arguments, or -1 for a null format") {
  CHECK(get_kernel_text(print_return_values, 1, nullptr) == "none 1  3 0 3 -1");
}

TEST_CASE("printf reads the format at each call, even if its address is reused") {
  std::string expected;
  for (unsigned thread = 0; thread < 70; ++thread) {
    for (unsigned iteration = 0; iteration < 3; ++iteration) {
      const char name = static_cast<char>('A' + (thread + iteration) % 26);
      expected += format_c_style("%c:%u %c%s", name, iteration, name, iteration == 0 ? "! " : "%");
    }
  }
  CHECK(describe_difference(get_kernel_text(print_runtime_formats, 70), expected) == "");
}

TEST_CASE("printf dereferences a pointer only for %s, and only up to the precision") {
  CHECK(get_kernel_text(print_pointers, 2, reinterpret_cast<const char*>(0xbad)) ==
        "0xbad ab a void wide|text|bad|0xbad ab a void wide|0xbad|bad|");
}

TEST_CASE("printf prints a mismatched argument by its type, and marks a missing argument") {
  CHECK(get_kernel_text(print_mismatches, 1) ==
        "0.1   2.5 -1.5 | 7 -8 0.25|4294967295 18446744073709551615 -1|"
        "1 [gridlog: missing argument] [gridlog: missing argument]|"
        "2 0.500000|"
        "%y 3 1.500000 %n 4 %1$d 100%"
        "|-5 [gridlog: an object of 12 bytes] 6|7");
}

TEST_CASE("printf marks a call that exceeds the argument limit or the format limit") {
  std::string expected(96, '1');
  for (int i = 0; i < 4; ++i) expected += "[gridlog: missing argument]";
  CHECK(get_kernel_text(print_over_limits, 1) ==
        expected + "|[gridlog: a format is over the limit of 32,000 bytes]\n");
}

TEST_CASE("printf accepts a key, and its records are ordered with those of GRIDLOG_PRINTF") {
  CHECK(get_kernel_text(print_with_key, 3) == "2 1 0 ");
  CHECK(get_kernel_text(mix_printf_and_macro, 2) == "a0 a1 b0 c0 b1 c1 ");
}

#ifdef __CUDACC__
namespace {
__global__ void print_half() { printf("%.2f", __float2half(1.25F)); }
}  // namespace

TEST_CASE("printf prints the value of a __half") {
  CHECK(get_kernel_text(print_half, 1) == "1.25");
}
#endif
