#include "analysis/tile_arrays.hpp"

#include "base/logger.hpp"
#include "base/text.hpp"
#include "render/tile_set.hpp"

namespace gridlog::detail {

u64 for_each_tile(const capture_impl& records,
                  const std::function<void(const tile&, const tile_grid&)>& visit) {
  u64 skipped_count = 0;
  const auto visit_tiles = [&](const shared_sorted_batch& partition) {
    if (!partition->has_kind(site_kind::tile)) return;
    tile_set tiles({*partition, partition->get_settings().parsed_prefix});
    const auto visit_element = [&](const packet& source, u32 lane) {
      const auto index = static_cast<std::size_t>(&source - partition->get_packets().data());
      if (source.site->kind != site_kind::tile || !tiles.has_unextracted_tile(index)) return;
      const std::unique_ptr<tile> started = tiles.extract_tile(index, lane);
      if (started == nullptr) return;
      if (started->is_within_limits()) return visit(*started, tile_grid(*started));
      ++skipped_count;
      log_warning("{} spans too many cells, and is skipped",
                  escape_line(started->format_heading()));
    };
    for (const record_range& range : partition->get_ranges())
      for_each_record(range, partition->get_packets(), visit_element);
  };
  for (const auto& log : records.segments)
    log->for_each_partition(partition_constraint::text, visit_tiles);
  return skipped_count;
}

argument_type get_common_type(const tile& source) {
  using type_tag = argument_type;
  std::optional<type_tag> common;
  for (const tile::batch& batch : source.get_batches()) {
    type_tag type = batch.source->site->arguments[2].type;
    if (is_small_float(type)) type = type_tag::float32;
    if (type == type_tag::character) type = type_tag::int32;
    if (common.value_or(type) != type) {
      const auto fits_int64 = [](type_tag candidate) {
        return !is_floating(candidate) && candidate != type_tag::uint64;
      };
      type = fits_int64(type) && fits_int64(*common) ? type_tag::int64 : type_tag::float64;
    }
    common = type;
  }
  return has_array_type(*common) ? *common : type_tag::float64;
}

}  // namespace gridlog::detail
