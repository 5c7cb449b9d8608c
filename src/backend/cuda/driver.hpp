// The CUDA driver API, loaded on first use. Each executable and shared library may have its own
// copy of the runtime, but all share the driver. Lazy loading also lets the library load on a
// machine without a driver.
#pragma once

#include <cuda.h>

#include <string>

// clang-format off
#define GRIDLOG_DRIVER_FUNCTIONS(apply) \
  apply(cuInit) apply(cuGetErrorName) apply(cuGetErrorString) \
  apply(cuCtxGetCurrent) apply(cuCtxGetId) apply(cuCtxGetDevice) apply(cuCtxSynchronize) \
  apply(cuCtxPushCurrent) apply(cuCtxPopCurrent) apply(cuThreadExchangeStreamCaptureMode) \
  apply(cuStreamCreate) apply(cuStreamSynchronize) apply(cuStreamWaitEvent) \
  apply(cuStreamCreateWithPriority) apply(cuStreamQuery) apply(cuStreamIsCapturing) \
  apply(cuStreamGetId) apply(cuStreamGetFlags) apply(cuStreamGetCtx) apply(cuPointerGetAttributes) \
  apply(cuEventCreate) apply(cuEventRecord) apply(cuDevicePrimaryCtxGetState) \
  apply(cuModuleLoadData) apply(cuModuleGetFunction) apply(cuModuleGetGlobal) \
  apply(cuLaunchKernel) apply(cuLibraryGetGlobal) apply(cuStreamGetCaptureInfo) \
  apply(cuDevicePrimaryCtxRetain) apply(cuDevicePrimaryCtxRelease) \
  apply(cuMemAlloc) apply(cuMemFree) apply(cuMemsetD8Async) \
  apply(cuMemcpyHtoDAsync) apply(cuMemcpyDtoHAsync) \
  apply(cuMemHostRegister) apply(cuMemHostUnregister) apply(cuMemHostGetDevicePointer)
// clang-format on

namespace gridlog::detail {

struct driver_api {
#define GRIDLOG_DECLARE(name) decltype(&::name) name;  // NOLINT(bugprone-macro-parentheses)
  GRIDLOG_DRIVER_FUNCTIONS(GRIDLOG_DECLARE)
#undef GRIDLOG_DECLARE
};

// Throws `cuda_error` if there is no driver, or no GPU.
const driver_api& get_driver();

// For hooks, where the wrapped call reports a missing driver itself.
bool has_driver() noexcept;

// Returns, for example, "CUDA_ERROR_ILLEGAL_ADDRESS (an illegal memory access was encountered)".
std::string format_cuda_status(CUresult status);

// Unless `status` is CUDA_SUCCESS, throws a `cuda_error` whose message begins with `action`.
void check_status(CUresult status, std::string_view action);

// For its lifetime, this thread's calls cannot invalidate a stream capture unless they synchronize.
class relaxed_capture_guard {
 public:
  relaxed_capture_guard() { get_driver().cuThreadExchangeStreamCaptureMode(&mode_); }
  ~relaxed_capture_guard() { get_driver().cuThreadExchangeStreamCaptureMode(&mode_); }
  relaxed_capture_guard(const relaxed_capture_guard&) = delete;
  relaxed_capture_guard& operator=(const relaxed_capture_guard&) = delete;

 private:
  CUstreamCaptureMode mode_ = CU_STREAM_CAPTURE_MODE_RELAXED;
};

}  // namespace gridlog::detail
