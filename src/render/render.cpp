#include "render/render.hpp"

#include "render/line_splitter.hpp"
#include "render/render_plan.hpp"
#include "render/reorder_buffer.hpp"

namespace gridlog::detail {
namespace {

using item_span = std::span<const record_range>;

// A chunk of this size fits in a core's cache, and amortizes the system call that writes it.
constexpr std::size_t max_chunk_bytes = std::size_t{512} << 10;

constexpr std::size_t first_chunk_bytes = std::size_t{64} << 10;

// Field widths that come from arguments can make a chunk far larger than its estimate.
constexpr std::size_t flush_threshold_bytes = std::size_t{4} << 20;

std::vector<item_span> split_into_chunks(const render_plan& plan) {
  // With 50,000 items or more, estimates the size from one item in every `stride`.
  const std::size_t stride = 1 + plan.get_items().size() / 50'000;
  std::vector<item_span> chunks;
  for (item_span remaining = plan.get_items(); !remaining.empty();) {
    std::size_t count = 0;
    // The first chunks are small, so that writing starts early.
    const std::size_t target_bytes =
        std::min(max_chunk_bytes, first_chunk_bytes * (chunks.size() + 1));
    for (std::size_t bytes = 0; count != remaining.size() && bytes < target_bytes;) {
      bytes += stride * plan.get_estimated_bytes(remaining[count]);
      count = std::min(count + stride, remaining.size());
    }
    chunks.push_back(remaining.first(count));
    remaining = remaining.subspan(count);
  }
  return chunks;
}

// Flattened because a function call per record would add 25% to the run time.
[[gnu::flatten]] void format_chunk(const render_plan& plan, item_span items, bool store_record_ends,
                                   text_chunk& chunk, const std::function<bool()>& flush) {
  const auto on_record_end = [&, store_record_ends](const call_site_info& site) {
    if (store_record_ends) chunk.ends.push_back({chunk.text.size(), &site});
    return chunk.text.size() <= flush_threshold_bytes || flush();
  };
  for (const record_range& item : items) {
    if (!plan.format_item(item, chunk.text, on_record_end)) return;
  }
}

void write_chunks(const render_plan& plan, bool store_record_ends, unsigned thread_count,
                  const chunk_writer& out) {
  const std::vector<item_span> chunks = split_into_chunks(plan);
  const auto format_chunk_at = [&](std::size_t index, text_chunk& chunk,
                                   const std::function<bool()>& flush) {
    if (chunks.size() > 1) chunk.text.reserve(2 * max_chunk_bytes);
    format_chunk(plan, chunks[index], store_record_ends, chunk, flush);
  };
  format_in_order(chunks.size(), thread_count, format_chunk_at, out);
}

void write_plan(const render_plan& plan, unsigned thread_count, const sink& out) {
  write_chunks(plan, false, thread_count,
               [&](const text_chunk& chunk) { out.write(get_view(chunk.text)); });
}

}  // namespace

void render_log(const sorted_batch& log, bool use_color, const sink& out) {
  write_plan(render_plan({log, log.get_settings().parsed_prefix, use_color}),
             log.get_settings().host_threads, out);
}

void render_log(const sorted_batch& log, std::unique_ptr<aggregate_view> view, const sink& out) {
  write_plan(render_plan({log, log.get_settings().parsed_prefix}, std::move(view)),
             log.get_settings().host_threads, out);
}

void render_lines(std::span<const std::shared_ptr<const log_segment>> segments, const sink& out) {
  const prefix_pattern prefix_without_level("{where}:");
  line_splitter splitter(out);
  const auto write_chunk_lines = [&](const text_chunk& chunk) {
    chunk.for_each_record([&](std::string_view text, const call_site_info& site) {
      splitter.add_record(text, site);
    });
  };
  for (const auto& segment : segments) {
    const configuration& settings = segment->get_settings();
    const bool is_default_prefix = settings.prefix_text == options{}.prefix;
    segment->for_each_partition(
        partition_constraint::text, [&](const shared_sorted_batch& partition) {
          const render_plan plan(
              {*partition, is_default_prefix ? prefix_without_level : settings.parsed_prefix});
          write_chunks(plan, true, settings.host_threads, write_chunk_lines);
        });
  }
  splitter.flush();
}

void for_each_message(const sorted_batch& log, std::span<const record_range> items,
                      const std::function<void(const record_ref&, std::string_view)>& visit_record,
                      const std::function<void(const record_range&)>& visit_view_item) {
  record_cursor cursor;
  // Moves `cursor` to the record whose text comes next, if there is one.
  const auto advance_cursor = [&] {
    while (cursor.range_index == 0 ||
           !find_next_record(items[cursor.range_index - 1], log.get_packets(), cursor)) {
      if (cursor.range_index == items.size()) return;
      const record_range& next = items[cursor.range_index];
      cursor = {cursor.range_index + 1, next.first_packet, next.lane_mask};
      if (is_view_item(next)) visit_view_item(next);
    }
  };
  const auto visit_chunk = [&](const text_chunk& chunk) {
    chunk.for_each_record([&](std::string_view text, const call_site_info& site) {
      visit_record({&log.get_packets()[cursor.packet_index], get_cursor_lane(cursor)},
                   is_typed(site.kind) ? strip_newline(text) : text);
      ++cursor.packet_index;
      advance_cursor();
    });
  };
  large_vector<record_range> records;
  std::ranges::remove_copy_if(items, std::back_inserter(records), is_view_item);
  const prefix_pattern no_prefix;
  advance_cursor();
  write_chunks(render_plan({log, no_prefix}, records), true, log.get_settings().host_threads,
               visit_chunk);
}

}  // namespace gridlog::detail
