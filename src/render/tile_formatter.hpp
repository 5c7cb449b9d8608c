#pragma once

#include "render/tile_grid.hpp"

namespace gridlog::detail {

// Appends the aligned matrix, with row and column labels.
void append_tile_matrix(text_buffer& out, const tile& source, const tile_grid& grid);

}  // namespace gridlog::detail
