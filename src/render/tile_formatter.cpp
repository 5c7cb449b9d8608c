#include "render/tile_formatter.hpp"

#include <algorithm>
#include <array>

namespace gridlog::detail {
namespace {

constexpr u32 edge_items = 3;  // NumPy's default `edgeitems`
constexpr u32 elided_index = ~0U;
constexpr std::string_view ellipsis = "...";

// Indices in the terminal's 256-color palette, from pale blue to red. All are light enough for
// black text.
constexpr std::array heat_map_colors{111, 153, 195, 231, 230, 229, 222, 216, 210};
constexpr std::string_view highlight_style = "1;97;45";

std::vector<u32> get_visible_indices(u32 count, bool should_elide) {
  std::vector<u32> indices;
  for (u32 i = 0; i < count; ++i) {
    const bool starts_gap = should_elide && i == edge_items && count > 2 * edge_items;
    indices.push_back(starts_gap ? elided_index : i);
    if (starts_gap) i = count - edge_items - 1;
  }
  return indices;
}

class tile_formatter {
 public:
  tile_formatter(const tile& source, const tile_grid& grid) : tile_(source), grid_(grid) {
    const bool should_elide = u64{grid.get_row_count()} * grid.get_column_count() >
                              source.get_context().log.get_settings().tile_cells;
    rows_ = get_visible_indices(grid.get_row_count(), should_elide);
    columns_ = get_visible_indices(grid.get_column_count(), should_elide);
    for (const u32 column : columns_) {
      append_label(texts_, source.get_box().first.column, column);
      commit_cell({});
    }
    for (const u32 row : rows_) {
      for (const u32 column : columns_) add_cell(row, column);
    }
  }

  void append_to(text_buffer& out) const {
    text_buffer label;
    std::size_t label_width = 0;
    for (const u32 row : rows_) {
      label.clear();
      append_label(label, tile_.get_box().first.row, row);
      label_width = std::max(label_width, label.size());
    }
    for (std::size_t line = 0; line <= rows_.size(); ++line) {
      label.clear();
      if (line != 0) append_label(label, tile_.get_box().first.row, rows_[line - 1]);
      append_right_aligned(out, get_view(label), label_width);
      append_string(out, " |");
      for (std::size_t i = 0; i < columns_.size(); ++i)
        append_cell(out, line * columns_.size() + i);
      out.push_back('\n');
    }
  }

 private:
  struct cell {
    std::optional<double> finite_value;
    bool is_highlighted = false;
    std::size_t end = 0;  // end offset of the cell's text in `texts_`
  };

  static void append_label(text_buffer& out, long long first, u32 index) {
    if (index == elided_index) return append_string(out, ellipsis);
    append_decimal(out, value{argument_type::int64, false, static_cast<u64>(first + index)});
  }

  void commit_cell(cell new_cell) {
    new_cell.end = texts_.size();
    width_ = std::max(width_, new_cell.end - (cells_.empty() ? 0 : cells_.back().end));
    cells_.push_back(new_cell);
  }

  void add_cell(u32 row, u32 column) {
    // Never destroyed, because tiles are also rendered at exit.
    static const brace_formatter& six_digit_formatter = *new brace_formatter({.letter = 'g'}, "");
    const bool is_elided = row == elided_index || column == elided_index;
    const u32 index = row * grid_.get_column_count() + column;
    const auto element = is_elided ? std::nullopt : grid_.get_element(index);
    if (!element) {
      append_string(texts_, is_elided ? ellipsis : ".");
      return commit_cell({});
    }
    if (grid_.has_conflict(index)) texts_.push_back('!');
    const value element_value = get_element_value(*element);
    const auto number = static_cast<double>(to_long_double(element_value));
    if (!std::isfinite(number)) {
      append_string(texts_, std::isnan(number) ? "*NaN*" : number < 0 ? "*-inf*" : "*inf*");
      return commit_cell({{}, true});
    }
    is_floating(element_value.type) ? six_digit_formatter.format(texts_, element_value)
                                    : append_decimal(texts_, element_value);
    min_value_ = std::min(min_value_, number);
    max_value_ = std::max(max_value_, number);
    commit_cell({number, grid_.has_conflict(index)});
  }

  [[nodiscard]] int get_color(double finite_value) const {
    const double range = max_value_ / 2 - min_value_ / 2;  // halved, so that it cannot overflow
    const double fraction = range > 0 ? (finite_value / 2 - min_value_ / 2) / range : 0.5;
    return heat_map_colors.at(
        static_cast<std::size_t>(std::lround(fraction * (heat_map_colors.size() - 1))));
  }

  void append_cell(text_buffer& out, std::size_t index) const {
    const cell& current = cells_[index];
    const bool is_colored =
        tile_.get_context().use_color && (current.is_highlighted || current.finite_value);
    if (is_colored && current.is_highlighted) append_format(out, "\x1b[{}m", highlight_style);
    if (is_colored && !current.is_highlighted)
      append_format(out, "\x1b[30;48;5;{}m", get_color(*current.finite_value));
    const std::size_t start = index == 0 ? 0 : cells_[index - 1].end;
    append_right_aligned(out, get_view(texts_).substr(start, current.end - start), width_ + 1);
    if (is_colored) append_string(out, "\x1b[0m");
  }

  const tile& tile_;
  const tile_grid& grid_;
  std::vector<u32> rows_;
  std::vector<u32> columns_;
  text_buffer texts_;
  std::vector<cell> cells_;  // the column labels, followed by each row
  std::size_t width_ = 0;
  double min_value_ = std::numeric_limits<double>::max();
  double max_value_ = std::numeric_limits<double>::lowest();
};

}  // namespace

void append_tile_matrix(text_buffer& out, const tile& source, const tile_grid& grid) {
  tile_formatter(source, grid).append_to(out);
}

}  // namespace gridlog::detail
