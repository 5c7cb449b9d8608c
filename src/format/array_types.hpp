// Maps each numeric argument type to the NumPy type that represents it exactly.
#pragma once

#include <string_view>

#include "format/numbers.hpp"

namespace gridlog::detail {

inline bool has_array_type(argument_type type) {
  return is_integer(type) || is_floating(type) || type == argument_type::boolean ||
         type == argument_type::pointer;
}

// Calls `visit` with a zero of the array type for `type`, and its NumPy type string.
template <class Visit>
void visit_array_type(argument_type type, Visit visit) {
  using namespace std::string_view_literals;
  switch (type) {
    case argument_type::int32: return visit(0, "<i4"sv);
    case argument_type::uint32: return visit(0U, "<u4"sv);
    case argument_type::int64: return visit(0LL, "<i8"sv);
    case argument_type::uint64:
    case argument_type::pointer: return visit(0ULL, "<u8"sv);
    case argument_type::float64: return visit(0.0, "<f8"sv);
    case argument_type::boolean: return visit(false, "|b1"sv);
    default: return visit(0.0F, "<f4"sv);
  }
}

}  // namespace gridlog::detail
