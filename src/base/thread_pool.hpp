// The process's one pool of worker threads. Workers start on demand, block all signals, and exit
// after 3 s without work. A forked child gets an empty pool. Thread-safe, and calls may nest.
#pragma once

#include <algorithm>
#include <functional>
#include <span>

namespace gridlog::detail {

// Calls `main_task` on this thread while up to `worker_count` workers each call `worker_task`, and
// returns when all have finished. No worker joins after `main_task` returns, and there may be none,
// so `main_task` must be able to do all of the work. `worker_task` must not throw.
void run_with_workers(std::size_t worker_count, const std::function<void()>& worker_task,
                      const std::function<void()>& main_task);

// Calls `task` with each index below `count`, on up to `thread_count` threads including this one.
// If a call throws, later indices may be skipped, and the first exception is rethrown.
void parallel_for(std::size_t count, std::size_t thread_count,
                  const std::function<void(std::size_t)>& task);

// The number of chunks in which to process items that take a few nanoseconds each.
inline std::size_t get_chunk_count(std::size_t item_count, unsigned thread_count) {
  constexpr std::size_t min_chunk_size = 16384;
  return std::clamp<std::size_t>(item_count / min_chunk_size, 1, thread_count);
}

// Calls `task(chunk, first, end)` in parallel for `chunk_count` equal chunks of [0, item_count).
template <class Task>
void parallel_for_chunks(std::size_t chunk_count, std::size_t item_count, Task task) {
  if (chunk_count == 1) return task(std::size_t{0}, std::size_t{0}, item_count);
  parallel_for(chunk_count, chunk_count, [&](std::size_t chunk) {
    task(chunk, item_count * chunk / chunk_count, item_count * (chunk + 1) / chunk_count);
  });
}

// Calls `task(chunk, subspan)` in parallel for `chunk_count` equal chunks of `items`.
template <class Item, class Task>
void parallel_for_chunks(std::size_t chunk_count, std::span<Item> items, Task task) {
  parallel_for_chunks(chunk_count, items.size(),
                      [&](std::size_t chunk, std::size_t first, std::size_t end) {
                        task(chunk, items.subspan(first, end - first));
                      });
}

}  // namespace gridlog::detail
