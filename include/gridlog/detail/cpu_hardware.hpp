// The CPU implementation of cuda_hardware.cuh. Threads are independent, so each packet has one
// lane.
#pragma once

#include <gridlog/detail/export.hpp>
#include <gridlog/device/wire/packet.hpp>
#include <gridlog/device/wire/ring_view.hpp>

namespace gridlog::cpu {

struct dim3 {
  // Implicit, like the constructor of CUDA's dim3.
  constexpr dim3(unsigned x_size = 1, unsigned y_size = 1, unsigned z_size = 1)
      : x(x_size), y(y_size), z(z_size) {}
  unsigned x;
  unsigned y;
  unsigned z;
};

}  // namespace gridlog::cpu

namespace gridlog::detail {

struct cpu_thread {
  cpu::dim3 thread_index;
  cpu::dim3 block_index;
  cpu::dim3 block_dim;
  cpu::dim3 grid_dim;
  u32 thread = 0;
  u32 warp_count = 0;
  u64 block = 0;
  u64 block_count = 0;
  u64 launch = 0;
  const ring_view* ring = nullptr;  // null outside a kernel
};

GRIDLOG_API const cpu_thread& get_current_cpu_thread() noexcept;
GRIDLOG_API void sync_cpu_block();
GRIDLOG_API void sync_cpu_warp();
GRIDLOG_API void pause_cpu_thread();
[[noreturn]] GRIDLOG_API void print_and_abort() noexcept;
GRIDLOG_API void run_cpu_grid(cpu::dim3 grid, cpu::dim3 block, void (*body)(const void*),
                              const void* context);

// NOLINTBEGIN(readability-non-const-parameter): the check misses writes by atomic builtins
struct cpu_hardware {
  static bool is_in_kernel() { return get_current_cpu_thread().ring != nullptr; }
  static const ring_view& get_ring() { return *get_current_cpu_thread().ring; }

  template <class T>
  static T prevent_hoisting(T value) {
    return value;
  }

  static u64 get_grid_id() { return get_current_cpu_thread().launch; }
  static u64 get_block_index() { return get_current_cpu_thread().block; }
  static u64 get_block_count() { return get_current_cpu_thread().block_count; }
  static u32 get_warp_count() { return get_current_cpu_thread().warp_count; }
  static u32 get_warp_index() { return get_current_cpu_thread().thread / warp_lanes; }
  static u32 get_lane_index() { return get_current_cpu_thread().thread % warp_lanes; }
  static u32 get_lower_lane_mask() { return (1U << get_lane_index()) - 1; }

  static u32 get_coordinate(u32 axis) {
    const cpu_thread& self = get_current_cpu_thread();
    const cpu::dim3& index = axis < first_thread_axis ? self.block_index : self.thread_index;
    const u32 components[] = {index.x, index.y, index.z};
    return components[axis % first_thread_axis];
  }
  static bool is_multidimensional() {
    const cpu_thread& self = get_current_cpu_thread();
    return (self.grid_dim.y | self.grid_dim.z | self.block_dim.y | self.block_dim.z) != 1;
  }
  static launch_dimensions get_dimensions() {
    const cpu_thread& self = get_current_cpu_thread();
    return {self.grid_dim.x, self.grid_dim.y, self.block_dim.x | self.block_dim.y << 16};
  }

  static bool is_thread_local(const void* /*address*/) { return false; }
  static bool is_non_global(const void* /*address*/) { return false; }

  static u32 popcount(u32 lane_mask) { return static_cast<u32>(__builtin_popcount(lane_mask)); }
  static u32 get_active_mask() { return 1U << get_lane_index(); }
  static u32 match_any(u32 lane_mask, u64 /*value*/) { return lane_mask; }
  static u32 shuffle_from_leader(u32 /*lane_mask*/, u32 value) { return value; }
  static u32 reduce_add(u32 /*lane_mask*/, u32 value) { return value; }
  static u32 ballot(u32 lane_mask, bool predicate) { return predicate ? lane_mask : 0; }
  static void sync_warp(u32 /*lane_mask*/) {}

  // Relaxed and unfenced, like a GPU's in-flight stores: only the checksum tells a reader that a
  // packet is complete. CPU caches are coherent, so `fence_to_host` has nothing to flush.
  static void store(u32* address, u32 word) { __atomic_store_n(address, word, __ATOMIC_RELAXED); }
  static void store_four_words(u32* address, u32 a, u32 b, u32 c, u32 d) {
    store(address, a);
    store(address + 1, b);
    store(address + 2, c);
    store(address + 3, d);
  }
  static void fence_to_host() {}

  static u64 atomic_add(u64* counter, u64 amount) {
    return __atomic_fetch_add(counter, amount, __ATOMIC_ACQ_REL);
  }
  static void atomic_add_no_return(u64* counter, u64 amount) { atomic_add(counter, amount); }
  static void atomic_max(u64* counter, u64 value) {
    u64 current_value = load(counter);
    while (current_value < value &&
           !__atomic_compare_exchange_n(counter, &current_value, value, true, __ATOMIC_ACQ_REL,
                                        __ATOMIC_ACQUIRE)) {
    }
  }
  static u64 load(const u64* counter) { return __atomic_load_n(counter, __ATOMIC_ACQUIRE); }
  static u64 load_from_host(const u64* address) { return load(address); }
  static void store_to_host(u64* address, u64 value) {
    __atomic_store_n(address, value, __ATOMIC_RELEASE);
  }
  static void sleep_for_backoff() { pause_cpu_thread(); }
  static bool should_send_heartbeat() { return true; }
  [[noreturn]] static void trap() { print_and_abort(); }

  static u32 load_cached_flag(const u32* address) {
    return __atomic_load_n(address, __ATOMIC_ACQUIRE);
  }
  static void store_cached_flag(u32* address, u32 value) {
    __atomic_store_n(address, value, __ATOMIC_RELEASE);
  }
  static u32 load_phase(const u32* address) { return __atomic_load_n(address, __ATOMIC_RELAXED); }
  static void store_phase(u32* address, u32 value) { store(address, value); }
};
// NOLINTEND(readability-non-const-parameter)

}  // namespace gridlog::detail
