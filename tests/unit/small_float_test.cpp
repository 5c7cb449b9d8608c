// tests/gpu/cuda_types_test.cu checks every value against CUDA's own conversion.
#include "format/small_float.hpp"

#include <doctest/doctest.h>

#include <cmath>

using gridlog::detail::decode_small_float;
using type = gridlog::argument_type;

TEST_CASE("each small float has its known extremes") {
  CHECK(decode_small_float(type::float16, 0xfbff) == -65504);
  CHECK(decode_small_float(type::float16, 1) == 0x1p-24F);
  CHECK(decode_small_float(type::float16, 0x7c00) == INFINITY);
  CHECK(decode_small_float(type::bfloat16, 0xbfc0) == -1.5F);
  CHECK(decode_small_float(type::float8_e4m3, 0x7e) == 448);
  CHECK(std::isnan(decode_small_float(type::float8_e4m3, 0x7f)));
  CHECK(decode_small_float(type::float8_e5m2, 0x7b) == 57344);
  CHECK(decode_small_float(type::float8_e8m0, 0) == 0x1p-127F);
  CHECK(decode_small_float(type::float6_e2m3, 0x1f) == 7.5F);
  CHECK(decode_small_float(type::float6_e3m2, 0x3f) == -28);
  CHECK(decode_small_float(type::float4_e2m1, 7) == 6);
  CHECK(decode_small_float(type::float4_e2m1, 9) == -0.5F);
}
