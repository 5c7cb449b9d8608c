#include "backend/cuda/recorder_calls.hpp"

#include "session/recorder_impl.hpp"

namespace gridlog {

void recorder::attach(CUmod_st* module) {
  get_impl().require_open();
  detail::attach_module(module);
}

void recorder::attach(CUlib_st* library) {
  get_impl().require_open();
  detail::attach_library(library);
}

void recorder::mark(CUstream_st* stream, std::string_view label) {
  get_impl().require_open();
  detail::queue_mark(stream, label);
}

}  // namespace gridlog
