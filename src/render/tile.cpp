#include "render/tile.hpp"

#include <mutex>

#include "base/logger.hpp"
#include "render/tile_formatter.hpp"

namespace gridlog::detail {
namespace {

constexpr u64 max_tile_cells = u64{1} << 24;

void append_element_source(text_buffer& out, const record_ref& element) {
  if (element.source->site->has_key)
    append_format(out, "block {} ", element.source->get_block_index());
  append_format(out, "thread {} sent ", get_thread_index(*element.source, element.lane));
}

// Lists holes, non-finite values and conflicts as text, because elision can hide their cells.
void append_cell_errors(text_buffer& out, const tile& source, const tile_grid& grid) {
  coordinates position{};
  const auto append_summary = [&](const tile_grid::cell_statistics& statistics,
                                  std::string_view singular, std::string_view plural) {
    if (statistics.count == 0) return false;
    position = grid.get_cell_coordinates(statistics.first_cell);
    append_format(out, "{} {} at [{}][{}]", statistics.count,
                  statistics.count == 1 ? singular : plural, position.row, position.column);
    return true;
  };
  const auto append_element = [&](std::string_view separator, auto matches_number) {
    const record_ref element = source.find_element([&](const record_ref& candidate) {
      return get_element_coordinates(candidate) == position &&
             matches_number(get_element_value(candidate));
    });
    append_string(out, separator);
    append_element_source(out, element);
    brace_formatter().format(out, get_element_value(element));
    return get_element_value(element);
  };
  if (append_summary(grid.get_holes(), "hole,", "holes, the first")) out.push_back('\n');
  if (append_summary(grid.get_non_finite(), "NaN or infinity,", "NaNs or infinities, the first")) {
    append_element(": ", [](const value& number) { return !is_finite(number); });
    out.push_back('\n');
  }
  if (append_summary(grid.get_conflicts(), "conflict,", "conflicts, the first")) {
    const value displayed = append_element(": ", [](const value& /*number*/) { return true; });
    append_element(", and ",
                   [&](const value& number) { return !is_same_number(number, displayed); });
    out.push_back('\n');
  }
}

}  // namespace

bool tile::is_within_limits() const {
  const i128 row_count = i128{box_.last.row} - box_.first.row + 1;
  const i128 column_count = i128{box_.last.column} - box_.first.column + 1;
  return std::max(box_.last.row, box_.last.column) != max_coordinate &&
         std::max(row_count, column_count) <= i128{max_tile_cells} &&
         row_count * column_count <= max_tile_cells && batches_.size() <= tile_grid::max_batches;
}

void tile::append_limit_error(text_buffer& out) const {
  static std::once_flag warning_flag;
  std::call_once(warning_flag, [] {
    log_warning("a tile is not rendered, because it spans more than {} cells", max_tile_cells);
  });
  const auto get_distance = [](coordinates position) {
    return std::max(
        {i128{position.row}, -i128{position.row}, i128{position.column}, -i128{position.column}});
  };
  const i128 max_distance = std::max(get_distance(box_.first), get_distance(box_.last));
  const record_ref outermost = find_element([&](const record_ref& candidate) {
    return get_distance(get_element_coordinates(candidate)) == max_distance;
  });
  append_format(out, ", not drawn: its coordinates are past the limit of {} cells; ",
                max_tile_cells);
  append_element_source(out, outermost);
  format_message(out, *outermost.source, outermost.lane);
  out.push_back('\n');
}

std::string tile::format_heading() const {
  const packet& sample = *batches_.front().source;
  text_buffer out;
  append_format(out, "{}: ", sample.site->format);
  append_launch(out, context_.log.get_device(), sample.launch);
  return fmt::to_string(out) + title_;
}

const call_site_info& tile::format_row(std::size_t /*row_index*/, text_buffer& out) const {
  const packet& first = *find_element([](const record_ref& /*element*/) { return true; }).source;
  append_string(out, format_heading());
  if (!is_within_limits()) {
    append_limit_error(out);
    return *first.site;
  }
  const tile_grid grid(*this);
  append_format(out, ", {} x {}\n", grid.get_row_count(), grid.get_column_count());
  append_tile_matrix(out, *this, grid);
  append_cell_errors(out, *this, grid);
  if (is_step_ambiguous_) {
    append_string(
        out, "threads sent unequal numbers of steps, which may be mixed; a key settles that\n");
  }
  return *first.site;
}

}  // namespace gridlog::detail
