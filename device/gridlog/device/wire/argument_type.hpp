// The closed set of argument types, and the mapping from C++ types to their tags.
#pragma once

#include <gridlog/device/wire/config.hpp>
#include <gridlog/device/wire/small_floats.hpp>

namespace gridlog {

// Integers narrower than `int` are promoted, and an enum has the tag of its underlying type. In a
// printf format, `bool` and `char` are also promoted.
enum class argument_type : unsigned char {
  int32,
  uint32,
  int64,
  uint64,
  float32,
  float64,
  pointer,
  string,
  wide_string,
  unsupported,  // an object passed to `printf` that cannot be formatted
  int128,
  uint128,
  boolean,
  character,
  float16,
  bfloat16,
  float8_e4m3,
  float8_e5m2,
  float8_e8m0,
  float6_e2m3,
  float6_e3m2,
  float4_e2m1,
  // Composite types.
  vector,
  complex,
  array,
  span,
  object,
  // A decoded record never has an argument of the following types.
  long_double,
  null_pointer,
  key,
  object32,  // raw bits of an object passed to `printf`, interpreted by its conversion
  object64
};

namespace detail {

// True for integers of up to 64 bits.
GRIDLOG_DETAIL_HOST_DEVICE constexpr bool is_integer(argument_type type) {
  return type <= argument_type::uint64;
}

GRIDLOG_DETAIL_HOST_DEVICE constexpr bool is_128_bit(argument_type type) {
  return type == argument_type::int128 || type == argument_type::uint128;
}

GRIDLOG_DETAIL_HOST_DEVICE constexpr bool is_any_integer(argument_type type) {
  return is_integer(type) || is_128_bit(type);
}

GRIDLOG_DETAIL_HOST_DEVICE constexpr bool is_signed(argument_type type) {
  return type == argument_type::int32 || type == argument_type::int64 ||
         type == argument_type::int128;
}

GRIDLOG_DETAIL_HOST_DEVICE constexpr bool is_small_float(argument_type type) {
  return type >= argument_type::float16 && type <= argument_type::float4_e2m1;
}

GRIDLOG_DETAIL_HOST_DEVICE constexpr bool is_composite(argument_type type) {
  return type >= argument_type::vector && type <= argument_type::object;
}

GRIDLOG_DETAIL_HOST_DEVICE constexpr bool is_text(argument_type type) {
  return type == argument_type::string || type == argument_type::wide_string;
}

GRIDLOG_DETAIL_HOST_DEVICE constexpr bool is_floating(argument_type type) {
  return type == argument_type::float32 || type == argument_type::float64 || is_small_float(type);
}

GRIDLOG_DETAIL_HOST_DEVICE constexpr bool is_address(argument_type type) {
  return type == argument_type::pointer || type == argument_type::null_pointer || is_text(type);
}

GRIDLOG_DETAIL_HOST_DEVICE constexpr u32 get_column_count(argument_type type) {
  const bool is_64_bit = type == argument_type::int64 || type == argument_type::uint64 ||
                         type == argument_type::float64 || type == argument_type::pointer;
  return is_128_bit(type) ? 4 : is_64_bit ? 2 : 1;
}

template <class Integer>
struct order_key {
  Integer value;
};

template <class T>
inline constexpr bool is_key = false;
template <class Integer>
inline constexpr bool is_key<order_key<Integer>> = true;

template <class T>
inline constexpr bool is_pointer = false;
template <class T>
inline constexpr bool is_pointer<T*> = true;

// nvcc warns about any mention of long double in a device function.
template <class T>
inline constexpr bool is_double = is_one_of<T, double, long double>;

template <class T, class... Pointee>
inline constexpr bool is_pointer_to =
    (is_one_of<T, Pointee*, const Pointee*, volatile Pointee*, const volatile Pointee*> || ...);

// NVRTC defines the 128-bit integer types only with --device-int128.
template <class T>
inline constexpr argument_type wide_integer_type = argument_type::unsupported;
#if !defined(__CUDACC_RTC__) || defined(__CUDACC_RTC_INT128__)
template <>
inline constexpr argument_type wide_integer_type<__int128_t> = argument_type::int128;
template <>
inline constexpr argument_type wide_integer_type<__uint128_t> = argument_type::uint128;
#endif

// True for a float of at most 16 bits from another library, such as CUTLASS or PyTorch.
template <class T, class = float>
inline constexpr bool is_third_party_float = false;
template <class T>
inline constexpr bool is_third_party_float<T, decltype(declval<T*>()->operator float())> =
    sizeof(T) <= 2;

template <class T>
GRIDLOG_DETAIL_HOST_DEVICE constexpr argument_type get_small_float_type() {
  using type = argument_type;
  if (is_same<T, __half>) return type::float16;
  if (is_same<T, __nv_bfloat16>) return type::bfloat16;
  if (is_same<T, __nv_fp8_e4m3>) return type::float8_e4m3;
  if (is_same<T, __nv_fp8_e5m2>) return type::float8_e5m2;
  if (is_same<T, __nv_fp8_e8m0>) return type::float8_e8m0;
  if (is_same<T, __nv_fp6_e2m3>) return type::float6_e2m3;
  if (is_same<T, __nv_fp6_e3m2>) return type::float6_e3m2;
  return is_same<T, __nv_fp4_e2m1> ? type::float4_e2m1 : type::unsupported;
}

template <class T>
GRIDLOG_DETAIL_HOST_DEVICE constexpr argument_type get_argument_type() {
  using type = argument_type;
  if constexpr (__is_enum(T)) {
    return get_argument_type<__underlying_type(T)>();
  } else if constexpr (is_one_of<T, bool, char, signed char, unsigned char, short, unsigned short,
                                 int, wchar_t, char16_t, decltype(u8' ')>) {
    return type::int32;
  } else if constexpr (is_one_of<T, unsigned, char32_t>) {
    return type::uint32;
  } else if constexpr (is_one_of<T, long, long long>) {
    return type::int64;
  } else if constexpr (is_one_of<T, unsigned long, unsigned long long>) {
    return type::uint64;
  } else if constexpr (is_same<T, float>) {
    return type::float32;
  } else if constexpr (is_double<T>) {
    return type::float64;  // device code has no wider type
  } else if constexpr (is_pointer_to<T, char, signed char, unsigned char>) {
    return type::string;
  } else if constexpr (is_pointer_to<T, wchar_t>) {
    return type::wide_string;
  } else if constexpr (is_pointer<T>) {
    return type::pointer;
  } else if constexpr (is_same<T, decltype(nullptr)>) {
    return type::null_pointer;
  } else if constexpr (is_128_bit(wide_integer_type<T>)) {
    return wide_integer_type<T>;
  } else {
    return is_key<T> ? type::key : get_small_float_type<T>();
  }
}

// The tag of an argument, or of the integer inside a key.
template <class T>
inline constexpr argument_type value_type_of = get_argument_type<T>();
template <class Integer>
inline constexpr argument_type value_type_of<order_key<Integer>> = get_argument_type<Integer>();

// Returns the bit pattern of an object of 1, 2 or 4 bytes.
template <class T>
GRIDLOG_DETAIL_HOST_DEVICE u32 get_small_object_bits(const T& value) {
  using bits_type =
      conditional_t<sizeof(T) == 1, u8, conditional_t<sizeof(T) == 2, unsigned short, u32>>;
  return __builtin_bit_cast(bits_type, value);
}

// Returns the low 64 bits of a number or pointer, encoded as `Type`. Signed integers are
// sign-extended.
template <argument_type Type, class T>
GRIDLOG_DETAIL_HOST_DEVICE u64 get_low_bits(T value) {
  if constexpr (is_key<T>) {
    return get_low_bits<Type>(value.value);
  } else if constexpr (Type == argument_type::float32 || is_small_float(Type)) {
    return get_small_object_bits(value);
  } else if constexpr (Type == argument_type::float64) {
    return __builtin_bit_cast(u64, static_cast<double>(value));
  } else if constexpr (is_pointer<T>) {
    return reinterpret_cast<u64>(value);
  } else if constexpr (Type == argument_type::pointer) {
    return 0;
  } else {
    return static_cast<u64>(value);
  }
}

template <argument_type Type, class T>
GRIDLOG_DETAIL_HOST_DEVICE u64 get_high_bits([[maybe_unused]] const T& value) {
  if constexpr (!is_128_bit(Type)) {
    return 0;
  } else if constexpr (__is_enum(T)) {
    return get_high_bits<Type>(static_cast<__underlying_type(T)>(value));
  } else {
    return static_cast<u64>(value >> 64);
  }
}

template <class Char>
GRIDLOG_DETAIL_HOST_DEVICE const Char* cast_to_characters(const volatile void* address) {
  return static_cast<const Char*>(const_cast<const void*>(address));
}

}  // namespace detail

// As the last argument of a call, sorts its record by `value` before block and thread index.
template <class Integer>
GRIDLOG_DETAIL_HOST_DEVICE constexpr detail::order_key<Integer> key(Integer value) {
  static_assert(detail::is_integer(detail::get_argument_type<Integer>()),
                "gridlog: a key must be an integer");
  return {value};
}

}  // namespace gridlog
