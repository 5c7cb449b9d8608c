#include "session/session.hpp"

#include <functional>
#include <utility>

#include "base/logger.hpp"
#include "capture/loss_report.hpp"

namespace gridlog::detail {

session::session(const configuration& settings, u32 generation,
                 std::unique_ptr<capture_writer> file)
    : collector_(settings, std::move(file)),
      settings_(std::make_shared<configuration>(settings)),
      generation_(generation) {}

report session::dump(const sink& out) {
  const std::scoped_lock output_lock(output_mutex_);
  capture_impl records = extract(extraction_mode::completed);
  try {
    has_text(records) ? records.write_text(out) : out.flush();
  } catch (...) {
    const std::scoped_lock sort_lock(sort_mutex_);
    records.append_capture(unwritten_);  // nonempty only if the sink called `dump` itself
    unwritten_ = std::move(records);
    throw;
  }
  log_losses_once(records);
  warn_if_all_filtered();
  return records.statistics;
}

capture_impl session::drain() {
  const std::scoped_lock output_lock(output_mutex_);
  capture_impl records = extract(extraction_mode::completed);
  log_losses_once(records);
  warn_if_all_filtered();
  return records;
}

void session::print_final() noexcept {
  print();
  const std::scoped_lock output_lock(output_mutex_);
  warn_if_all_filtered();
}

void session::print(extraction_mode mode) noexcept {
  // Lock stdout first, because a thread may synchronize while it holds stdout's lock.
  flockfile(stdout);
  const std::scoped_lock output_lock(output_mutex_);
  ++active_print_count_;
  capture_impl records;
  try {
    records = extract(mode);
    if (has_text(records)) records.write_text(stdout);
  } catch (const std::exception& failure) {
    log_error("{}; {}", failure.what(),
              records.segments.empty()
                  ? "the text is not printed"
                  : format_text("up to {} records are lost", records.statistics.records));
  }
  --active_print_count_;
  funlockfile(stdout);
  log_losses_once(records);
}

void session::set_automatic(bool automatic) {
  const std::scoped_lock sort_lock(sort_mutex_);
  is_automatic_ = automatic;
  counters_by_device_.clear();
  collector_.visit_capture_writer([&](capture_writer& file) { file.begin_run(*settings_); });
  collector_.clear_flag(&host_control_block::check_failed);
}

capture_impl session::snapshot() {
  std::unique_lock sort_lock(sort_mutex_);
  capture_impl records = unwritten_;
  auto counters_by_device = counters_by_device_;
  auto batches = collector_.extract_batches(extraction_mode::snapshot);
  sort_lock.unlock();
  for (auto& [device, batch] : batches)
    records.add_batch(device, std::move(batch), settings_, counters_by_device[device]);
  return records;
}

capture_impl session::extract(extraction_mode mode) {
  const std::scoped_lock sort_lock(sort_mutex_);
  std::ranges::move(collector_.extract_batches(mode), std::back_inserter(unsorted_));
  for (; !unsorted_.empty(); unsorted_.pop_front()) {
    auto& [device, batch] = unsorted_.front();
    // An external sort can fail, so a spilled batch is copied to allow a retry.
    packet_batch input_batch = batch.spilled != nullptr ? packet_batch(batch) : std::move(batch);
    unwritten_.add_batch(device, std::move(input_batch), settings_, counters_by_device_[device]);
  }
  const report unknown_loss{.at_least = has_unknown_loss_.exchange(false)};
  unwritten_.statistics.at_least = unwritten_.statistics.at_least || unknown_loss.at_least;
  unwritten_.statistics.incomplete = !settings_->capture_path.empty();
  collector_.visit_capture_writer([&](capture_writer& file) {
    if (unknown_loss.at_least) file.add_flush(file.add_ring(), 0, unknown_loss);
    unwritten_.statistics.incomplete = file.has_failed();
  });
  if (unwritten_.statistics.lost() != 0 ||
      std::ranges::any_of(unwritten_.segments, std::not_fn(&log_segment::has_only_marks))) {
    skip_filter_warning_ = true;
  }
  return std::exchange(unwritten_, {});
}

void session::warn_if_all_filtered() {
  if (skip_filter_warning_ || !collector_.is_flag_set(&host_control_block::has_filtered_calls))
    return;
  skip_filter_warning_ = true;
  log_warning("the filter excluded every call; GRIDLOG_LEVEL is {}, and GRIDLOG_FILTER is \"{}\"",
              get_level_name(settings_->level), settings_->filter_text);
}

// A device fault is sticky, so it is logged once and not by every later dump.
void session::log_losses_once(const capture_impl& records) {
  const std::string_view fault = records.statistics.fault;
  log_losses(records, !fault.empty() && std::exchange(logged_fault_, fault) == fault);
}

}  // namespace gridlog::detail
