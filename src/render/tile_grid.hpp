// Maps each cell of a tile to its element, and counts holes, non-finite values and conflicts.
#pragma once

#include <cstdlib>

#include "render/tile.hpp"

namespace gridlog::detail {

// Compares by value, because sites that share a tile may have different types.
bool is_same_number(const value& lhs, const value& rhs);

// Cell indices are row-major, and start at the first corner of the tile's bounding box.
class tile_grid {
 public:
  static constexpr u32 max_batches = (1U << 25) - 1;

  struct cell_statistics {
    u64 count = 0;
    u32 first_cell = ~0U;
  };

  // `source` must satisfy `is_within_limits`, and must outlive the grid.
  explicit tile_grid(const tile& source);

  [[nodiscard]] u32 get_row_count() const { return rows_; }
  [[nodiscard]] u32 get_column_count() const { return columns_; }
  [[nodiscard]] coordinates get_cell_coordinates(u32 index) const {
    const coordinates first = tile_->get_box().first;
    return {first.row + index / columns_, first.column + index % columns_};
  }

  // Returns the first element that the lowest thread logged for cell `index`, or nullopt for a
  // hole.
  [[nodiscard]] std::optional<record_ref> get_element(u32 index) const {
    const cell& entry = cells_[index];
    if (entry.batch == 0) return std::nullopt;
    return record_ref{tile_->get_batches()[entry.batch - 1U].source, entry.lane};
  }
  [[nodiscard]] bool has_conflict(u32 index) const { return cells_[index].has_conflict != 0; }

  [[nodiscard]] const cell_statistics& get_holes() const { return holes_; }
  [[nodiscard]] const cell_statistics& get_non_finite() const { return non_finite_; }
  [[nodiscard]] const cell_statistics& get_conflicts() const { return conflicts_; }

 private:
  struct cell {
    u32 batch : 25;  // 1-based batch index; 0 for a hole
    u32 lane : 5;
    u32 has_conflict : 1;
    u32 is_non_finite : 1;
  };

  // The counts for a band of rows, which one thread fills.
  struct band_statistics {
    u32 filled_count = 0;
    cell_statistics non_finite;
    cell_statistics conflicts;
  };

  band_statistics fill_band(u32 first_row, u32 end_row);
  void resolve_conflict(u32 index, cell candidate, cell_statistics& conflicts);

  const tile* tile_;
  u32 rows_;
  u32 columns_;
  // Allocated with calloc, so that pages that a sparse tile never writes are not committed.
  std::unique_ptr<cell[], decltype(&std::free)> cells_;
  cell_statistics holes_;
  cell_statistics non_finite_;
  cell_statistics conflicts_;
};

}  // namespace gridlog::detail
