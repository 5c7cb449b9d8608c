#include "collect/ring_consumer.hpp"

#include <algorithm>
#include <utility>

#include "base/logger.hpp"
#include "base/text.hpp"
#include "collect/ring_reader.hpp"

namespace gridlog::detail {
namespace {

// Bounds the time for which blocked writers wait for free space and other threads wait for the
// lock.
constexpr u32 max_poll_words = 1U << 16;

// More threads are limited by memory bandwidth and by the single thread that commits their results.
constexpr unsigned max_reader_threads = 8;

ring_reader make_ring_reader(const ring& source) {
  return {source.get_host_words(), source.get_capacity()};
}

}  // namespace

ring_consumer::ring_consumer(std::shared_ptr<ring> source, memory_budget& budget,
                             capture_writer* file, unsigned host_thread_count)
    : device_(source->get_device()),
      ring_(std::move(source)),
      decoder_(budget, file, device_),
      // At least half of the ring remains available to writers while a backlog is read.
      backlog_reader_(decoder_,
                      std::min({host_thread_count / 2, max_reader_threads,
                                ring_->get_capacity() / backlog_reader::slice_words / 2})) {}

bool ring_consumer::poll_ring() {
  if (ring_ == nullptr || ring_->get_mode() == ring_mode::bounded) return false;
  if (ring_->is_profiler_replay_possible() && !must_read_now()) return false;
  return read_chunk(~u64{0}) ||
         (stall_detector_.is_stalled(ring_->get_control_block(), tail_) && skip_corrupted_packet());
}

// The packet at the tail was overwritten. Unless it is skipped, writers block indefinitely.
bool ring_consumer::skip_corrupted_packet() {
  const auto [valid_end, gap_count] =
      make_ring_reader(*ring_).scan_packets(tail_, ~u64{0}, decoder_);
  // The last gap is most likely the reservation of a blocked writer.
  decoder_.get_statistics().damaged += std::max<u64>(gap_count, 2) - 1;
  decoder_.get_statistics().at_least = true;
  tail_ = valid_end != tail_ ? valid_end : tail_ + ring_->get_capacity() / 2;
  publish_tail();
  return true;
}

// Each profiler pass rewrites the packets in a different layout, so reading is deferred until the
// last pass has completed.
bool ring_consumer::must_read_now() {
  if (!is_overflowing_ && make_ring_reader(*ring_).is_nearly_full(tail_)) {
    is_overflowing_ = true;
    log_warning(
        "the ring is nearly full, so a kernel that the profiler replays may print a mix of its "
        "passes; increase GRIDLOG_RING_SIZE");
  }
  if (is_overflowing_) publish_tail();  // the profiler also restores the tail
  return is_overflowing_;
}

void ring_consumer::drain_available() {
  if (ring_ != nullptr && ring_->get_mode() != ring_mode::bounded)
    read_until(tail_ + ring_->get_capacity());
  is_overflowing_ = false;
}

bool ring_consumer::is_used() const {
  return __atomic_load_n(&ring_->get_control_block().has_records, __ATOMIC_RELAXED) != 0;
}

bool ring_consumer::should_upload_tail() {
  if (is_device_lost_ || tail_ - uploaded_tail_ <= ring_->get_capacity() / 16) return false;
  uploaded_tail_ = tail_;
  return true;
}

void ring_consumer::update_drop_count(u64 total_dropped) {
  const u64 new_drop_count = get_new_drop_count(total_dropped);
  reported_drop_count_ += new_drop_count;
  decoder_.get_statistics().dropped += new_drop_count;
}

void ring_consumer::mark_launches_complete(u64 launch) {
  if (launch <= completed_launch_) return;
  completed_launch_ = launch;
  stalled_tick_count_ = 0;
}

packet_batch ring_consumer::copy_stalled_records() {
  constexpr unsigned timeout_ticks = 6;
  constexpr u64 max_record_count = 128;
  stalled_tick_count_ = ring_ != nullptr && has_incomplete_launches() ? stalled_tick_count_ + 1 : 0;
  if (stalled_tick_count_ < timeout_ticks) return {};
  stalled_tick_count_ = 0;
  const u64 previous_count = std::exchange(previewed_packet_count_, decoder_.get_packet_count());
  packet_batch newest = decoder_.get_buffer().copy_newest_packets(
      completed_launch_, previewed_packet_count_ - previous_count, max_record_count);
  newest.sites = decoder_.get_site_owner();
  return newest;
}

bool ring_consumer::read_until(u64 head) {
  while (tail_ < head && read_chunk(head)) {
  }
  return tail_ >= head;
}

bool ring_consumer::read_chunk(u64 end_position) {
  const u64 previous_tail = tail_;
  const ring_reader reader = make_ring_reader(*ring_);
  tail_ = has_backlog_ ? backlog_reader_.read_in_order(reader, tail_, end_position)
                       : reader.read_in_order(tail_, std::min(end_position, tail_ + max_poll_words),
                                              decoder_);
  has_backlog_ = tail_ - previous_tail >= max_poll_words && tail_ < end_position;
  if (tail_ == previous_tail) return false;
  // A device ring may contain reservations whose writers have not yet detected that they do not
  // fit.
  if (ring_->get_mode() != ring_mode::bounded) publish_tail();
  return true;
}

void ring_consumer::finish_synchronize(const ring::synchronize_result& result) {
  report& statistics = decoder_.get_statistics();
  const bool is_bounded = ring_->get_mode() == ring_mode::bounded;
  const u64 total_dropped = result.counters ? result.counters->dropped : load_drop_count();
  const u64 new_drop_count = get_new_drop_count(total_dropped);
  update_drop_count(total_dropped);
  if (!result.fault.empty()) statistics.fault = intern_string(result.fault);

  if (result.is_still_running) {
    read_until(tail_ + ring_->get_capacity());
    return;
  }
  if (!result.counters) {
    // Incomplete packets belong to calls that never returned, so they are not counted as lost.
    if (!is_bounded) tail_ = make_ring_reader(*ring_).scan_packets(tail_, ~u64{0}, decoder_).end;
    statistics.at_least =
        statistics.at_least || new_drop_count != 0 || (is_bounded && !is_device_lost_);
    if (is_bounded && !is_device_lost_) {
      log_warning(
          "a device ring cannot be read after a fault or a reset; GRIDLOG_PLACEMENT=host keeps its "
          "records");
    }
    is_device_lost_ = true;
    return;
  }
  if (tail_ < result.counters->head) {
    const u64 gap_count =
        make_ring_reader(*ring_).scan_packets(tail_, result.counters->head, decoder_).gap_count;
    if (gap_count != 0 && !(is_bounded && new_drop_count != 0)) {
      statistics.damaged += gap_count;
      statistics.at_least = true;
    }
    tail_ = result.counters->head;
  }
  publish_tail();
}

packet_batch ring_consumer::extract_packets(extraction_mode mode, memory_budget budget) {
  switch (mode) {
    case extraction_mode::completed:
      return decoder_.extract_packets(is_device_lost_ || ring_ == nullptr ? all_launches
                                                                          : completed_launch_);
    case extraction_mode::snapshot: return extract_from_clone(budget, false);
    case extraction_mode::stalled: return copy_stalled_records();
    case extraction_mode::final: break;
  }
  drain_available();
  packet_batch batch = extract_from_clone(budget, true);
  mark_launches_complete(get_newest_launch());
  decoder_.clear();
  return batch;
}

packet_batch ring_consumer::extract_from_clone(memory_budget& budget, bool writes_file) {
  packet_decoder cloned_decoder = decoder_.clone(budget, writes_file);
  if (ring_ != nullptr) {
    if (ring_->get_mode() != ring_mode::bounded)
      make_ring_reader(*ring_).scan_packets(tail_, ~u64{0}, cloned_decoder);
    const u64 new_drop_count = get_new_drop_count(load_drop_count());
    cloned_decoder.get_statistics().dropped += new_drop_count;
    cloned_decoder.get_statistics().at_least =
        cloned_decoder.get_statistics().at_least || new_drop_count != 0;
  }
  return cloned_decoder.extract_packets(all_launches);
}

void ring_consumer::publish_tail() {
  __atomic_store_n(&ring_->get_control_block().tail, tail_, __ATOMIC_RELEASE);
}

u64 ring_consumer::load_drop_count() const {
  return __atomic_load_n(&ring_->get_control_block().dropped, __ATOMIC_RELAXED);
}

}  // namespace gridlog::detail
