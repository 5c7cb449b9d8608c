// The output of a batch as a list of render items. A tile, table or collapsed line replaces its
// records, at the position of the first one.
#pragma once

#include "render/aggregate_view.hpp"

namespace gridlog::detail {

class render_plan {
 public:
  explicit render_plan(const render_context& context);

  // Renders `view` instead of the records.
  render_plan(const render_context& context, std::unique_ptr<aggregate_view> view);

  // Renders only `records`, without aggregation. `records` must outlive the plan.
  render_plan(const render_context& context, std::span<const record_range> records)
      : context_(context), records_(records) {}

  // Each item is small enough that formatting never needs to split it.
  [[nodiscard]] std::span<const record_range> get_items() const {
    return views_.empty() ? records_ : items_;
  }

  [[nodiscard]] std::size_t get_estimated_bytes(const record_range& item) const;

  // Appends each record or row of `item` to `text`, and calls `on_record_end` with its site. Stops
  // and returns false if `on_record_end` returns false. Thread-safe.
  template <class Callback>
  bool format_item(const record_range& item, text_buffer& text, Callback on_record_end) const {
    if (is_view_item(item)) {
      for (u32 i = 0; i < item.packet_count; ++i) {
        const aggregate_view& view = *views_[get_view_index(item)];
        if (!on_record_end(view.format_row(get_first_row(item) + i, text))) return false;
      }
      return true;
    }
    const std::span<const packet> packets = context_.log.get_packets();
    const std::size_t lookahead = std::min<std::size_t>(packets.size(), 8);
    const packet* const prefetch_end = packets.data() + (packets.size() - lookahead);
    bool should_continue = true;
    for_each_record(item, packets, [&](const packet& source, u32 lane) {
      if (!should_continue) return;
      // Bodies are stored in arrival order, so each small packet's body is a cache miss.
      if (&source < prefetch_end) __builtin_prefetch((&source)[lookahead].body);
      format_record(text, context_.prefix, context_.log.get_device(), {&source, lane});
      should_continue = on_record_end(*source.site);
    });
    return should_continue;
  }

 private:
  // In any order but the logical one, each tile element is printed as a line.
  [[nodiscard]] bool should_render_tiles() const {
    return context_.log.has_kind(site_kind::tile) &&
           context_.log.get_settings().order == log_order::logical;
  }
  void collect_views();
  void add_view(std::unique_ptr<aggregate_view> view);
  void split_view_items();

  render_context context_;
  std::span<const record_range> records_ = context_.log.get_ranges();
  std::vector<std::unique_ptr<aggregate_view>> views_;
  large_vector<record_range> items_;
};

}  // namespace gridlog::detail
