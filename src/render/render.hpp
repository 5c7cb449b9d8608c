#pragma once

#include <functional>
#include <gridlog/sink.hpp>

#include "order/log_segment.hpp"
#include "render/aggregate_view.hpp"

namespace gridlog::detail {

// Formats `log` on worker threads while the calling thread writes. Does not flush `out`.
void render_log(const sorted_batch& log, bool use_color, const sink& out);

// Renders `view` instead of the records of `log`.
void render_log(const sorted_batch& log, std::unique_ptr<aggregate_view> view, const sink& out);

// Renders all of `segments` to a sink that accepts lines.
void render_lines(std::span<const std::shared_ptr<const log_segment>> segments, const sink& out);

// Formats `items` on worker threads. In order, calls `visit_record` with each record and its
// message, and `visit_view_item` with each item of an aggregate view. A typed message has no prefix
// or newline.
void for_each_message(const sorted_batch& log, std::span<const record_range> items,
                      const std::function<void(const record_ref&, std::string_view)>& visit_record,
                      const std::function<void(const record_range&)>& visit_view_item);

}  // namespace gridlog::detail
