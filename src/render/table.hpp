// The records of one GRIDLOG_DUMP in one launch, as a header and one aligned row per record.
#pragma once

#include "render/aggregate_view.hpp"

namespace gridlog::detail {

class table final : public aggregate_view {
 public:
  explicit table(const render_context& context) : context_(context) {}

  void add_row(const record_ref& row) { rows_.push_back(row); }

  std::size_t finalize_rows() override;
  [[nodiscard]] std::size_t get_estimated_row_bytes() const override;
  const call_site_info& format_row(std::size_t row_index, text_buffer& out) const override;

 private:
  [[nodiscard]] const call_site_info& get_site() const { return *rows_.front().source->site; }

  // Calls `visit(column, text)` for each cell of row `row_index`. Row 0 is the header.
  template <class Visit>
  void for_each_cell(std::size_t row_index, Visit visit) const;

  render_context context_;
  large_vector<record_ref> rows_;
  std::vector<std::size_t> widths_;
};

}  // namespace gridlog::detail
