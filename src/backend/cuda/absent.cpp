// Stubs that replace this directory in a build without the CUDA Toolkit.
#include <gridlog/error.hpp>

#include "backend/cuda/recorder_calls.hpp"

namespace gridlog::detail {
namespace {

[[noreturn]] void throw_cuda_unavailable() {
  throw cuda_error("this gridlog was built without CUDA; put nvcc on PATH, and build it again");
}

}  // namespace

void attach_module(CUmod_st* /*module*/) { throw_cuda_unavailable(); }
void attach_library(CUlib_st* /*library*/) { throw_cuda_unavailable(); }
void attach_view(void* /*view*/, std::size_t /*bytes*/) { throw_cuda_unavailable(); }
void queue_mark(CUstream_st* /*stream*/, std::string_view /*label*/) { throw_cuda_unavailable(); }
void mark_captures() noexcept {}

}  // namespace gridlog::detail
