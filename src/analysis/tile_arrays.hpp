// Tiles as arrays of numbers, for NumPy.
#pragma once

#include <functional>

#include "capture/capture_impl.hpp"
#include "format/array_types.hpp"
#include "render/tile_grid.hpp"

namespace gridlog::detail {

// In the order of the text. A tile that spans too many cells is named on stderr instead, and
// counted in the result.
u64 for_each_tile(const capture_impl& records,
                  const std::function<void(const tile&, const tile_grid&)>& visit);

// The narrowest that holds the numbers of all of the tile's sites.
argument_type get_common_type(const tile& source);

// Calls `visit` with NumPy's code for that type, and a function that gives the number in a cell.
// A hole is NaN, or 0 for an integer.
template <class Visit>
void visit_cell_numbers(const tile& source, const tile_grid& grid, Visit visit) {
  visit_array_type(get_common_type(source),
                   [&]<class Number>(Number /*zero*/, std::string_view code) {
                     visit(code, [&](u32 index) {
                       const auto sent = grid.get_element(index);
                       return sent ? static_cast<Number>(to_long_double(get_element_value(*sent)))
                                   : std::numeric_limits<Number>::quiet_NaN();
                     });
                   });
}

}  // namespace gridlog::detail
