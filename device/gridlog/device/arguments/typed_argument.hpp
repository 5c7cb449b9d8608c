// Selects the typed field for a C++ value. Library types are detected structurally, so that their
// headers are not needed.
#pragma once

#include <gridlog/device/arguments/typed_fields.hpp>

namespace gridlog::detail {

template <class T>
inline constexpr bool is_array = false;
template <class T, decltype(sizeof 0) Count>
inline constexpr bool is_array<T[Count]> = true;

template <class T>
using parameter_type = conditional_t<__is_class(T) || __is_union(T) || is_array<T>, const T&,
                                     typename remove_qualifiers<T>::type>;

template <class T>
struct element_span {
  const T* items;
  u64 count;
};

template <class T>
inline constexpr bool is_span = false;
template <class T>
inline constexpr bool is_span<element_span<T>> = true;

template <class T>
inline constexpr bool is_object = false;
template <class Call, class Indices, class... Fields>
inline constexpr bool is_object<object_field<Call, Indices, Fields...>> = true;

template <class T, class = void>
inline constexpr bool has_custom_format = false;
template <class T>
inline constexpr bool has_custom_format<T, decltype(void(gridlog_format_as(declval<T>())))> = true;

// Eigen's strided views would otherwise satisfy `is_contiguous`.
template <class T, class = void>
inline constexpr bool has_stride = false;
template <class T>
inline constexpr bool has_stride<T, decltype(void(declval<T>().innerStride()))> = true;

template <class T, class = void>
inline constexpr bool is_contiguous = false;
template <class T>
inline constexpr bool
    is_contiguous<T, decltype(void(*declval<T>().data()), void(declval<T>().size()),
                              void(declval<T>().begin()))> = !has_stride<T>;

template <class T, class = void>
inline constexpr bool is_complex = false;
template <class T>
inline constexpr bool
    is_complex<T, decltype(void(declval<T>().real()), void(declval<T>().imag()))> =
        sizeof(T) == 2 * sizeof(declval<T>().real());

template <class T, class = void>
inline constexpr bool has_x = false;
template <class T>
inline constexpr bool has_x<T, decltype(void(sizeof(T::x)))> = true;

template <class T, class = void>
inline constexpr bool has_y = false;
template <class T>
inline constexpr bool has_y<T, decltype(void(sizeof(T::y)))> =
    is_same<decltype(T::x), decltype(T::y)>;

template <class T, class = void>
inline constexpr bool has_z = false;
template <class T>
inline constexpr bool has_z<T, decltype(void(sizeof(T::z)))> =
    is_same<decltype(T::x), decltype(T::z)>;

template <class T, class = void>
inline constexpr bool has_w = false;
template <class T>
inline constexpr bool has_w<T, decltype(void(sizeof(T::w)))> =
    is_same<decltype(T::x), decltype(T::w)>;

// Returns the component count of a struct whose only members are a prefix of x, y, z, w; else 0.
template <class T>
GRIDLOG_DETAIL_HOST_DEVICE constexpr u32 get_vector_length() {
  if constexpr (has_x<T>) {
    constexpr u32 length = !has_y<T> ? 1 : !has_z<T> ? 2 : !has_w<T> ? 3 : 4;
    return sizeof(T) == length * sizeof(T::x) ? length : 0;
  } else {
    return 0;
  }
}

// Matches std::array and types with the same layout.
template <class T>
struct wrapped_array {
  using type = void;
};
template <template <class, decltype(sizeof 0)> class Array, class T, decltype(sizeof 0) Count>
struct wrapped_array<Array<T, Count>> {
  static constexpr bool is_array_layout =
      __is_aggregate(Array<T, Count>) && sizeof(Array<T, Count>) == Count * sizeof(T);
  using type = conditional_t<is_array_layout, T[is_array_layout ? Count : 1], void>;
};

template <class T>
inline constexpr argument_type scalar_type =
    is_same<T, bool>                     ? argument_type::boolean
    : is_same<T, char>                   ? argument_type::character
    : is_pointer_to<T, char>             ? argument_type::string
    : is_address(get_argument_type<T>()) ? argument_type::pointer
                                         : get_argument_type<T>();

// `IsTemporary` is true for a result of `gridlog_format_as`, which may be destroyed before the
// record is written.
template <bool IsTemporary>
struct typed_field_factory {
  template <class T>
  GRIDLOG_DETAIL_HOST_DEVICE static auto make_typed_field(const T& value) {
    using plain_type = typename remove_qualifiers<T>::type;
    if constexpr (__is_class(plain_type) || __is_union(plain_type)) {
      return make_unqualified_field(const_cast<const plain_type&>(value));
    } else {
      return make_unqualified_field<plain_type>(plain_type(value));
    }
  }

  template <class T, decltype(sizeof 0) Count>
  GRIDLOG_DETAIL_HOST_DEVICE static auto make_typed_field(const T (&values)[Count]) {
    using field = decltype(make_typed_field(values[0]));
    constexpr u64 word_count = Count * (field::may_be_string ? 1 : field::max_words);
    if constexpr (IsTemporary && is_character<T>) {
      leaf_field<argument_type::string, copied_string<Count>> copy{};
      for (u32 i = 0; i < Count; ++i) copy.characters[i] = static_cast<u8>(values[i]);
      return copy;
    } else if constexpr (is_character<T> || word_count > max_array_words) {
      static_assert(!IsTemporary,
                    "gridlog: in a gridlog_format_as, give an array of more than 512 bytes as a "
                    "gridlog::span, and take the object by reference");
      return make_span_field(values, Count);
    } else {
      return make_list_field<argument_type::array>(values,
                                                   typename make_index_sequence<Count>::type{});
    }
  }

 private:
  template <class T>
  static constexpr bool is_character = is_same<const volatile T, const volatile char>;

  template <class T>
  GRIDLOG_DETAIL_HOST_DEVICE static auto make_unqualified_field(const T& value) {
    if constexpr (has_custom_format<T>) {
      return typed_field_factory<true>::make_typed_field(gridlog_format_as(value));
    } else if constexpr (is_object<T>) {
      return value;
    } else if constexpr (scalar_type<T> != argument_type::unsupported) {
      return make_scalar_field(value);
    } else if constexpr (is_span<T>) {
      return make_span_field(value.items, value.count);
    } else if constexpr (packed_traits<T>::count != 1) {
      return unpack_elements<packed_traits<T>, sizeof(T)>(get_small_object_bits(value));
    } else if constexpr (is_third_party_float<T>) {
      return make_typed_field(T(value).operator float());
    } else {
      return make_compound_field(value);
    }
  }

  template <class T>
  GRIDLOG_DETAIL_HOST_DEVICE static auto make_scalar_field(T value) {
    constexpr argument_type type = scalar_type<T>;
    if constexpr (type == argument_type::key) {
      constexpr argument_type integer = value_type_of<T>;
      return key_field<integer>{{make_field<integer, unspecified>(value)}};
    } else {
      auto field = make_field<type, unspecified>(value);
      return leaf_field<type, decltype(field)>{field};
    }
  }

  template <class T>
  GRIDLOG_DETAIL_HOST_DEVICE static auto make_span_field(const T* items, u64 count) {
    if constexpr (is_character<T>) {
      return leaf_field<argument_type::string, bounded_string>{
          {{cast_to_characters<u8>(count == 0 ? "" : items), 0}, count}};
    } else {
      return span_field<T, decltype(make_typed_field(*items)), typed_field_factory>{items, count};
    }
  }

  template <argument_type Type, class T, u32... Index>
  GRIDLOG_DETAIL_HOST_DEVICE static auto make_list_field(const T* values,
                                                         index_sequence<Index...> /*unused*/) {
    return list_field<Type, sizeof...(Index), decltype(make_typed_field(*values))>{
        {make_typed_field(values[Index])...}};
  }

  template <class Packing, u32 Bytes>
  GRIDLOG_DETAIL_HOST_DEVICE static auto unpack_elements(u32 bits) {
    constexpr u32 width = 8 * Bytes / Packing::count;
    using element = leaf_field<get_small_float_type<typename Packing::element>()>;
    list_field<argument_type::vector, Packing::count, element> list{};
    GRIDLOG_DETAIL_UNROLLED
    for (u32 i = 0; i < Packing::count; ++i) {
      list.items[i].bits = bits >> i * width & ((1U << width) - 1);
    }
    return list;
  }

  template <class T>
  GRIDLOG_DETAIL_HOST_DEVICE static auto make_compound_field(const T& value) {
    using array = typename wrapped_array<T>::type;
    constexpr u32 length = get_vector_length<T>();
    // Members are read directly, because a library's accessors may be host-only.
    if constexpr (is_complex<T>) {
      using component = decltype(decay_copy(value.real()));
      return make_list_field<argument_type::complex>(reinterpret_cast<const component*>(&value),
                                                     index_sequence<0, 1>{});
    } else if constexpr (length != 0) {
      list_field<argument_type::vector, length, decltype(make_typed_field(value.x))> list{};
      list.items[0] = make_typed_field(value.x);
      if constexpr (length > 1) list.items[1] = make_typed_field(value.y);
      if constexpr (length > 2) list.items[2] = make_typed_field(value.z);
      if constexpr (length > 3) list.items[3] = make_typed_field(value.w);
      return list;
    } else if constexpr (!is_same<array, void>) {
      return make_typed_field(reinterpret_cast<const array&>(value));
    } else if constexpr (is_contiguous<T>) {
      static_assert(!IsTemporary || __is_trivially_copyable(T),
                    "gridlog: in a gridlog_format_as, give a container that owns its elements as a "
                    "gridlog::span, and take the object by reference");
      return make_span_field(value.data(), static_cast<u64>(value.size()));
    } else {
      static_assert(is_contiguous<T>,
                    "gridlog: an argument's type cannot be printed; give it a gridlog_format_as");
      return leaf_field<argument_type::int32>{};
    }
  }

  template <class T>
  GRIDLOG_DETAIL_HOST_DEVICE static T decay_copy(T value);  // only for `decltype`
};

}  // namespace gridlog::detail

namespace gridlog {

// Logs `count` elements as one argument. They are copied at the call. A negative `count` means 0.
template <class T, class Integer>
GRIDLOG_DETAIL_HOST_DEVICE detail::element_span<T> span(const T* items, Integer count) {
  static_assert(detail::is_integer(detail::get_argument_type<Integer>()),
                "gridlog: gridlog::span takes a pointer and a count");
  return {items, count > 0 ? static_cast<detail::u64>(count) : 0};
}

}  // namespace gridlog
