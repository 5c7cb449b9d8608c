#include "base/thread_pool.hpp"

#include <pthread.h>

#include <cfenv>
#include <condition_variable>
#include <mutex>
#include <vector>

#include "base/signal_blocked_thread.hpp"
#include "base/signal_deferring_mutex.hpp"

namespace gridlog::detail {
namespace {

class thread_pool {
 public:
  struct job {
    const std::function<void()>& task;
    std::size_t open_slots;
    std::size_t active_workers = 0;
    std::condition_variable finished = {};
    std::fenv_t float_environment = {};  // the caller's, so that every thread rounds alike
    job* next = nullptr;                 // in the list `open_jobs_`
  };

  // Never destroyed. A forked child leaks the parent's pool, because it does not inherit the
  // workers.
  static thread_pool& get_instance() {
    thread_pool* pool = instance;
    if (pool != nullptr) return *pool;
    auto created = std::make_unique<thread_pool>();
    return instance.compare_exchange_strong(pool, created.get()) ? *created.release() : *pool;
  }
  static void reset_after_fork() { instance = nullptr; }

  void submit_job(job& new_job) {
    const std::scoped_lock deferral(signal_deferral_);
    const std::scoped_lock lock(mutex_);
    new_job.next = std::exchange(open_jobs_, &new_job);
    for (std::size_t i = 0; i < std::min(new_job.open_slots, idle_count_); ++i)
      work_ready_.notify_one();
    grow_if_needed();
  }

  void finish_job(job& ending_job) {
    const std::scoped_lock deferral(signal_deferral_);
    std::unique_lock lock(mutex_);
    if (ending_job.open_slots != 0) unlink_job(ending_job);
    ending_job.finished.wait(lock, [&] { return ending_job.active_workers == 0; });
  }

 private:
  void unlink_job(job& closed_job) {
    job** link = &open_jobs_;
    while (*link != &closed_job) link = &(*link)->next;
    *link = closed_job.next;
  }

  // Starts one worker, which starts the next, so that a caller waits for one thread creation.
  void grow_if_needed() {
    std::size_t open_slots = 0;
    for (const job* open_job = open_jobs_; open_job != nullptr; open_job = open_job->next)
      open_slots += open_job->open_slots;
    if (open_slots <= idle_count_ || is_starting_) return;
    try {
      start_signal_blocked_thread([this] { run_worker(); }).detach();
      is_starting_ = true;
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the caller does the work
    }
  }

  // Idle workers exit, or they would keep the process alive after `main` calls pthread_exit.
  void run_worker() {
    constexpr std::chrono::seconds idle_timeout{3};
    std::unique_lock lock(mutex_);
    is_starting_ = false;
    for (;;) {
      ++idle_count_;
      const bool has_job =
          work_ready_.wait_for(lock, idle_timeout, [&] { return open_jobs_ != nullptr; });
      --idle_count_;
      if (!has_job) return;
      job& current = *open_jobs_;
      if (--current.open_slots == 0) unlink_job(current);
      ++current.active_workers;
      grow_if_needed();
      lock.unlock();
      std::fesetenv(&current.float_environment);
      current.task();
      lock.lock();
      if (--current.active_workers == 0) current.finished.notify_one();
    }
  }

  static inline std::atomic<thread_pool*> instance = nullptr;

  // The flush after a fatal signal uses the pool, so the stopped thread must not hold `mutex_`.
  signal_deferral signal_deferral_;
  std::mutex mutex_;
  std::condition_variable work_ready_;
  job* open_jobs_ = nullptr;
  std::size_t idle_count_ = 0;
  bool is_starting_ = false;
};

[[maybe_unused]] const int pool_fork_handler =
    pthread_atfork(nullptr, nullptr, thread_pool::reset_after_fork);

}  // namespace

void run_with_workers(std::size_t worker_count, const std::function<void()>& worker_task,
                      const std::function<void()>& main_task) {
  if (worker_count == 0) return main_task();
  thread_pool& pool = thread_pool::get_instance();
  thread_pool::job job{worker_task, worker_count};
  std::fegetenv(&job.float_environment);
  pool.submit_job(job);
  const auto finish_on_exit = [&](thread_pool::job* ending_job) { pool.finish_job(*ending_job); };
  const std::unique_ptr<thread_pool::job, decltype(finish_on_exit)> guard(&job, finish_on_exit);
  main_task();
}

void parallel_for(std::size_t count, std::size_t thread_count,
                  const std::function<void(std::size_t)>& task) {
  if (count == 0) return;
  std::atomic<std::size_t> next_index = 0;
  std::atomic<bool> has_failed = false;
  std::exception_ptr failure;
  const std::function<void()> run_tasks = [&] {
    try {
      for (std::size_t index; !has_failed && (index = next_index++) < count;) task(index);
    } catch (...) {
      if (!has_failed.exchange(true)) failure = std::current_exception();
    }
  };
  run_with_workers(std::clamp<std::size_t>(thread_count, 1, count) - 1, run_tasks, run_tasks);
  if (failure != nullptr) std::rethrow_exception(failure);
}

}  // namespace gridlog::detail
