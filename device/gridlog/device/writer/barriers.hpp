// Redefines CUDA's barriers as wrappers that also increment the phase. The wrappers are in the
// global namespace, because libraries write `::__syncthreads()`. Include this header after
// `barrier_hardware` is defined.
#pragma once

#include <gridlog/device/writer/phase.hpp>

#ifdef _COOPERATIVE_GROUPS_H_
#error \
    "gridlog: include <gridlog/gridlog.cuh> before <cooperative_groups.h>, or its barriers \
cannot order the output; to do without that order, define GRIDLOG_TRACK_BARRIERS=0"
#endif

namespace gridlog::detail {

using block_phase_guard = phase_guard<barrier_hardware, barrier_scope::block>;
using warp_phase_guard = phase_guard<barrier_hardware, barrier_scope::warp>;

GRIDLOG_DETAIL_HOST_DEVICE constexpr u32 get_warp_mask(u32 lane_mask = ~0U) { return lane_mask; }

// NVRTC cannot test whether an expression is constant, but one without identifiers always is.
GRIDLOG_DETAIL_HOST_DEVICE constexpr bool has_no_names(const char* expression) {
  for (bool in_number = false; *expression != '\0'; ++expression) {
    const char character = *expression;
    const bool is_identifier_char = character == '_' || is_letter(character);
    if (is_identifier_char && !in_number) return false;
    in_number = is_identifier_char || (character >= '0' && character <= '9');
  }
  return true;
}

}  // namespace gridlog::detail

GRIDLOG_DETAIL_DEVICE void gridlog_syncthreads() {
  const gridlog::detail::block_phase_guard guard;
  __syncthreads();
}

#ifdef __CUDACC__
GRIDLOG_DETAIL_DEVICE int gridlog_syncthreads_and(int predicate) {
  const gridlog::detail::block_phase_guard guard;
  return __syncthreads_and(predicate);
}

GRIDLOG_DETAIL_DEVICE int gridlog_syncthreads_or(int predicate) {
  const gridlog::detail::block_phase_guard guard;
  return __syncthreads_or(predicate);
}

GRIDLOG_DETAIL_DEVICE int gridlog_syncthreads_count(int predicate) {
  const gridlog::detail::block_phase_guard guard;
  return __syncthreads_count(predicate);
}

GRIDLOG_DETAIL_DEVICE void gridlog_barrier_sync(unsigned id) {
  const gridlog::detail::block_phase_guard guard;
  __barrier_sync(id);
}
#endif

// A mask that is full only at run time, such as `__activemask()`, can depend on scheduling.
template <bool ConstantMask>
GRIDLOG_DETAIL_DEVICE void gridlog_syncwarp(unsigned lane_mask = ~0U) {
  if (ConstantMask && lane_mask == ~0U) {
    const gridlog::detail::warp_phase_guard guard;
    __syncwarp(lane_mask);
  } else {
    __syncwarp(lane_mask);
  }
}

#ifdef __CUDACC_RTC__
#define GRIDLOG_DETAIL_IS_CONSTANT(...) ::gridlog::detail::has_no_names(#__VA_ARGS__)
#else
#define GRIDLOG_DETAIL_IS_CONSTANT(...) \
  __builtin_constant_p(::gridlog::detail::get_warp_mask(__VA_ARGS__))
#endif

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming): CUDA's names
#define __syncthreads gridlog_syncthreads
#define __syncthreads_and gridlog_syncthreads_and
#define __syncthreads_or gridlog_syncthreads_or
#define __syncthreads_count gridlog_syncthreads_count
#define __barrier_sync gridlog_barrier_sync
#define __syncwarp(...) \
  gridlog_syncwarp<(GRIDLOG_DETAIL_IS_CONSTANT(__VA_ARGS__) != 0)>(__VA_ARGS__)
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)
