// CUDA's floating-point types of at most 16 bits, forward-declared so that no CUDA header is
// needed. Their bits are copied, because a build may disable their conversion operators.
#pragma once

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming): CUDA's names
struct __half;
struct __nv_bfloat16;
struct __nv_fp8_e4m3;
struct __nv_fp8x2_e4m3;
struct __nv_fp8x4_e4m3;
struct __nv_fp8_e5m2;
struct __nv_fp8x2_e5m2;
struct __nv_fp8x4_e5m2;
struct __nv_fp8_e8m0;
struct __nv_fp6_e2m3;
struct __nv_fp6_e3m2;
struct __nv_fp4_e2m1;
struct __nv_fp4x2_e2m1;
struct __nv_fp4x4_e2m1;
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)

namespace gridlog::detail {

// `Count` elements packed in one integer, with the first in the lowest bits.
template <class Element, unsigned Count>
struct packed_layout {
  using element = Element;
  static constexpr unsigned count = Count;
};

template <class T>
struct packed_traits : packed_layout<T, 1> {};
template <>
struct packed_traits<__nv_fp8x2_e4m3> : packed_layout<__nv_fp8_e4m3, 2> {};
template <>
struct packed_traits<__nv_fp8x4_e4m3> : packed_layout<__nv_fp8_e4m3, 4> {};
template <>
struct packed_traits<__nv_fp8x2_e5m2> : packed_layout<__nv_fp8_e5m2, 2> {};
template <>
struct packed_traits<__nv_fp8x4_e5m2> : packed_layout<__nv_fp8_e5m2, 4> {};
template <>
struct packed_traits<__nv_fp4x2_e2m1> : packed_layout<__nv_fp4_e2m1, 2> {};
template <>
struct packed_traits<__nv_fp4x4_e2m1> : packed_layout<__nv_fp4_e2m1, 4> {};

}  // namespace gridlog::detail
