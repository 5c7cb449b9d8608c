#include "render/table.hpp"

#include <algorithm>

#include "base/thread_pool.hpp"

namespace gridlog::detail {
namespace {

constexpr std::size_t column_gap = 2;

}  // namespace

template <class Visit>
void table::for_each_cell(std::size_t row_index, Visit visit) const {
  // Never destroyed, because dumps also run at exit.
  static const brace_formatter& default_formatter = *new brace_formatter;
  const auto& [source, lane] = rows_[row_index == 0 ? 0 : row_index - 1];
  text_buffer text;
  std::size_t column = 0;
  const auto visit_cell = [&](std::string_view heading, const auto& content) {
    text.clear();
    row_index == 0 ? append_string(text, heading) : default_formatter.format(text, content);
    visit(column++, get_view(text));
  };
  if (context_.log.get_device() > 0)
    visit_cell("device", make_unsigned_value(static_cast<u64>(context_.log.get_device())));
  visit_cell("launch", make_unsigned_value(source->launch));
  if (get_site().has_key) {
    visit_cell("key", get_record_key(*source, lane));
  } else {
    visit_cell("block", make_unsigned_value(source->get_block_index()));
    visit_cell("thread", make_unsigned_value(get_thread_index(*source, lane)));
  }
  for (std::size_t i = 0; i < get_site().argument_names.size(); ++i) {
    visit_cell(get_site().argument_names[i],
               get_member(get_site().arguments, get_column_cursor(*source, lane), i));
  }
}

std::size_t table::finalize_rows() {
  const std::size_t row_count = rows_.size() + 1;
  for_each_cell(0,
                [&](std::size_t /*column*/, std::string_view /*text*/) { widths_.push_back(0); });
  const unsigned thread_count = context_.log.get_settings().host_threads;
  std::vector chunk_widths(get_chunk_count(row_count * widths_.size(), thread_count), widths_);
  parallel_for_chunks(chunk_widths.size(), row_count,
                      [&](std::size_t chunk_index, std::size_t first, std::size_t end) {
                        // Copied to avoid false sharing.
                        std::vector<std::size_t> widths = chunk_widths[chunk_index];
                        for (std::size_t row_index = first; row_index != end; ++row_index) {
                          for_each_cell(row_index, [&](std::size_t column, std::string_view text) {
                            if (text.size() > widths[column]) {
                              widths[column] = std::max(widths[column], count_code_points(text));
                            }
                          });
                        }
                        chunk_widths[chunk_index] = widths;
                      });
  for (const auto& widths : chunk_widths) {
    std::ranges::transform(widths, widths_, widths_.begin(), std::ranges::max);
  }
  return row_count;
}

std::size_t table::get_estimated_row_bytes() const {
  return std::ranges::fold_left(widths_, column_gap * widths_.size(), std::plus{});
}

const call_site_info& table::format_row(std::size_t row_index, text_buffer& out) const {
  for_each_cell(row_index, [&](std::size_t column, std::string_view text) {
    append_right_aligned(out, text, widths_[column] + (column == 0 ? 0 : column_gap));
  });
  out.push_back('\n');
  return get_site();
}

}  // namespace gridlog::detail
