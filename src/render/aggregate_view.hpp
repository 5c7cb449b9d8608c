// Base class for output that is built from many records, and the encoding of render items.
#pragma once

#include "order/order.hpp"
#include "order/sorted_batch.hpp"
#include "render/prefix.hpp"

namespace gridlog::detail {

// The batch to render, and the options to render it with.
struct render_context {
  const sorted_batch& log;
  const prefix_pattern& prefix;
  bool use_color = false;
};

// After `finalize_rows`, any thread may format the rows, in any order.
class aggregate_view {
 public:
  virtual ~aggregate_view() = default;

  // Returns the row count.
  virtual std::size_t finalize_rows() = 0;

  // Estimated text size of one row. A row that is slow to format reports more.
  [[nodiscard]] virtual std::size_t get_estimated_row_bytes() const = 0;

  // Appends row `row_index` to `out`, and returns the call site that the row belongs to.
  virtual const call_site_info& format_row(std::size_t row_index, text_buffer& out) const = 0;
};

inline void format_record(text_buffer& out, const prefix_pattern& prefix, int device,
                          const record_ref& record) {
  if (!is_typed(record.source->site->kind)) return format_message(out, *record.source, record.lane);
  append_prefix(out, prefix, {device, {&record, 1}});
  format_message(out, *record.source, record.lane);
  out.push_back('\n');
}

// A render item is a `record_range`. If its lane mask is 0, it encodes rows of an aggregate view.
inline bool is_view_item(const record_range& item) { return item.lane_mask == 0; }
inline std::size_t get_view_index(const record_range& item) { return item.first_packet >> 36; }
inline std::size_t get_first_row(const record_range& item) {
  return item.first_packet & ((std::size_t{1} << 36) - 1);
}

inline record_range make_view_item(std::size_t view_index, std::size_t first_row, u32 row_count) {
  return {view_index << 36 | first_row, row_count, 0};
}

}  // namespace gridlog::detail
