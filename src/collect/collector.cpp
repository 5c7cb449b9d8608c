#include "collect/collector.hpp"

#include <algorithm>
#include <chrono>

#include "base/signal_blocked_thread.hpp"
#include "base/wait_until.hpp"

namespace gridlog::detail {
namespace {

// The poll interval doubles while the rings are empty. A wake-up costs up to 35 us in a virtual
// machine.
constexpr std::chrono::microseconds min_poll_interval{50};
constexpr std::chrono::microseconds max_poll_interval{8000};

// The interval has a lower maximum for `active_period` after each read. More records are then
// likely, and writers to a full ring block for the rest of the interval.
constexpr std::chrono::seconds active_period{1};
constexpr std::chrono::microseconds max_active_poll_interval{1000};

// A writer completes its packet within microseconds, unless a debugger has stopped it.
constexpr std::chrono::seconds writer_timeout{1};

}  // namespace

collector::collector(const configuration& settings, std::unique_ptr<capture_writer> file)
    : budget_(make_memory_budget(settings)),
      host_thread_count_(settings.host_threads),
      file_(std::move(file)),
      thread_(start_signal_blocked_thread([this] { run_poll_loop(); })) {}

collector::~collector() {
  {
    const auto lock = lock_consumers();
    is_stopping_ = true;
  }
  wake_condition_.notify_one();
  thread_.join();
}

void collector::add_ring(std::shared_ptr<ring> source) {
  const auto lock = lock_consumers();
  const auto insert_position = std::ranges::find_if(consumers_, [&](const ring_consumer& consumer) {
    return consumer.get_device() > source->get_device();
  });
  consumers_.emplace(insert_position, std::move(source), budget_, file_.get(), host_thread_count_);
}

bool collector::synchronize_and_drain() {
  const std::scoped_lock synchronize_lock(synchronize_mutex_);
  bool all_idle = true;
  for (ring_consumer* consumer : get_open_consumers())
    all_idle = synchronize_and_drain(*consumer) && all_idle;
  return all_idle;
}

void collector::synchronize_and_drain(const ring& source) {
  const std::scoped_lock synchronize_lock(synchronize_mutex_);
  auto lock = lock_consumers();
  ring_consumer* const consumer = find_consumer(source);
  lock.unlock();
  if (consumer != nullptr) synchronize_and_drain(*consumer);
}

bool collector::drain_completed(const ring& source, bool is_device_idle) {
  const bool is_bounded = source.get_mode() == ring_mode::bounded;
  std::unique_lock synchronize_lock(synchronize_mutex_, std::defer_lock);
  if (is_bounded && (!is_device_idle || !synchronize_lock.try_lock())) return false;
  auto lock = lock_consumers();
  ring_consumer* const consumer = find_consumer(source);
  if (consumer == nullptr) return false;
  const std::shared_ptr<ring> retained_ring = consumer->get_ring();
  consumer->drain_available();
  // Valid packets may follow one that a running kernel has not completed. Only the head position
  // shows whether they do.
  if ((!is_device_idle || source.get_mode() != ring_mode::wait) &&
      (is_bounded || consumer->is_used())) {
    const u64 tail = consumer->get_tail();
    lock.unlock();
    const auto counters = retained_ring->peek_counters(tail);
    lock = lock_consumers();
    if (counters && is_bounded) {
      consumer->read_until(counters->head);
      consumer->finish_synchronize({counters, {}});
    } else if (counters) {
      read_past_writers(*consumer, counters->head, lock);
      consumer->update_drop_count(counters->dropped);
    }
  }
  const bool has_incomplete_launches = consumer->has_incomplete_launches();
  const bool needs_tail_upload = consumer->should_upload_tail();
  lock.unlock();
  if (needs_tail_upload) retained_ring->upload_tail();
  return has_incomplete_launches;
}

void collector::read_past_writers(ring_consumer& consumer, u64 head, consumers_lock& lock) {
  u64 last_tail = 0;  // of the last failed read; the collector may have advanced since
  const auto has_reached_head = [&] {
    const consumers_lock read_lock = lock_consumers();
    const bool has_read_all = consumer.read_until(head);
    last_tail = consumer.get_tail();
    return has_read_all || stalled_tail_ == last_tail;
  };
  lock.unlock();
  const bool succeeded = wait_until(has_reached_head, writer_timeout);
  lock = lock_consumers();
  if (!succeeded) stalled_tail_ = last_tail;
}

void collector::mark_launches_complete(const ring& source, std::optional<u64> grid_id) {
  const auto lock = lock_consumers();
  if (ring_consumer* const consumer = find_consumer(source)) {
    grid_id ? consumer->mark_launches_complete_before(*grid_id)
            : consumer->mark_launches_complete(consumer->get_newest_launch());
  }
}

void collector::drain_available() {
  const auto lock = lock_consumers();
  for (ring_consumer& consumer : consumers_) consumer.drain_available();
}

void collector::drain_and_mark_complete() {
  const auto lock = lock_consumers();
  for (ring_consumer& consumer : consumers_) {
    consumer.drain_available();
    consumer.mark_launches_complete(consumer.get_newest_launch());
  }
}

bool collector::has_pending_output() {
  const auto lock = lock_consumers();
  return !extracted_batches_.empty() ||
         std::ranges::any_of(consumers_, &ring_consumer::has_pending_output);
}

void collector::retire_ring(const ring& source) {
  synchronize_and_drain(source);
  const std::scoped_lock synchronize_lock(synchronize_mutex_);
  std::shared_ptr<ring> closed_ring;  // freed after the lock
  const auto lock = lock_consumers();
  if (ring_consumer* const consumer = find_consumer(source)) closed_ring = consumer->release_ring();
  if (closed_ring == nullptr) return;
  for (const flag_member member :
       {&host_control_block::check_failed, &host_control_block::has_filtered_calls}) {
    host_flags_.*member |= std::atomic_ref(closed_ring->get_control_block().*member);
  }
}

bool collector::is_flag_set(flag_member member) {
  const auto lock = lock_consumers();
  return host_flags_.*member != 0 ||
         std::ranges::any_of(consumers_, [&](const ring_consumer& consumer) {
           return consumer.get_ring() != nullptr &&
                  std::atomic_ref(consumer.get_ring()->get_control_block().*member) != 0;
         });
}

void collector::set_flag(flag_member member) {
  const auto lock = lock_consumers();
  host_flags_.*member = 1;
}

void collector::clear_flag(flag_member member) {
  const auto lock = lock_consumers();
  host_flags_.*member = 0;
  for (const ring_consumer& consumer : consumers_) {
    if (consumer.get_ring() != nullptr)
      std::atomic_ref(consumer.get_ring()->get_control_block().*member).store(0);
  }
}

std::vector<device_batch> collector::extract_batches(extraction_mode mode) {
  const auto lock = lock_consumers();
  std::vector<device_batch> copies;
  if (mode == extraction_mode::snapshot) copies = extracted_batches_;
  // If one ring throws, the batches removed from the others remain in `extracted_batches_` for the
  // next call.
  std::vector<device_batch>& batches = removes_packets(mode) ? extracted_batches_ : copies;
  for (ring_consumer& consumer : consumers_)
    batches.push_back({consumer.get_device(), consumer.extract_packets(mode, budget_)});
  if (mode == extraction_mode::completed) {
    consumers_.remove_if(
        [](const ring_consumer& consumer) { return consumer.get_ring() == nullptr; });
  }
  // The file now contains packets that follow an incomplete one. A later read would duplicate them.
  if (mode == extraction_mode::final && file_ != nullptr) file_->close();
  return std::exchange(batches, {});
}

ring_consumer* collector::find_consumer(const ring& source) {
  const auto iterator = std::ranges::find(
      consumers_, &source, [](const ring_consumer& consumer) { return consumer.get_ring().get(); });
  return iterator == consumers_.end() ? nullptr : &*iterator;
}

collector::consumers_lock collector::lock_consumers() {
  ++lock_waiter_count_;
  std::unique_lock lock(consumers_mutex_);
  --lock_waiter_count_;
  return lock;
}

std::vector<ring_consumer*> collector::get_open_consumers() {
  const auto lock = lock_consumers();
  std::vector<ring_consumer*> open_consumers;
  for (ring_consumer& consumer : consumers_) {
    if (consumer.get_ring() != nullptr) open_consumers.push_back(&consumer);
  }
  return open_consumers;
}

bool collector::synchronize_and_drain(ring_consumer& consumer) {
  // A launch that has logged was submitted after all earlier ones, so they all complete before a
  // subsequent synchronization returns.
  u64 synchronized_launch = 0;
  if (consumer.get_ring()->may_have_raced()) {
    consumer.get_ring()->wait_for_kernels();
    const auto lock = lock_consumers();
    consumer.drain_available();
    synchronized_launch = consumer.get_newest_launch();
  }
  bool is_idle = synchronize_and_read(consumer);
  auto lock = lock_consumers();
  const u64 latest_launch = consumer.get_newest_launch();
  if (latest_launch != synchronized_launch && consumer.get_ring()->may_have_raced()) {
    lock.unlock();
    is_idle = synchronize_and_read(consumer);
    lock = lock_consumers();
  }
  consumer.mark_launches_complete(latest_launch);
  return is_idle;
}

bool collector::synchronize_and_read(ring_consumer& consumer) {
  ring& source = *consumer.get_ring();
  auto lock = lock_consumers();
  const auto synchronize_unlocked = [&] {
    const u64 tail = consumer.get_tail();
    lock.unlock();
    ring::synchronize_result result = source.synchronize(tail);
    lock = lock_consumers();
    return result;
  };
  ring::synchronize_result result = synchronize_unlocked();
  if (result.counters && !consumer.read_until(result.counters->head)) {
    // Another host thread may have launched a kernel concurrently. A gap that remains after a
    // second synchronization is permanent.
    const u64 head = result.counters->head;
    result = synchronize_unlocked();
    if (result.counters) result.counters->head = head;
  }
  consumer.finish_synchronize(result);
  const bool needs_tail_upload = consumer.should_upload_tail();
  lock.unlock();
  if (needs_tail_upload) source.upload_tail();
  return !result.is_still_running;
}

void collector::run_poll_loop() {
  std::unique_lock lock(consumers_mutex_);
  u64 previous_tail_sum = 0;
  auto active_deadline = std::chrono::steady_clock::now() + active_period;
  for (auto interval = max_active_poll_interval; !is_stopping_;) {
    bool made_progress = false;
    for (ring_consumer& consumer : consumers_)
      made_progress = consumer.poll_ring() || made_progress;
    if (made_progress) interval = min_poll_interval;
    if (made_progress && lock_waiter_count_ == 0) continue;
    if (file_ != nullptr) file_->flush();
    wake_condition_.wait_for(lock, interval);
    u64 tail_sum = 0;  // includes reads by other threads
    for (const ring_consumer& consumer : consumers_) tail_sum += consumer.get_tail();
    const auto now = std::chrono::steady_clock::now();
    if (std::exchange(previous_tail_sum, tail_sum) != tail_sum)
      active_deadline = now + active_period;
    interval = std::min(interval * 2,
                        now < active_deadline ? max_active_poll_interval : max_poll_interval);
  }
}

}  // namespace gridlog::detail
