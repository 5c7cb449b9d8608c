// Each case must fail with the message in its comment. With VALID defined, all must compile.
#ifdef GROUPS_FIRST
#include <cooperative_groups.h>
#endif
#include <gridlog/gridlog.cuh>

#ifdef VALID
#define CALL(invalid, valid) GRIDLOG_PRINTF valid
#else
#define CALL(invalid, valid) GRIDLOG_PRINTF invalid
#endif

#define TIMES_4(x) x, x, x, x
#define TIMES_96(x) TIMES_4(TIMES_4(TIMES_4(x))), TIMES_4(TIMES_4(x)), TIMES_4(TIMES_4(x))
#define JOIN_4(x) x x x x
#define JOIN_96(x) JOIN_4(JOIN_4(JOIN_4(x))) JOIN_4(JOIN_4(x)) JOIN_4(JOIN_4(x))

struct point {
  int x;
};

#ifdef __CUDACC__
__global__
#endif
    void make_calls([[maybe_unused]] int* pointer) {
#ifdef VARIABLE_FORMAT
  GRIDLOG_PRINTF(reinterpret_cast<const char*>(pointer));
#endif
  // clang-format off
#if defined(VALID) || CASE == 1  // needs more arguments than the call gives
  CALL(("%d %d", 1), ("%d %d", 1, 2));
#endif
#if defined(VALID) || CASE == 2  // gives more arguments than the format uses
  CALL(("%d", 1, 2), ("%d", 1, gridlog::key(2)));
#endif
#if defined(VALID) || CASE == 3  // need an integer argument
  CALL(("%d", 1.5F), ("%d", 15UL));
#endif
#if defined(VALID) || CASE == 4  // need a floating-point argument
  CALL(("%f", 1), ("%f", 1.0F));
#endif
#if defined(VALID) || CASE == 5  // needs a pointer to char
  CALL(("%s", 1), ("%s", "1"));
#endif
#if defined(VALID) || CASE == 6  // needs a pointer to wchar_t
  CALL(("%ls", "1"), ("%ls", L"1"));
#endif
#if defined(VALID) || CASE == 7  // needs a pointer argument
  CALL(("%p", 1), ("%p", pointer));
#endif
#if defined(VALID) || CASE == 8  // %n is not supported
  CALL(("%n", pointer), ("%%n"));
#endif
#if defined(VALID) || CASE == 9  // the format ends inside a conversion
  CALL(("100%"), ("100%%"));
#endif
#if defined(VALID) || CASE == 10  // the format has an unknown conversion
  CALL(("%y", 1), ("%x", 1));
#endif
#if defined(VALID) || CASE == 11  // does not apply to its conversion
  CALL(("%hf", 1.0), ("%lf", 1.0));
#endif
#if defined(VALID) || CASE == 12  // numbered arguments
  CALL(("%1$d", 1), ("%1d", 1));
#endif
#if defined(VALID) || CASE == 13  // over the limit of 1048576
  CALL(("%99999999999d", 1), ("%1048576d", 1));
#endif
#if defined(VALID) || CASE == 14  // width or precision needs an integer
  CALL(("%.*f", 2.0, 1.0), ("%.*f", 2, 1.0));
#endif
#if defined(VALID) || CASE == 15  // type cannot be printed
  CALL(("%d", point{1}), ("%d", point{1}.x));
#endif
#if defined(VALID) || CASE == 16  // must be the last argument
  CALL(("%d", gridlog::key(1), 2), ("%d", 2, gridlog::key(1)));
#endif
#if defined(VALID) || CASE == 17  // a key must be an integer
  CALL(("", gridlog::key(1.5)), ("", gridlog::key('1')));
#endif
#if defined(VALID) || CASE == 18  // at most 96 arguments
  CALL((JOIN_96("%d") "%d", TIMES_96(1), 1), (JOIN_96("%d"), TIMES_96(1), gridlog::key(1)));
#endif
  // clang-format on
}
