#pragma once

#include <gridlog/device/wire/ring_view.hpp>
#include <gridlog/options.hpp>

#include "config/prefix_pattern.hpp"

namespace gridlog::detail {

// A capture file can also be printed in orders other than the logical order.
enum class log_order {
  logical,
  thread,  // launch > block > thread > sequence
  site,    // file > line > the logical order
  arrival
};

struct keep_rule {
  u64 count = 0;  // 0 keeps all
  bool last = false;
  bool per_site = false;

  bool operator==(const keep_rule&) const = default;
};

struct record_filter {
  filter_summary summary;
  filter_table table{};
};

// Parsed options. It owns the parsed form of each string option, and the inherited string pointers
// are null.
struct configuration : options {
  std::string filter_text;
  record_filter parsed_filter;
  keep_rule parsed_keep;
  std::string prefix_text = options{}.prefix;
  prefix_pattern parsed_prefix{prefix_text};
  std::string capture_path;  // with its fields not yet expanded
  std::string spill_path;
  u64 hard_memory_limit = 0;  // for records that must be resident at the same time
  u64 unspilled_limit = 0;    // for records that cannot be spilled to disk
  u32 rank = 0;
  u32 recorder_index = 0;      // among the recorders of one capture file
  bool has_dimensions = true;  // false for a file that does not record launch dimensions
  log_order order = log_order::logical;
};

}  // namespace gridlog::detail
