// Prerequisites for logging from kernels: the hardware types, a ring view and barrier tracking.
#pragma once

#ifdef __CUDACC__
#include <gridlog/device/writer/cuda_hardware.cuh>
#ifndef __CUDACC_RTC__
#include <gridlog/detail/cuda_module.cuh>
#endif
#endif

namespace gridlog::detail {
#ifdef __CUDACC__
using call_hardware = cuda_hardware<false>;
using barrier_hardware = cuda_hardware<true>;
#else
using call_hardware = cpu_hardware;
using barrier_hardware = cpu_hardware;
#endif
}  // namespace gridlog::detail

#if !defined(GRIDLOG_TRACK_BARRIERS) || GRIDLOG_TRACK_BARRIERS
#include <gridlog/device/writer/barriers.hpp>
#endif
