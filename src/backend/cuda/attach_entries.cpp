// Finds the ring view of code that the program loaded itself.
#include <bit>
#include <gridlog/device/wire/ring_view.hpp>
#include <gridlog/error.hpp>

#include "backend/cuda/cuda_backend.hpp"
#include "backend/cuda/recorder_calls.hpp"

namespace gridlog::detail {
namespace {

void require_context() {
  if (get_current_context_id()) return;
  throw cuda_error("cannot attach a module: make its CUDA context current on this thread first");
}

template <class Handle>
void attach_by_name(CUresult (*get_global)(CUdeviceptr*, std::size_t*, Handle, const char*),
                    Handle handle, std::string_view error_message) {
  if (handle == nullptr) throw error("cannot attach a null handle");
  require_context();
  const relaxed_capture_guard capture_guard;  // the library may be loaded lazily here
  CUdeviceptr view = 0;
  std::size_t bytes = 0;
  const CUresult status = get_global(&view, &bytes, handle, view_symbol);
  if (status != CUDA_ERROR_NOT_FOUND) check_status(status, error_message);
  attach_view(status == CUDA_SUCCESS ? std::bit_cast<void*>(view) : nullptr, bytes);
}

}  // namespace

void attach_module(CUmod_st* module) {
  attach_by_name(get_driver().cuModuleGetGlobal, module,
                 "cannot attach that handle as a CUmodule of the current context");
}

void attach_library(CUlib_st* library) {
  attach_by_name(get_driver().cuLibraryGetGlobal, library,
                 "cannot attach that handle as a CUlibrary");
}

void attach_view(void* view, std::size_t bytes) {
  if (view == nullptr) {
    throw error(
        "cannot attach a module that was compiled without gridlog's header, or with "
        "GRIDLOG_DISABLE; include <gridlog/gridlog.cuh>, or in Python pass "
        "gridlog.compile_options() to the compiler");
  }
  if (bytes != sizeof(ring_view)) {
    throw error("cannot attach a module from another version of gridlog; compile it again");
  }
  require_context();
  add_loaded_module(view);
}

}  // namespace gridlog::detail
