#include "analysis/status.hpp"

#include <gridlog/error.hpp>

#include "analysis/call_text.hpp"
#include "analysis/warp_status_table.hpp"
#include "base/text.hpp"
#include "capture/loss_report.hpp"
#include "render/thread_set.hpp"

namespace gridlog::detail {
namespace {

constexpr std::size_t count_width = 16;

// For `requested_launch`, or else for the last launch that is not a mark.
std::optional<warp_status_table> build_status_table(const log_segment& log,
                                                    std::optional<u64> requested_launch) {
  std::optional<warp_status_table> table;
  log.for_each_partition(
      partition_constraint::records_without_keys, [&](const shared_sorted_batch& partition) {
        std::span<const packet> selected;
        for_each_group(partition->get_packets(), by_launch, [&](std::span<const packet> launch) {
          if (requested_launch ? launch[0].launch == *requested_launch
                               : !is_mark(launch[0].site->kind))
            selected = launch;
        });
        if (selected.empty()) return;
        if (!table || table->get_launch() != selected[0].launch) table.emplace(selected[0]);
        for_each_group(selected, by_block,
                       [&](std::span<const packet> block) { table->add(block); });
      });
  return table;
}

class status_writer {
 public:
  explicit status_writer(const status_options& options) : options_(options) {}

  void append_line(std::string_view text) {
    append_string(out_, escape_line(text, options_.shows_all
                                              ? text.size()
                                              : std::max<std::size_t>(options_.columns, 40) - 4));
    out_.push_back('\n');
  }

  void append_launch_status(const log_segment& log, const warp_status_table& table) {
    append_line(format_text(
        "{}: {} of {}, by their last record",
        format_launch_name(log.get_settings(), log.get_device(), table.get_launch()),
        table.get_block_count() == 0 ? "blocks" : format_count(table.get_block_count(), "block"),
        format_count(table.get_warps_per_block(), "warp")));
    append_line("");
    const std::vector<warp_status_table::group> groups = table.get_groups();
    constexpr std::size_t other_rows = 9;
    const std::size_t max_group_count = (std::max(options_.rows, other_rows + 4) - other_rows) / 2;
    for (std::size_t i = 0; i < groups.size(); ++i) {
      if (!options_.shows_all && i + 1 == max_group_count && groups.size() > max_group_count) {
        append_status_row("...",
                          format_text("{}; --all shows them",
                                      format_count(groups.size() - max_group_count, "more group")));
        i = groups.size() - 1;
      }
      append_group(groups[i]);
    }
    append_missing_warps(table, log.get_settings());
  }

  [[nodiscard]] std::string get_text() const { return fmt::to_string(out_); }

 private:
  void append_status_row(std::string_view count, std::string_view text) {
    append_line(format_text("{:>{}}  {}", count, count_width, text));
  }

  void append_group(const warp_status_table::group& warp_group) {
    append_status_row(format_count(warp_group.warps.size(), "warp"),
                      format_text("{}: {}{}", format_call_location(*warp_group.site),
                                  warp_group.varies ? "such as " : "", warp_group.message));
    text_buffer lanes;
    if (warp_group.lanes == 0U) append_string(lanes, " some lanes only");
    if (warp_group.lanes.value_or(0) != 0)
      append_labeled_ranges(lanes, "lane", get_set_bits(*warp_group.lanes));
    append_status_row("", warp_group.lanes
                              ? format_text("{} (of a split warp,{})",
                                            warp_group.warps.format_ranges(), get_view(lanes))
                              : warp_group.warps.format_ranges());
  }

  void append_missing_warps(const warp_status_table& table, const configuration& settings) {
    u64 blocks = 0;
    text_buffer ranges;
    for (const auto& [first, last] : table.get_missing_blocks()) {
      append_format(ranges, "{}{}", blocks == 0 ? "" : ",", first);
      if (last != first) append_format(ranges, "-{}", last);
      blocks += last - first + 1;
    }
    const u64 warps = table.get_missing_warps().size();
    append_line("");
    if (warps + blocks == 0) return append_line("every warp has reported");
    append_line(settings.filter_text.empty() && settings.level == level::trace
                    ? "never reported:"
                    : "never reported, or left out by the run's filter or level:");
    if (warps != 0)
      append_status_row(format_count(warps, "warp"), table.get_missing_warps().format_ranges());
    if (blocks != 0)
      append_status_row(format_count(blocks, "block"),
                        format_text("block{} {}", blocks == 1 ? "" : "s", get_view(ranges)));
  }

  const status_options& options_;
  text_buffer out_;
};

}  // namespace

std::string format_status(const capture_file& file, const status_options& options) {
  std::map<int, std::shared_ptr<const log_segment>> last_segments;
  capture_impl losses;
  u64 launch_count = 0;
  file_errors errors = file.read_records(
      {[](configuration& settings) { settings.parsed_keep = {}; }}, [&](capture_impl&& flushed) {
        for (const auto& log : std::exchange(flushed.segments, {})) {
          const bool is_requested = options.launch ? *options.launch >= log->get_first_launch() &&
                                                         *options.launch <= log->get_last_launch()
                                                   : !log->has_only_marks();
          if (is_requested) last_segments[log->get_device()] = log;
          launch_count = std::max(launch_count, log->get_last_launch() + 1);
        }
        losses.append_capture(flushed);
      });
  log_losses(losses, false, file.get_name());
  file.log_corruption(errors);

  status_writer out(options);
  out.append_line(format_text("{}: its program {}", file.get_name(),
                              file.is_being_written() ? "is running"
                              : errors.has_end        ? "has ended"
                                                      : "did not end normally"));
  bool has_launch = false;
  for (const auto& [device, log] : last_segments) {
    const auto table = build_status_table(*log, options.launch);
    if (!table) continue;
    if (std::exchange(has_launch, true)) out.append_line("");
    out.append_launch_status(*log, *table);
  }
  if (!has_launch && options.launch) {
    throw error(format_text("{}: it has no launch {}; those that logged are numbered below {}",
                            file.get_name(), *options.launch, launch_count));
  }
  if (!has_launch) out.append_line("no kernel has logged");
  return out.get_text();
}

}  // namespace gridlog::detail
