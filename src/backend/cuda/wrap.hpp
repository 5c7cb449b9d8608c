// For the hooks, which are linked into each program and shared library with `--wrap`, so that the
// library hears of calls to that binary's own CUDA runtime. cmake/hooks.cmake lists their names.
#pragma once

#include <cuda_runtime_api.h>

#include <gridlog/detail/cuda_entry.hpp>

// Weak, because a binary may have no CUDA runtime, and not every runtime has every call.
#pragma weak cudaGetDevice
#pragma weak cudaSetDevice

// NOLINTBEGIN(bugprone-macro-parentheses, bugprone-reserved-identifier)
#define GRIDLOG_WRAP(name, parameters)                           \
  extern "C" [[gnu::weak]] cudaError_t __real_##name parameters; \
  extern "C" cudaError_t __wrap_##name parameters

// `body` has `real`, which makes the call, and `named`, which gives the handle that a stream has
// in any file.
#define GRIDLOG_HOOK_AS(name, null_stream, parameters, arguments, body) \
  GRIDLOG_WRAP(name, parameters) {                                      \
    const auto real = [&] { return __real_##name arguments; };          \
    [[maybe_unused]] const auto named = [](cudaStream_t given) {        \
      return given != nullptr ? given : null_stream;                    \
    };                                                                  \
    return body;                                                        \
  }
#define GRIDLOG_HOOK(name, ...) GRIDLOG_HOOK_AS(name, cudaStreamLegacy, __VA_ARGS__)

// A call that uses a stream has a twin for per-thread default streams.
#define GRIDLOG_TWIN_HOOKS(name, suffix, ...)          \
  GRIDLOG_HOOK_AS(name, cudaStreamLegacy, __VA_ARGS__) \
  GRIDLOG_HOOK_AS(name##suffix, cudaStreamPerThread, __VA_ARGS__)
// NOLINTEND(bugprone-macro-parentheses, bugprone-reserved-identifier)

namespace gridlog::detail {

inline void start_runtime() {
  int device = 0;
  if (cudaGetDevice(&device) == cudaSuccess) cudaSetDevice(device);
}

}  // namespace gridlog::detail
