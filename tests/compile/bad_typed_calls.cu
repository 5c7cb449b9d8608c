// Each case must fail with the message in its comment. With VALID defined, all must compile.
#include <gridlog/gridlog.cuh>

#ifdef VALID
#define CALL(macro, invalid, valid) macro valid
#else
#define CALL(macro, invalid, valid) macro invalid
#endif

#ifndef __CUDACC__
#define __global__
#define __host__
#define __device__
#endif

struct unformattable {
  [[nodiscard]] const float* data() const;
  [[nodiscard]] int size() const;
};

struct formattable {
  int a;
};

__host__ __device__ auto gridlog_format_as(const formattable& value) {
  return GRIDLOG_FORMAT("<{}>", value.a);
}

__global__ void make_calls([[maybe_unused]] const char** texts) {
  // clang-format off
#if defined(VALID) || CASE == 1  // needs more arguments than the call gives
  CALL(GRIDLOG_INFO, ("{} {}", 1), ("{0} {0}", 1));
#endif
#if defined(VALID) || CASE == 2  // written {}, not %d
  CALL(GRIDLOG_WARN, ("%d", 1), ("%d", gridlog::key(1)));
#endif
#if defined(VALID) || CASE == 3  // ends inside a field
  CALL(GRIDLOG_INFO, ("{:>", 1), ("{{{:>}", 1));
#endif
#if defined(VALID) || CASE == 4  // closes nothing
  CALL(GRIDLOG_INFO, ("}"), ("}}"));
#endif
#if defined(VALID) || CASE == 5  // named fields
  CALL(GRIDLOG_INFO, ("{x}", 1), ("{:x}", 1));
#endif
#if defined(VALID) || CASE == 6  // mixes {} with numbered
  CALL(GRIDLOG_INFO, ("{} {1}", 1, 2), ("{0:{1}}", 1, 2));
#endif
#if defined(VALID) || CASE == 7  // is malformed
  CALL(GRIDLOG_INFO, ("{:\xe9>5}", 1.0), ("{:\xc3\xa9>5.0f}", 1.0));
#endif
#if defined(VALID) || CASE == 8  // over the limit of 1048576
  CALL(GRIDLOG_INFO, ("{:99999999999}", 1), ("{:1048576}", 1));
#endif
#if defined(VALID) || CASE == 9  // nested width or precision needs an integer
  CALL(GRIDLOG_INFO, ("{:.{}}", 1.0, 2.0), ("{:.{}}", 1.0, 2));
#endif
#if defined(VALID) || CASE == 10  // letter does not suit
  CALL(GRIDLOG_CHECK, (texts, "{:f}", 1), (texts, "{:f}", 1.0F));
#endif
#if defined(VALID) || CASE == 11  // a precision needs
  CALL(GRIDLOG_INFO, ("{:.2}", 1), ("{:.2}", "1"));
#endif
#if defined(VALID) || CASE == 12  // needs a signed number
  CALL(GRIDLOG_INFO, ("{:+}", 1U), ("{:+}", 1));
#endif
#if defined(VALID) || CASE == 13  // in a field need a number
  CALL(GRIDLOG_INFO, ("{:04}", true), ("{:04d}", true));
#endif
#if defined(VALID) || CASE == 14  // takes only {}
  CALL(GRIDLOG_INFO, ("{:4}", formattable{1}), ("{}", formattable{1}));
#endif
#if defined(VALID) || CASE == 15  // must be the last argument
  CALL(GRIDLOG_DUMP, (gridlog::key(1), 2), (2, gridlog::key(1)));
#endif
#if defined(VALID) || CASE == 16  // give it a gridlog_format_as
  CALL(GRIDLOG_DUMP, (unformattable{}), (1));
#endif
#if defined(VALID) || CASE == 17  // an integer row and column, and one number
  CALL(GRIDLOG_TILE, ("t", 0.5, 1, 2), ("t", 1, 2, 0.5));
#endif
#if defined(VALID) || CASE == 18  // cannot hold strings
  CALL(GRIDLOG_DUMP, (gridlog::span(texts, 2)), (gridlog::span(*texts, 2)));
#endif
  // clang-format on
}
