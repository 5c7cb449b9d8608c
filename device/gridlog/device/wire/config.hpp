// Compiler macros, and replacements for the standard library utilities that NVRTC lacks.
#pragma once

// With -G, forced inlining would only increase register usage.
#if defined(__CUDACC__) && defined(__CUDACC_DEBUG__)
#define GRIDLOG_DETAIL_HOST_DEVICE __host__ __device__ inline
#define GRIDLOG_DETAIL_DEVICE __device__ inline
#elif defined(__CUDACC__)
#define GRIDLOG_DETAIL_HOST_DEVICE __host__ __device__ __forceinline__
#define GRIDLOG_DETAIL_DEVICE __device__ __forceinline__
#else
#define GRIDLOG_DETAIL_HOST_DEVICE inline
#define GRIDLOG_DETAIL_DEVICE inline
#endif

// With -G a call would otherwise need over 64 registers, the limit for a block of 1,024 threads.
#if defined(__CUDACC_DEBUG__) && defined(__local_maxnreg__)
#define GRIDLOG_DETAIL_LIMIT_REGISTERS __local_maxnreg__(40)
#else
#define GRIDLOG_DETAIL_LIMIT_REGISTERS
#endif

// Apply to the next loop. Unrolling increases register usage, unless the loop folds to a constant.
#ifdef __CUDA_ARCH__
#define GRIDLOG_DETAIL_ROLLED _Pragma("unroll 1")
#define GRIDLOG_DETAIL_UNROLLED _Pragma("unroll")
#else
#define GRIDLOG_DETAIL_ROLLED
#define GRIDLOG_DETAIL_UNROLLED
#endif

namespace gridlog::detail {

using u8 = unsigned char;
using u32 = unsigned;
using u64 = unsigned long long;

template <class A, class B>
inline constexpr bool is_same = false;
template <class A>
inline constexpr bool is_same<A, A> = true;

template <class T, class... Candidates>
inline constexpr bool is_one_of = (is_same<T, Candidates> || ...);

template <class T>
GRIDLOG_DETAIL_HOST_DEVICE const T& declval();  // only for `decltype`

template <bool Condition, class A, class B>
struct conditional {
  using type = A;
};
template <class A, class B>
struct conditional<false, A, B> {
  using type = B;
};
template <bool Condition, class A, class B>
using conditional_t = typename conditional<Condition, A, B>::type;

// Removes `volatile` and `__restrict__` from a non-const type.
template <class T>
struct remove_qualifiers {
  using type = T;
};
template <class T>
struct remove_qualifiers<volatile T> : remove_qualifiers<T> {};
template <class T>
struct remove_qualifiers<T* __restrict__> : remove_qualifiers<T*> {};

template <u32... Index>
struct index_sequence {};

template <u32 Count, u32... Rest>
struct make_index_sequence : make_index_sequence<Count - 1, Count - 1, Rest...> {};
template <u32... Index>
struct make_index_sequence<0, Index...> {
  using type = index_sequence<Index...>;
};

GRIDLOG_DETAIL_HOST_DEVICE constexpr u32 get_string_length(const char* text) {
  u32 length = 0;
  while (text[length] != '\0') ++length;
  return length;
}

GRIDLOG_DETAIL_HOST_DEVICE constexpr char to_lower(char character) {
  return character >= 'A' && character <= 'Z' ? static_cast<char>(character - 'A' + 'a')
                                              : character;
}

GRIDLOG_DETAIL_HOST_DEVICE constexpr bool is_letter(char character) {
  return to_lower(character) >= 'a' && to_lower(character) <= 'z';
}

template <class... Rest>
GRIDLOG_DETAIL_HOST_DEVICE constexpr u32 get_maximum(u32 maximum, Rest... rest) {
  ((maximum = rest > maximum ? rest : maximum), ...);
  return maximum;
}

}  // namespace gridlog::detail
