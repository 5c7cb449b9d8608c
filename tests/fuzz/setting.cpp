// Filters, prefixes and the other settings. The input is a field's name, "=" and its text.
#include "fuzz.hpp"

void test_input(std::string_view bytes) {
  const std::size_t split = bytes.find('=');
  if (split == std::string_view::npos) return;
  configuration settings;
  try {
    change_setting(settings, bytes.substr(0, split), "it", bytes.substr(split + 1));
  } catch (const gridlog::option_error&) {
    return;
  }
  const auto& [summary, table] = settings.parsed_filter;
  require(summary.block_range_count <= max_filter_ranges &&
          summary.source_range_count <= max_filter_ranges);
  for (const index_range& item : std::span(table.block_ranges, summary.block_range_count)) {
    require(item.first <= item.last);
  }
  for (const source_range& item : std::span(table.source_ranges, summary.source_range_count)) {
    require(item.first_line <= item.last_line);
  }
}
