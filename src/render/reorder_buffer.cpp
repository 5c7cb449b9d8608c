#include "render/reorder_buffer.hpp"

#include <condition_variable>
#include <mutex>
#include <utility>

#include "base/thread_pool.hpp"

namespace gridlog::detail {
namespace {

// Holds at most `slot_count` chunks at a time.
class reorder_buffer {
 public:
  reorder_buffer(std::size_t chunk_count, std::size_t slot_count, const chunk_formatter& format)
      : chunk_count_(chunk_count), slots_(slot_count), format_(format) {}

  void run_worker() noexcept try {
    for (std::unique_lock lock(mutex_);;) {
      slot_free_.wait(lock, [&] {
        return is_stopped_ || acquired_count_ == chunk_count_ ||
               acquired_count_ < written_count_ + slots_.size();
      });
      if (is_stopped_ || acquired_count_ == chunk_count_) return;
      const std::size_t index = acquired_count_++;
      slot& target = slots_[index % slots_.size()];
      lock.unlock();
      format_(index, target.chunk, [&] { return flush_from_worker(target); });
      lock.lock();
      target.state = slot_state::finished;
      if (index == written_count_) text_ready_.notify_one();
    }
  } catch (...) {
    stop_threads(std::current_exception());
  }

  // Formats the next chunk itself whenever no worker has acquired it.
  void run_writer(const chunk_writer& write) {
    for (std::unique_lock lock(mutex_); written_count_ != chunk_count_;) {
      slot& next = slots_[written_count_ % slots_.size()];
      const auto flush = [&] {
        if (next.chunk.text.size() != 0 || !next.chunk.ends.empty()) write(next.chunk);
        next.chunk.text.clear();
        next.chunk.ends.clear();
        return true;
      };
      const bool is_unassigned = acquired_count_ == written_count_;
      if (is_unassigned) ++acquired_count_;
      text_ready_.wait(
          lock, [&] { return is_unassigned || is_stopped_ || next.state != slot_state::filling; });
      if (is_stopped_) return;
      lock.unlock();
      if (is_unassigned) format_(written_count_, next.chunk, flush);
      flush();
      lock.lock();
      if (std::exchange(next.state, slot_state::filling) == slot_state::flushing) {
        flushed_.notify_all();
      } else {
        ++written_count_;
        slot_free_.notify_one();
      }
    }
  }

  // Wakes every waiting thread and makes it return. Stores the first `failure`.
  void stop_threads(std::exception_ptr failure = nullptr) {
    const std::scoped_lock lock(mutex_);
    is_stopped_ = true;
    if (failure_ == nullptr) failure_ = std::move(failure);
    text_ready_.notify_all();
    slot_free_.notify_all();
    flushed_.notify_all();
  }

  void rethrow_worker_failure() const {
    if (failure_ != nullptr) std::rethrow_exception(failure_);
  }

 private:
  enum class slot_state { filling, flushing, finished };
  struct alignas(64) slot {
    text_chunk chunk;
    slot_state state = slot_state::filling;
  };

  bool flush_from_worker(slot& target) {
    std::unique_lock lock(mutex_);
    target.state = slot_state::flushing;
    text_ready_.notify_one();
    flushed_.wait(lock, [&] { return is_stopped_ || target.state == slot_state::filling; });
    return !is_stopped_;
  }

  std::size_t chunk_count_;
  std::vector<slot> slots_;
  const chunk_formatter& format_;
  std::mutex mutex_;
  std::condition_variable text_ready_;
  std::condition_variable slot_free_;
  std::condition_variable flushed_;
  std::size_t acquired_count_ = 0;
  std::size_t written_count_ = 0;
  bool is_stopped_ = false;
  std::exception_ptr failure_;
};

}  // namespace

void format_in_order(std::size_t chunk_count, unsigned thread_count, const chunk_formatter& format,
                     const chunk_writer& write) {
  const std::size_t worker_count = thread_count > 1 && chunk_count > 1
                                       ? std::min<std::size_t>(thread_count, chunk_count - 1)
                                       : 0;
  reorder_buffer buffer(chunk_count, worker_count == 0 ? 1 : worker_count + 4, format);
  run_with_workers(
      worker_count, [&] { buffer.run_worker(); },
      [&] {
        const auto stop_buffer = [](reorder_buffer* target) { target->stop_threads(); };
        const std::unique_ptr<reorder_buffer, decltype(stop_buffer)> guard(&buffer, stop_buffer);
        buffer.run_writer(write);
      });
  buffer.rethrow_worker_failure();
}

}  // namespace gridlog::detail
