// The GPU primitives that the writer uses. detail/cpu_hardware.hpp is the CPU implementation.
#pragma once

#include <gridlog/device/wire/packet.hpp>
#include <gridlog/device/wire/ring_view.hpp>

#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 750
#error "gridlog needs sm_75 or later; pass -arch=sm_75 or higher"
#endif

namespace gridlog::detail {

// Barriers use these counters until the library attaches the module, so they need no null check.
inline constexpr u32 fallback_phase_slots = 4096;
static __device__ u32 fallback_phases[2 * fallback_phase_slots];

}  // namespace gridlog::detail

// One instance per translation unit, so that relocatable device code is not required. With device
// linking, units either share a weak definition or each have a static one. `recorder::attach` looks
// it up by this name, which a namespace would mangle.
#if !defined(__CUDACC_RDC__)
#elif defined(__CUDACC_RTC__) || defined(GRIDLOG_DETAIL_PYTHON)
__attribute__((weak))
#else
static
#endif
__constant__ gridlog::detail::ring_view gridlog_ring{gridlog::detail::fallback_phases,
                                                     gridlog::detail::fallback_phase_slots - 1};

namespace gridlog::detail {

// All lanes in a `lane_mask` argument must make that call together.
//
// The compiler hoists out of loops every value that depends only on the thread and block indices.
// That benefits a barrier, which runs in every iteration (`MayHoist`). For a logging call, each
// hoisted value would occupy a register.
template <bool MayHoist>
struct cuda_hardware {
  GRIDLOG_DETAIL_DEVICE static const ring_view& get_ring() { return gridlog_ring; }

  // Unless `MayHoist`, no computation that depends on the result can be hoisted above this call.
  template <class T>
  GRIDLOG_DETAIL_DEVICE static T prevent_hoisting(T value) {
    if constexpr (!MayHoist && sizeof value == 8) asm volatile("" : "+l"(value));
    if constexpr (!MayHoist && sizeof value == 4) asm volatile("" : "+r"(value));
    return value;
  }

  GRIDLOG_DETAIL_DEVICE static u64 get_grid_id() {
    u64 id;
    asm("mov.u64 %0, %%gridid;" : "=l"(id));
    return prevent_hoisting(id);
  }
  GRIDLOG_DETAIL_DEVICE static u64 get_block_index() {
    return static_cast<u64>(prevent_hoisting(blockIdx.z) * gridDim.y + blockIdx.y) * gridDim.x +
           blockIdx.x;
  }
  GRIDLOG_DETAIL_DEVICE static u64 get_block_count() {
    return static_cast<u64>(prevent_hoisting(gridDim.z) * gridDim.y) * gridDim.x;
  }
  GRIDLOG_DETAIL_DEVICE static u32 get_warp_count() {
    return (prevent_hoisting(blockDim.x) * blockDim.y * blockDim.z + warp_lanes - 1) / warp_lanes;
  }
  GRIDLOG_DETAIL_DEVICE static u32 get_warp_index() {
    return ((prevent_hoisting(threadIdx.z) * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x) /
           warp_lanes;
  }
  GRIDLOG_DETAIL_DEVICE static u32 get_coordinate(u32 axis) {
    const auto select_component = [&](u32 x, u32 y, u32 z) {
      return axis == 0 || axis == 3 ? x : axis == 1 || axis == 4 ? y : z;
    };
    return axis < first_thread_axis ? select_component(blockIdx.x, blockIdx.y, blockIdx.z)
                                    : select_component(threadIdx.x, threadIdx.y, threadIdx.z);
  }
  GRIDLOG_DETAIL_DEVICE static bool is_multidimensional() {
    return (prevent_hoisting(gridDim.y) | gridDim.z | blockDim.y | blockDim.z) != 1;
  }
  GRIDLOG_DETAIL_DEVICE static launch_dimensions get_dimensions() {
    return {gridDim.x, gridDim.y, prevent_hoisting(blockDim.x) | blockDim.y << 16};
  }
  GRIDLOG_DETAIL_DEVICE static u32 get_lane_index() {
    u32 id;
    asm volatile("mov.u32 %0, %%laneid;" : "=r"(id));
    return id;
  }
  GRIDLOG_DETAIL_DEVICE static u32 get_lower_lane_mask() {
    u32 lane_mask;
    asm volatile("mov.u32 %0, %%lanemask_lt;" : "=r"(lane_mask));
    return lane_mask;
  }

  // True if `address` is in local memory, where it denotes different storage in each thread.
  // `__isLocal` crashes nvcc 13.0 for the address of a `__grid_constant__` parameter.
  GRIDLOG_DETAIL_DEVICE static bool is_thread_local(const void* address) {
    u32 is_local;
    asm("{ .reg .pred p; isspacep.local p, %1; selp.u32 %0, 1, 0, p; }"
        : "=r"(is_local)
        : "l"(address));
    return is_local != 0;
  }
  // True if `address` is outside global memory, and so cannot point to a string literal.
  GRIDLOG_DETAIL_DEVICE static bool is_non_global(const void* address) {
    return __isGlobal(address) == 0;
  }

  GRIDLOG_DETAIL_DEVICE static u32 popcount(u32 lane_mask) {
    return static_cast<u32>(__popc(lane_mask));
  }
  GRIDLOG_DETAIL_DEVICE static u32 get_active_mask() { return __activemask(); }
  GRIDLOG_DETAIL_DEVICE static u32 match_any(u32 lane_mask, u64 value) {
    return __match_any_sync(lane_mask, value);
  }
  GRIDLOG_DETAIL_DEVICE static u32 shuffle_from_leader(u32 lane_mask, u32 value) {
    return __shfl_sync(lane_mask, value, __ffs(static_cast<int>(lane_mask)) - 1);
  }
  GRIDLOG_DETAIL_DEVICE static u32 reduce_add(u32 lane_mask, u32 value) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
    return __reduce_add_sync(lane_mask, value);
#else
    u32 total = 0;
    GRIDLOG_DETAIL_ROLLED
    for (u32 remaining_mask = lane_mask; remaining_mask != 0;
         remaining_mask &= remaining_mask - 1) {
      total += __shfl_sync(lane_mask, value, __ffs(static_cast<int>(remaining_mask)) - 1);
    }
    return total;
#endif
  }
  GRIDLOG_DETAIL_DEVICE static u32 ballot(u32 lane_mask, bool predicate) {
    return __ballot_sync(lane_mask, predicate);
  }
  GRIDLOG_DETAIL_DEVICE static void sync_warp(u32 lane_mask) { __syncwarp(lane_mask); }

  GRIDLOG_DETAIL_DEVICE static void store(u32* address, u32 word) {
    asm volatile("st.relaxed.sys.global.u32 [%0], %1;" ::"l"(address), "r"(word));
  }
  GRIDLOG_DETAIL_DEVICE static void store_four_words(u32* address, u32 a, u32 b, u32 c, u32 d) {
    asm volatile("st.relaxed.sys.global.v4.u32 [%0], {%1, %2, %3, %4};" ::"l"(address), "r"(a),
                 "r"(b), "r"(c), "r"(d));
  }
  GRIDLOG_DETAIL_DEVICE static void fence_to_host() {
    // Acquire semantics are not needed, and would invalidate the multiprocessor's cache.
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900 && \
    __CUDACC_VER_MAJOR__ * 100 + __CUDACC_VER_MINOR__ >= 1208
    asm volatile("fence.release.sys;" ::: "memory");
#else
    asm volatile("fence.acq_rel.sys;" ::: "memory");
#endif
  }

  GRIDLOG_DETAIL_DEVICE static u64 atomic_add(u64* counter, u64 amount) {
    u64 previous_value;
    asm volatile("atom.relaxed.gpu.global.add.u64 %0, [%1], %2;"
                 : "=l"(previous_value)
                 : "l"(counter), "l"(amount));
    return previous_value;
  }
  GRIDLOG_DETAIL_DEVICE static void atomic_add_no_return(u64* counter, u64 amount) {
    asm volatile("red.relaxed.gpu.global.add.u64 [%0], %1;" ::"l"(counter), "l"(amount));
  }
  GRIDLOG_DETAIL_DEVICE static void atomic_max(u64* counter, u64 value) {
    asm volatile("red.relaxed.gpu.global.max.u64 [%0], %1;" ::"l"(counter), "l"(value));
  }
  GRIDLOG_DETAIL_DEVICE static u64 load(const u64* counter) {
    u64 value;
    asm volatile("ld.relaxed.gpu.global.u64 %0, [%1];" : "=l"(value) : "l"(counter));
    return value;
  }
  GRIDLOG_DETAIL_DEVICE static u64 load_from_host(const u64* address) {
    u64 value;
    asm volatile("ld.relaxed.sys.global.u64 %0, [%1];" : "=l"(value) : "l"(address));
    return value;
  }
  GRIDLOG_DETAIL_DEVICE static void store_to_host(u64* address, u64 value) {
    asm volatile("st.relaxed.sys.global.u64 [%0], %1;" ::"l"(address), "l"(value));
  }
  GRIDLOG_DETAIL_DEVICE static void sleep_for_backoff() { __nanosleep(20000); }
  // Returns true for about 1 in 128 calls. A counter would need a register.
  GRIDLOG_DETAIL_DEVICE static bool should_send_heartbeat() {
    u32 cycles;
    asm volatile("mov.u32 %0, %%clock;" : "=r"(cycles));
    return (cycles & 127U << 2) == 0;
  }
  GRIDLOG_DETAIL_DEVICE static void trap() { __trap(); }

  // The flag may be stale, so the load can be served from this multiprocessor's cache.
  GRIDLOG_DETAIL_DEVICE static u32 load_cached_flag(const u32* address) {
    u32 value;
    asm volatile("ld.relaxed.cta.u32 %0, [%1];" : "=r"(value) : "l"(address));
    return value;
  }
  GRIDLOG_DETAIL_DEVICE static void store_cached_flag(u32* address, u32 value) {
    asm volatile("st.relaxed.cta.u32 [%0], %1;" ::"l"(address), "r"(value));
  }

  // Non-volatile accesses let the compiler keep the value in a register between barriers. Stores
  // that race with each other, or with a load, all write the value that the loading thread stored.
  GRIDLOG_DETAIL_DEVICE static u32 load_phase(const u32* address) { return *address; }
  GRIDLOG_DETAIL_DEVICE static void store_phase(u32* address, u32 value) { *address = value; }
};

}  // namespace gridlog::detail
