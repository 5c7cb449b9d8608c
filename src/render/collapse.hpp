// Collapses identical lines from several threads into one line.
//
// Lines are equal if they have the same text, site, launch and phase. A thread's nth occurrence of
// a line merges with the other threads' nth occurrence. Each line follows the lines that any of its
// threads logged before it, unless two threads disagree on that order. For records with keys, the
// key replaces the thread.
#pragma once

#include "render/aggregate_view.hpp"
#include "render/text_index.hpp"

namespace gridlog::detail {

class collapsed_lines final : public aggregate_view {
 public:
  // Replaces the records in `items` with rows of this view, whose index is `view_index`.
  collapsed_lines(const render_context& context, large_vector<record_range>& items,
                  std::size_t view_index);

  std::size_t finalize_rows() override { return order_.size(); }
  [[nodiscard]] std::size_t get_estimated_row_bytes() const override {
    return 128 + 8 * records_.size() / (lines_.size() + 1);
  }
  const call_site_info& format_row(std::size_t row_index, text_buffer& out) const override;

 private:
  class builder;

  static constexpr std::size_t no_index = ~std::size_t{0};

  // The lists share one node vector, since most have a single item.
  struct linked_list {
    std::size_t first = no_index;
    std::size_t last = no_index;
  };
  template <class Item>
  struct list_node {
    Item item;
    std::size_t next;
  };

  struct line {
    std::string_view text;  // a typed record's message, or printf's text
    linked_list records;    // empty for a placeholder of another view's render item
    linked_list predecessors;
    std::size_t next_occurrence = no_index;  // the line for a thread's next occurrence of `text`
  };

  struct text_entry {
    std::size_t first_line = no_index;
    std::size_t latest_line = no_index;  // of `latest_source_id`
    u64 latest_source_id = 0;
  };

  render_context context_;
  text_index<text_entry> texts_;
  large_vector<line> lines_;
  large_vector<list_node<record_ref>> records_;
  large_vector<std::size_t> order_;
};

}  // namespace gridlog::detail
