// Formats one value with one conversion. The output matches glibc where C defines the behavior, and
// is the type-correct value elsewhere.
#pragma once

#include <gridlog/device/format/conversion.hpp>

#include "format/text_buffer.hpp"

namespace gridlog::detail {

// A precision that selects the shortest text that uniquely identifies a floating-point number.
inline constexpr int round_trip_precision = -3;

// `field` must come from `coerce_conversion`. Its width and precision must not be `from_argument`.
void format_field(text_buffer& out, const conversion& field, const value& argument);

// These store the `argument` of a `*` in `field`. If it exceeds `max_field_width`, they append an
// error marker to `out` instead.
void apply_width(text_buffer& out, conversion& field, const value& argument);
void apply_precision(text_buffer& out, conversion& field, const value& argument);

// Returns false and appends an error marker to `out` if the width or precision in `argument`
// exceeds `max_field_width` in magnitude.
bool check_field_limit(text_buffer& out, std::string_view name, const value& argument);

// Appends `number` as `%.{precision}{notation}`. Returns false and leaves `out` unchanged if
// `write_fast_decimal` cannot format it.
bool append_fast_decimal(text_buffer& out, double number, char notation, int precision);

}  // namespace gridlog::detail
