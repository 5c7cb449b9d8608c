#include <fcntl.h>

#include "analysis/call_text.hpp"
#include "analysis/export/export.hpp"
#include "analysis/export/fields.hpp"
#include "analysis/tile_arrays.hpp"
#include "base/text.hpp"

namespace gridlog::detail {
namespace {

// `get_element` takes an index, and returns a number of the type that `type_code` names.
template <class Element>
void write_array(const std::filesystem::path& path, std::string_view type_code,
                 const tile_grid& grid, Element get_element) {
  constexpr std::size_t header_bytes = 128;
  using namespace std::string_view_literals;
  text_buffer bytes;
  append_string(bytes, "\x93NUMPY\x01\x00\x76\x00"sv);
  const std::string header =
      format_text("{{'descr': '{}', 'fortran_order': False, 'shape': ({}, {})}}", type_code,
                  grid.get_row_count(), grid.get_column_count());
  append_format(bytes, "{:<{}}\n", header, header_bytes - bytes.size() - 1);
  const file_descriptor file(path, O_WRONLY | O_CREAT | O_TRUNC);
  u64 offset = 0;
  for (u32 index = 0, cells = grid.get_row_count() * grid.get_column_count(); index < cells;
       ++index) {
    const auto number = get_element(index);
    append_string(bytes, {reinterpret_cast<const char*>(&number), sizeof number});
    if (bytes.size() < huge_page_bytes && index + 1 != cells) continue;
    file.write_at(std::exchange(offset, offset + bytes.size()), bytes.data(), bytes.size());
    bytes.clear();
  }
}

// Returns its line for the list.
std::string write_tile(const std::filesystem::path& stem, const tile& source,
                       const tile_grid& grid) {
  const std::string path = stem.string() + ".npy";
  visit_cell_numbers(source, grid, [&](std::string_view code, auto number) {
    write_array(path, code, grid, number);
  });
  std::string line = format_text("{}: {}, {} x {} from [{}][{}]", path,
                                 escape_line(source.get_batches()[0].source->site->format),
                                 grid.get_row_count(), grid.get_column_count(),
                                 source.get_box().first.row, source.get_box().first.column);
  const auto write_mask = [&](std::string_view noun, u64 count, auto is_set) {
    const std::string mask_path = format_text("{}.{}s.npy", stem.string(), noun);
    std::error_code ignored;
    std::filesystem::remove(mask_path, ignored);  // a stale mask would mislead
    if (count == 0) return;
    write_array(mask_path, "|b1", grid, is_set);
    line += format_text(", {}", format_count(count, noun));
  };
  write_mask("hole", grid.get_holes().count, [&](u32 index) { return !grid.get_element(index); });
  write_mask("conflict", grid.get_conflicts().count,
             [&](u32 index) { return grid.has_conflict(index); });
  return line + '\n';
}

}  // namespace

npy_directory::npy_directory(std::filesystem::path path, bool names_ranks)
    : directory_(std::move(path)), names_ranks_(names_ranks) {}

void npy_directory::add(const capture_impl& records, const sink& list) {
  skipped_count_ += for_each_tile(records, [&](const tile& source, const tile_grid& grid) {
    const u32 rank = source.get_context().log.get_settings().rank;
    const std::string prefix = names_ranks_ ? format_text("rank_{}_", rank) : "";
    list.write(
        write_tile(directory_.make_unique_stem(prefix, source.format_heading()), source, grid));
  });
}

}  // namespace gridlog::detail
