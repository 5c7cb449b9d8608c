#include "render/tile_grid.hpp"

#include "base/thread_pool.hpp"

namespace gridlog::detail {
namespace {

void merge_cell_statistics(tile_grid::cell_statistics& total,
                           const tile_grid::cell_statistics& addend) {
  total = {total.count + addend.count, std::min(total.first_cell, addend.first_cell)};
}

}  // namespace

bool is_same_number(const value& lhs, const value& rhs) {
  if (lhs.type == rhs.type && lhs.bits == rhs.bits) return true;
  return to_long_double(lhs) == to_long_double(rhs) ||
         (std::isnan(to_long_double(lhs)) && std::isnan(to_long_double(rhs)));
}

tile_grid::tile_grid(const tile& source)
    : tile_(&source),
      rows_(static_cast<u32>(source.get_box().last.row - source.get_box().first.row + 1)),
      columns_(static_cast<u32>(source.get_box().last.column - source.get_box().first.column + 1)),
      cells_(static_cast<cell*>(std::calloc(rows_ * columns_, sizeof(cell))), std::free) {
  if (cells_ == nullptr) throw std::bad_alloc();
  const unsigned thread_count = source.get_context().log.get_settings().host_threads;
  std::vector<band_statistics> bands(
      get_chunk_count(source.get_batches().size() * warp_lanes / 4, thread_count));
  parallel_for_chunks(
      bands.size(), rows_, [&](std::size_t band_index, std::size_t first, std::size_t end) {
        bands[band_index] = fill_band(static_cast<u32>(first), static_cast<u32>(end));
      });
  holes_.count = rows_ * columns_;
  for (const band_statistics& statistics : bands) {
    holes_.count -= statistics.filled_count;
    merge_cell_statistics(non_finite_, statistics.non_finite);
    merge_cell_statistics(conflicts_, statistics.conflicts);
  }
  if (holes_.count == 0) return;
  for (holes_.first_cell = 0; cells_[holes_.first_cell].batch != 0;) ++holes_.first_cell;
}

tile_grid::band_statistics tile_grid::fill_band(u32 first_row, u32 end_row) {
  const std::span<const tile::batch> batches = tile_->get_batches();
  const coordinates first_corner = tile_->get_box().first;
  const auto is_in_band = [&](const tile::batch& candidate) {
    return candidate.box.last.row - first_corner.row >= first_row &&
           candidate.box.first.row - first_corner.row < end_row;
  };
  const u32 column_count = columns_;
  band_statistics result;
  for (u32 batch_index = 0; batch_index < batches.size(); ++batch_index) {
    const tile::batch& batch = batches[batch_index];
    const tile::batch& prefetch_batch =
        batches[std::min(batch_index + prefetch_distance, batches.size() - 1)];
    if (is_in_band(prefetch_batch)) prefetch_columns(*prefetch_batch.source);
    if (!is_in_band(batch)) continue;

    u32 non_finite_count = 0;
    for_each_in_column(*batch.source, 2, [&](u32 /*rank*/, const value& number) {
      non_finite_count += is_finite(number) ? 0U : 1U;
    });
    const packet_coordinates positions(*batch.source);
    for_each_lane(batch, [&](u32 lane, u32 rank) {
      const auto row = static_cast<u32>(positions[rank].row - first_corner.row);
      if (row < first_row || row >= end_row) return;
      const u32 index =
          row * column_count + static_cast<u32>(positions[rank].column - first_corner.column);
      cell& current = cells_[index];
      const cell new_cell{(batch_index + 1) & max_batches, lane & 31, 0, 0};
      if (current.batch == 0) {
        current = new_cell;
        ++result.filled_count;
      } else {
        resolve_conflict(index, new_cell, result.conflicts);
      }
      if (non_finite_count == 0 || current.is_non_finite != 0 ||
          is_finite(get_element_value({batch.source, lane})))
        return;
      current.is_non_finite = 1;
      merge_cell_statistics(result.non_finite, {1, index});
    });
  }
  return result;
}

void tile_grid::resolve_conflict(u32 index, cell candidate, cell_statistics& conflicts) {
  cell& current = cells_[index];
  const record_ref current_element = *get_element(index);
  const record_ref candidate_element{tile_->get_batches()[candidate.batch - 1U].source,
                                     candidate.lane};
  if (current.has_conflict == 0 &&
      !is_same_number(get_element_value(current_element), get_element_value(candidate_element))) {
    current.has_conflict = 1;
    merge_cell_statistics(conflicts, {1, index});
  }
  if (!has_lower_thread(candidate_element, current_element)) return;
  current.batch = candidate.batch;
  current.lane = candidate.lane;
}

}  // namespace gridlog::detail
