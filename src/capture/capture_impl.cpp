#include "capture/capture_impl.hpp"

#include "base/containers.hpp"
#include "render/render.hpp"
#include "store/capture_writer.hpp"

namespace gridlog::detail {
namespace {

std::vector<u64> get_batch_launches(const packet_batch& batch) {
  if (batch.spilled != nullptr) return batch.spilled->get_launches();
  std::vector<u64> launches;
  for (const packet& source : batch.packets) append_launch_id(launches, source.launch);
  sort_launches(launches);
  return launches;
}

}  // namespace

void capture_impl::append_capture(const capture_impl& other) {
  append_range(segments, other.segments);
  const report& increment = other.statistics;
  statistics.records += increment.records;
  statistics.dropped += increment.dropped;
  statistics.over_limit += increment.over_limit;
  statistics.damaged += increment.damaged;
  statistics.cut_strings += increment.cut_strings;
  statistics.at_least = statistics.at_least || increment.at_least;
  statistics.incomplete = statistics.incomplete || increment.incomplete;
  if (statistics.fault.empty()) statistics.fault = increment.fault;
}

void capture_impl::add_batch(int device, packet_batch batch,
                             std::shared_ptr<const configuration> settings,
                             launch_counters& progress, launch_numbers numbers) {
  if (numbers.launches.empty()) numbers.launches = get_batch_launches(batch);
  numbers.first_number = progress.next_launch;
  const u64 launch_count = numbers.launches.size();
  capture_impl addition{{}, batch.statistics};
  addition.statistics.records = 0;
  if (!batch.empty()) {
    auto segment = std::make_shared<log_segment>(device, std::move(batch), std::move(settings),
                                                 progress, std::move(numbers));
    addition.statistics.records = segment->size();
    if (segment->size() != 0) addition.segments.push_back(std::move(segment));
  }
  progress.next_launch += launch_count;
  append_capture(addition);
}

void capture_impl::write_text(const sink& out) const {
  const auto write_and_count = [&](const auto& text) {
    out.write(text);
    ++progress_counters::io_operation_count;
  };
  if (out.accepts_lines()) {
    return render_lines(segments, [&](const text_line& line) { write_and_count(line); });
  }
  for (const auto& segment : segments) {
    segment->for_each_partition(
        partition_constraint::text, [&](const shared_sorted_batch& partition) {
          render_log(*partition, partition->has_kind(site_kind::tile) && out.supports_color(),
                     write_and_count);
        });
  }
  out.flush();
}

void capture_impl::save_file(const std::string& path) const {
  capture_writer file(path, capture_writer::role::saving);
  const configuration* current_settings = nullptr;
  for (const auto& segment : segments) {
    if (std::exchange(current_settings, &segment->get_settings()) != &segment->get_settings())
      file.begin_run(*current_settings);
    const packet_route route{file.add_ring(), segment->get_device()};
    for (const auto& [launch, dimensions] : segment->get_dimensions()) {
      file.add_dimensions(launch, dimensions, route);
    }
    segment->for_each_partition(
        partition_constraint::packets, [&](const shared_sorted_batch& partition) {
          const shared_sorted_batch retained = compact_kept_records(partition);
          for (const packet& source : retained->get_packets()) file.add_packet(source, route);
        });
    file.add_flush(route.ring_index, all_launches, {.records = segment->size()});
  }
  report losses = statistics;
  losses.records = 0;
  file.add_flush(file.add_ring(), all_launches, losses);
  file.write_end();
}

}  // namespace gridlog::detail
