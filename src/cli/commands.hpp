// What each command does with its arguments. Each returns its exit status, or throws.
#pragma once

#include <gridlog/compare.hpp>
#include <map>

#include "analysis/status.hpp"

namespace gridlog::detail {

inline constexpr int exit_success = 0;
inline constexpr int exit_data_mismatch = 1;  // records are missing, or differ
inline constexpr int exit_error = 2;

struct view_arguments {
  std::vector<std::string> paths;
  std::map<std::string, std::string> settings;  // by field of `options`, as typed
  log_order order = log_order::logical;
};

inline std::string get_flag_name(std::string field) {
  std::ranges::replace(field, '_', '-');
  return "--" + field;
}

enum class export_format { json_lines, csv, npy };

struct export_arguments {
  std::optional<export_format> format;
  std::string output = "-";
  bool by_site = false;
};

int run_cat(const view_arguments& view_options);
int run_export(const view_arguments& view_options, export_arguments arguments);
int run_diff(const std::string& first, const std::string& second, compare_options options);
int run_status(const std::string& path, status_options options);

}  // namespace gridlog::detail
