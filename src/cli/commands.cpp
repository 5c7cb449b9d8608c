#include "cli/commands.hpp"

#include <sys/ioctl.h>
#include <unistd.h>

#include <array>
#include <gridlog/error.hpp>

#include "analysis/export/export.hpp"
#include "analysis/log_source.hpp"
#include "base/logger.hpp"
#include "capture/loss_report.hpp"
#include "cli/progress.hpp"
#include "config/settings.hpp"

namespace gridlog::detail {
namespace {

void check_stdin_used_once(const std::ranges::range auto& paths) {
  if (std::ranges::count(paths, "-") > 1) throw error("standard input can be read only once");
}

std::vector<capture_file> open_by_rank(const std::vector<std::string>& paths) {
  check_stdin_used_once(paths);
  std::vector<capture_file> files(paths.begin(), paths.end());
  std::ranges::stable_sort(files, {}, &capture_file::get_rank);
  return files;
}

read_options make_view(const view_arguments& arguments) {
  const auto adjust = [arguments](configuration& settings) {
    if (arguments.order != log_order::logical) {
      settings.parsed_keep = {};
      settings.collapse = false;
    }
    settings.order = arguments.order;
    settings.level = level::trace;
    for (const auto& [field, raw_text] : arguments.settings) {
      change_setting(settings, field, get_flag_name(field), raw_text);
    }
    settings.parsed_filter.summary.min_level = settings.level;
    if (arguments.order != log_order::logical &&
        (settings.collapse || settings.parsed_keep.count != 0)) {
      throw option_error("--collapse and --keep need the logical order; remove --order");
    }
  };
  configuration validated;  // so that an invalid option is reported before any output
  adjust(validated);
  return {adjust};
}

// Passes each file's records to `consume`, and logs the file's losses to stderr.
int read_files(const view_arguments& arguments, const read_options& view,
               std::span<const capture_file> files,
               const std::function<void(const capture_impl&)>& consume) {
  int status = exit_success;
  u64 records = 0;
  for (const capture_file& file : files) {
    capture_impl totals;
    const file_errors errors = file.read_records(view, [&](capture_impl&& flushed) {
      consume(flushed);
      warn_invalid_formats(flushed);
      flushed.segments.clear();
      totals.append_capture(flushed);
    });
    std::fflush(stdout);
    log_losses(totals, false, file.get_name());
    file.log_errors(errors);
    records += totals.statistics.records;
    if (errors.has_errors() || !totals.statistics.ok()) status = exit_data_mismatch;
  }
  if (records == 0 &&
      (arguments.settings.contains("filter") || arguments.settings.contains("level"))) {
    log_warning("the filter excluded every record");
  }
  return status;
}

export_format infer_format(const std::filesystem::path& output) {
  const std::string extension = to_lower_copy(output.extension());
  if (extension == ".csv") return export_format::csv;
  if (extension.empty() || extension == ".jsonl" || extension == ".ndjson")
    return export_format::json_lines;
  throw error(format_text(
      "{} does not end in .jsonl or .csv; give --format, which for npy needs a directory",
      output.string()));
}

int export_tiles(const view_arguments& arguments, const read_options& view,
                 std::span<const capture_file> files, const std::string& output) {
  if (output == "-") throw error("--format npy needs an output directory, such as -o tiles");
  npy_directory directory(output, files.size() > 1);
  const int status = read_files(
      arguments, view, files, [&](const capture_impl& flushed) { directory.add(flushed, stdout); });
  if (directory.is_empty()) log_warning("there is no tile to write");
  return directory.get_skipped_count() != 0 ? exit_data_mismatch : status;
}

void redirect_stdout(const std::string& path) {
  check_not_capture_file(path);
  if (std::freopen(path.c_str(), "w", stdout) == nullptr) {
    throw file_error(format_text("{}: {}", path, std::generic_category().message(errno)));
  }
}

// The header needs every site, which costs a pass over the files.
csv_writer start_csv(const read_options& view, std::span<const capture_file> files) {
  std::set<const call_site_info*> sites;
  std::vector<std::shared_ptr<const void>> site_owners;
  for (const capture_file& file : files) {
    const std::unique_ptr<file_reader> reader = file.open_reader(view);
    sites.merge(reader->scan_sites());
    site_owners.push_back(reader->get_site_owner());
  }
  return {sites, stdout};
}

void write_stdout(std::string_view text) {
  const sink out(stdout);
  out.write(text);
  out.flush();
}

std::string colorize_diff(std::string_view report) {
  std::string text;
  for (std::string_view line; !report.empty(); report.remove_prefix(line.size() + 1)) {
    line = report.substr(0, report.find('\n'));
    const char* const style = line.starts_with("< ")   ? "31"
                              : line.starts_with("> ") ? "32"
                                                       : nullptr;
    text += style != nullptr ? format_text("\x1b[{}m{}\x1b[0m\n", style, line)
                             : format_text("{}\n", line);
  }
  return text;
}

}  // namespace

int run_cat(const view_arguments& arguments) {
  const read_options view = make_view(arguments);
  const progress_display progress(true);
  return read_files(arguments, view, open_by_rank(arguments.paths),
                    [](const capture_impl& flushed) { flushed.write_text(stdout); });
}

int run_export(const view_arguments& view_options, export_arguments arguments) {
  const read_options view = make_view(view_options);
  const std::string& output = arguments.output;
  if (!arguments.format)
    arguments.format = arguments.by_site ? export_format::csv : infer_format(output);
  if (arguments.by_site && (arguments.format != export_format::csv || output == "-")) {
    throw error("--by-site writes CSV files into a directory, as in --by-site -o tables");
  }
  const bool lists_files = arguments.by_site || arguments.format == export_format::npy;
  const progress_display progress(output == "-" || lists_files);
  const std::vector<capture_file> files = open_by_rank(view_options.paths);
  if (arguments.format == export_format::npy)
    return export_tiles(view_options, view, files, output);
  const auto export_records = [&](const std::function<void(const capture_impl&)>& write) {
    const int status = read_files(view_options, view, files, write);
    sink(stdout).flush();
    return status;
  };
  if (arguments.by_site) {
    csv_directory directory(output);
    return export_records([&](const capture_impl& records) { directory.add(records, stdout); });
  }

  if (output != "-") redirect_stdout(output);
  if (arguments.format == export_format::json_lines) {
    return export_records([](const capture_impl& records) { write_json_lines(records, stdout); });
  }
  const csv_writer table = start_csv(view, files);
  return export_records([&](const capture_impl& records) { table.add(records, stdout); });
}

int run_diff(const std::string& first, const std::string& second, compare_options options) {
  check_stdin_used_once(std::array<std::string_view, 2>{first, second});
  std::optional<progress_display> progress(false);
  const capture_file first_file(first);
  const capture_file second_file(second);
  const read_options every_record{
      .adjust_settings = [](configuration& settings) { settings.parsed_keep = {}; },
      .shared_spill_pool = make_memory_budget(get_reader_settings()).spill_pool};
  file_log_source first_source(first_file, every_record);
  file_log_source second_source(second_file, every_record);
  options.first_name = first_file.get_name();
  options.second_name = second_file.get_name();
  const comparison result = compare_sources(first_source, second_source, options);
  progress.reset();
  write_stdout(sink(stdout).supports_color() ? colorize_diff(result.text) : result.text);
  return result.differs() ? exit_data_mismatch : result.whole ? exit_success : exit_error;
}

int run_status(const std::string& path, status_options options) {
  if (winsize window{}; ioctl(STDOUT_FILENO, TIOCGWINSZ, &window) == 0 && window.ws_row != 0) {
    options.columns = window.ws_col;
    options.rows = window.ws_row;
  }
  std::optional<progress_display> progress(false);
  const std::string text = format_status(capture_file(path), options);
  progress.reset();
  write_stdout(text);
  return exit_success;
}

}  // namespace gridlog::detail
