#include "render/render_plan.hpp"

#include <algorithm>
#include <unordered_map>

#include "base/containers.hpp"
#include "render/collapse.hpp"
#include "render/table.hpp"
#include "render/tile_set.hpp"

namespace gridlog::detail {
namespace {

constexpr std::size_t max_item_rows = 1024;
constexpr std::size_t target_item_bytes = std::size_t{256} << 10;

}  // namespace

render_plan::render_plan(const render_context& context) : context_(context) {
  const sorted_batch& log = context.log;
  if (should_render_tiles() || (log.get_settings().table && log.has_kind(site_kind::dump))) {
    collect_views();
    split_view_items();
  }
  if (!log.get_settings().collapse) return;
  if (views_.empty()) append_range(items_, log.get_ranges());
  views_.push_back(std::make_unique<collapsed_lines>(context, items_, views_.size()));
}

render_plan::render_plan(const render_context& context, std::unique_ptr<aggregate_view> view)
    : context_(context) {
  add_view(std::move(view));
  split_view_items();
}

void render_plan::collect_views() {
  const std::span<const packet> packets = context_.log.get_packets();
  const bool has_tables = context_.log.get_settings().table;
  std::optional<tile_set> tiles;
  if (should_render_tiles()) tiles.emplace(context_);
  const auto is_tile_packet = [&](const packet& source) {
    return tiles && source.site->kind == site_kind::tile;
  };
  const auto is_view_packet = [&](const packet& source) {
    return is_tile_packet(source) || (has_tables && source.site->kind == site_kind::dump);
  };
  const auto get_packet_index = [&](const packet& source) {
    return static_cast<std::size_t>(&source - packets.data());
  };
  const auto are_tiles_extracted = [&](const packet& source) {
    return is_tile_packet(source) && !tiles->has_unextracted_tile(get_packet_index(source));
  };
  // Maps a site to its current launch and table.
  std::unordered_map<const call_site_info*, std::pair<u64, table*>> tables;
  const auto add_table_row = [&](const record_ref& row) {
    auto& [launch, current_table] = tables[row.source->site];
    if (std::exchange(launch, row.source->launch) != row.source->launch ||
        current_table == nullptr) {
      auto view = std::make_unique<table>(context_);
      current_table = view.get();
      add_view(std::move(view));
    }
    current_table->add_row(row);
  };

  for (const record_range& range : context_.log.get_ranges()) {
    if (std::ranges::none_of(packets.subspan(range.first_packet, range.packet_count),
                             is_view_packet)) {
      items_.push_back(range);
      continue;
    }
    if (std::ranges::all_of(packets.subspan(range.first_packet, range.packet_count),
                            are_tiles_extracted))
      continue;
    for_each_record(range, packets, [&](const packet& source, u32 lane) {
      if (is_tile_packet(source)) {
        if (auto new_tile = tiles->extract_tile(get_packet_index(source), lane))
          add_view(std::move(new_tile));
      } else if (is_view_packet(source)) {
        add_table_row({&source, lane});
      } else {
        items_.push_back(make_record_range(source, lane, packets));
      }
    });
  }
}

void render_plan::add_view(std::unique_ptr<aggregate_view> view) {
  items_.push_back(make_view_item(views_.size(), 0, 0));
  views_.push_back(std::move(view));
}

void render_plan::split_view_items() {
  for (const record_range& item : std::exchange(items_, {})) {
    if (!is_view_item(item)) {
      items_.push_back(item);
      continue;
    }
    aggregate_view& view = *views_[get_view_index(item)];
    const std::size_t row_count = view.finalize_rows();
    const std::size_t rows_per_item =
        std::min(max_item_rows, target_item_bytes / view.get_estimated_row_bytes() + 1);
    for (std::size_t first = 0; first < row_count; first += rows_per_item) {
      const auto count = static_cast<u32>(std::min(rows_per_item, row_count - first));
      items_.push_back(make_view_item(get_view_index(item), first, count));
    }
  }
}

std::size_t render_plan::get_estimated_bytes(const record_range& item) const {
  if (is_view_item(item))
    return views_[get_view_index(item)]->get_estimated_row_bytes() * item.packet_count;
  const packet& sample = context_.log.get_packets()[item.first_packet];
  const call_site_info& site = *sample.site;
  std::size_t record_bytes = 1 + (is_typed(site.kind) ? context_.prefix.get_estimated_bytes() +
                                                            site.message_plan.get_estimated_bytes()
                                                      : site.plan.get_estimated_bytes());
  for (const u32 column : site.string_columns) {
    record_bytes +=
        string_slot::unpack(sample.body[std::size_t{column} * count_records_in(sample)]).bytes;
  }
  return record_bytes * item.packet_count * static_cast<u32>(std::popcount(item.lane_mask));
}

}  // namespace gridlog::detail
