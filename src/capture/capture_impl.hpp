#pragma once

#include <gridlog/report.hpp>
#include <memory>
#include <vector>

#include "order/log_segment.hpp"

namespace gridlog::detail {

struct capture_impl {
  std::vector<std::shared_ptr<const log_segment>> segments;  // each has at least one record
  report statistics;

  // Sorts `batch` and appends it as a segment. If `numbers` lists no launches, uses the launches of
  // `batch`.
  void add_batch(int device, packet_batch batch, std::shared_ptr<const configuration> settings,
                 launch_counters& progress, launch_numbers numbers = {});

  void append_capture(const capture_impl& other);

  void write_text(const sink& out) const;
  void save_file(const std::string& path) const;
};

}  // namespace gridlog::detail
