// A format with every conversion that C defines, and its arguments.
#pragma once

#include <cstddef>
#include <cstdint>

#define EVERY_CONVERSION                                                                          \
  "%d %i %u %o %#x %X %c %% [%5s] [%-6.2s] %p %p|%hhd %hu %ld %llu %zu %td %jd|"                  \
  "%f %.2F %e %E %g %G %a %A %lf|[%*d] [%-*d] [%.*f] [%*.*s] [%+08.2f] [% d] %lc %ls\n",          \
      -1, 2, 3U, 8, 255, 255U, 'c', "ab", "xyz", reinterpret_cast<void*>(0x1234),                 \
      static_cast<void*>(nullptr), 300, 70000, -5L, ~0ULL, sizeof(int), std::ptrdiff_t{-6},       \
      std::intmax_t{7}, 1.5F, 2.345, 1e-300, 1e300, 0.0001, 1e-5, 1.5, 0.1, 2.5, 4, 42, 4, 42, 2, \
      3.14159, -6, 2, "abc", 1.5, 9, 0x41U, L"wide"
