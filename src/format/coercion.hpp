// Adapts the conversions of an unchecked format to the argument types, so that each argument is
// printed with its type-correct value. A format that passes `bind_format` is unchanged.
#pragma once

#include <gridlog/device/format/conversion.hpp>
#include <gridlog/device/wire/argument_type.hpp>

namespace gridlog::detail {

// The type stored in a packet for an argument of type `original` that is the value of `field`, or
// of no conversion. Must agree with the device's run-time `printf` path on which pointers are
// strings.
argument_type get_stored_type(argument_type original, const conversion& field = {});

// The type in which the integer conversion `field` prints an integer or pointer of type `stored`.
// The conversion decides the signedness, and the width is never less than the argument's.
argument_type get_displayed_type(argument_type stored, const conversion& field);

// Returns `field` if it can format a value of type `stored`, or else the closest conversion that
// can.
conversion coerce_conversion(argument_type stored, conversion field);

}  // namespace gridlog::detail
