// Runs a grid on OS threads: one for each thread of a block, and one block at a time.
#include <barrier>
#include <deque>
#include <gridlog/detail/cpu_hardware.hpp>
#include <gridlog/error.hpp>
#include <mutex>
#include <optional>

#include "backend/cpu/cpu_backend.hpp"
#include "session/process.hpp"

namespace gridlog::detail {
namespace {

// As on a GPU, a thread that has exited counts as arrived.
struct block_barriers {
  explicit block_barriers(u32 thread_count) : block(thread_count) {
    for (u32 first_thread = 0; first_thread < thread_count; first_thread += warp_lanes) {
      warps.emplace_back(std::min(warp_lanes, thread_count - first_thread));
    }
  }
  std::barrier<> block;
  std::deque<std::barrier<>> warps;
};

thread_local cpu_thread current_thread;
thread_local block_barriers* current_barriers = nullptr;

u64 get_volume(cpu::dim3 shape) { return u64{shape.x} * shape.y * shape.z; }

cpu::dim3 unflatten_index(u64 index, cpu::dim3 shape) {
  return {static_cast<u32>(index % shape.x), static_cast<u32>(index / shape.x % shape.y),
          static_cast<u32>(index / shape.x / shape.y)};
}

block_barriers& get_current_barriers() {
  if (current_barriers == nullptr) throw error("a barrier was called outside gridlog::cpu::launch");
  return *current_barriers;
}

void run_blocks(const cpu_thread& thread_template, void (*body)(const void*), const void* context) {
  const auto thread_count = static_cast<u32>(get_volume(thread_template.block_dim));
  std::optional<block_barriers> barriers(std::in_place, thread_count);
  std::barrier block_end_barrier(thread_count, [&]() noexcept { barriers.emplace(thread_count); });
  std::mutex start_mutex;  // ThreadSanitizer cannot see a wait on a std::latch
  bool all_started = false;

  const auto run_thread = [&](u32 thread_id) {
    std::unique_lock{start_mutex}.unlock();
    current_thread = thread_template;
    current_thread.thread = thread_id;
    current_thread.thread_index = unflatten_index(thread_id, thread_template.block_dim);
    for (; all_started && current_thread.block < thread_template.block_count;
         ++current_thread.block) {
      current_thread.block_index = unflatten_index(current_thread.block, thread_template.grid_dim);
      current_barriers = &*barriers;
      body(context);
      barriers->warps[thread_id / warp_lanes].arrive_and_drop();
      barriers->block.arrive_and_drop();
      block_end_barrier.arrive_and_wait();
    }
  };

  std::vector<std::jthread> threads;
  threads.reserve(thread_count);
  const std::scoped_lock start_lock(start_mutex);
  for (u32 thread_id = 0; thread_id < thread_count; ++thread_id)
    threads.emplace_back(run_thread, thread_id);
  all_started = true;
}

}  // namespace

const cpu_thread& get_current_cpu_thread() noexcept { return current_thread; }
void sync_cpu_block() { get_current_barriers().block.arrive_and_wait(); }
void sync_cpu_warp() {
  get_current_barriers().warps[current_thread.thread / warp_lanes].arrive_and_wait();
}
void pause_cpu_thread() { std::this_thread::sleep_for(std::chrono::microseconds(200)); }

void run_cpu_grid(cpu::dim3 grid, cpu::dim3 block, void (*body)(const void*), const void* context) {
  if (get_volume(grid) == 0 || get_volume(block) == 0 || get_volume(block) > max_block_threads) {
    throw error(format_text(
        "a launch has {} blocks of {} threads, but needs at least one block, of 1 to {} threads",
        get_volume(grid), get_volume(block), max_block_threads));
  }
  const cpu_launch_guard launch_guard = acquire_cpu_launch();
  cpu_thread thread_template;
  thread_template.grid_dim = grid;
  thread_template.block_dim = block;
  thread_template.warp_count = static_cast<u32>((get_volume(block) + warp_lanes - 1) / warp_lanes);
  thread_template.block_count = get_volume(grid);
  thread_template.launch = launch_guard.launch_id;
  thread_template.ring = &launch_guard.ring;
  run_blocks(thread_template, body, context);
  process::get_instance().warn_if_unrecorded();
}

}  // namespace gridlog::detail
