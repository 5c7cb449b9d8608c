#include "capture/loss_report.hpp"

#include <set>
#include <utility>

#include "base/logger.hpp"
#include "base/text.hpp"
#include "capture/capture_impl.hpp"

namespace gridlog::detail {
namespace {

// Limits the warnings, because formats that are built at run time can differ on every call.
constexpr std::size_t max_logged_formats = 50;

std::string describe_format_error(const format_check_result& result) {
  using error_code = format_error_code;
  if (result.error == error_code::too_few_arguments) return "has too few arguments";
  if (result.error == error_code::too_many_arguments) return "has too many arguments";
  if (result.error < error_code::too_few_arguments) return "has a conversion that is not supported";
  return format_text("does not match the type of argument {}", result.argument);
}

void warn_format_once(const call_site_info& site) {
  static std::mutex mutex;
  static auto* const logged_formats = new std::set<std::string>;
  const std::scoped_lock lock(mutex);
  if (logged_formats->size() == max_logged_formats || !logged_formats->insert(site.format).second)
    return;
  log_warning("the printf format \"{}\" {}", escape_line(site.format),
              describe_format_error(site.check_result));
  if (logged_formats->size() == max_logged_formats)
    log_warning("further invalid formats will not be reported");
}

void warn_segment_formats(const log_segment& segment) {
  if (!segment.may_have_bad_format()) return;
  std::vector<const call_site_info*> sites = segment.get_sites();
  std::ranges::sort(sites, {}, &call_site_info::format);
  for (const call_site_info* site : sites) {
    if (site->check_result.error != format_error_code::none) warn_format_once(*site);
  }
}

}  // namespace

void warn_invalid_formats(const capture_impl& records) {
  for (const auto& segment : records.segments) warn_segment_formats(*segment);
}

void log_losses(const capture_impl& records, bool is_fault_logged, std::string_view file) {
  const std::string file_prefix = file.empty() ? "" : format_text("{}: ", file);
  warn_invalid_formats(records);
  const report& totals = records.statistics;
  const auto log_loss = [&](std::uint64_t count, std::string_view cause) {
    if (count == 0) return;
    log_warning("{}lost {}{}: {}", file_prefix, totals.at_least ? "at least " : "",
                format_count(count, "record"), cause);
  };
  log_loss(totals.dropped,
           "the ring was full; increase GRIDLOG_RING_SIZE, or set GRIDLOG_PLACEMENT=host and "
           "GRIDLOG_WHEN_FULL=wait");
  log_loss(
      totals.over_limit,
      "memory_limit and disk_limit were reached; dump more often, or increase GRIDLOG_DISK_LIMIT");
  log_loss(totals.damaged, file.empty() ? "a stray write overwrote the ring"
                                        : "they were damaged before it was written");
  if (totals.at_least && totals.lost() == 0) log_warning("{}records may be lost", file_prefix);
  if (totals.cut_strings != 0) {
    log_warning("{}truncated {} at the limit of {} bytes", file_prefix,
                format_count(totals.cut_strings, "string"), max_string_bytes);
  }
  if (!totals.fault.empty() && !is_fault_logged)
    log_error("{}{}", file_prefix, escape_line(totals.fault));
}

}  // namespace gridlog::detail
