// The CUDA operations of a recorder. In a build without CUDA, they throw `cuda_error`.
#pragma once

#include <gridlog/recorder.hpp>

namespace gridlog::detail {

// As `recorder::attach`.
GRIDLOG_API void attach_module(CUmod_st* module);
GRIDLOG_API void attach_library(CUlib_st* library);

// As `attach_module`, for a module whose owner exposes no handle. `view` and `bytes` are the device
// address and size of the variable `view_symbol`; `view` is null if the module has none.
inline constexpr const char* view_symbol = "gridlog_ring";
GRIDLOG_API void attach_view(void* view, std::size_t bytes);

// As `recorder::mark`.
GRIDLOG_API void queue_mark(CUstream_st* stream, std::string_view label);

// For a process whose graphs are launched by code without hooks. After this call, each stream
// capture gets a mark before the first launch that a hook intercepts. Does not require CUDA.
GRIDLOG_API void mark_captures() noexcept;

}  // namespace gridlog::detail
