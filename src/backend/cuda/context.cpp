#include "backend/cuda/context.hpp"

#include <array>
#include <atomic>
#include <bit>

#include "base/formatting.hpp"
#include "base/wait_until.hpp"

namespace gridlog::detail {
namespace {

// Querying the id of a reset context is an error, which compute-sanitizer would report.
std::array<std::atomic<CUcontext>, 64> reset_handles;
std::atomic<int> reset_device_count = 0;

std::optional<unsigned long long> query_context_id(CUcontext handle) {
  unsigned long long id = 0;
  if (get_driver().cuCtxGetId(handle, &id) != CUDA_SUCCESS) return std::nullopt;
  return id;
}

bool has_primary_context(CUdevice device) {
  unsigned flags = 0;
  int is_active = 0;
  get_driver().cuDevicePrimaryCtxGetState(device, &flags, &is_active);
  return is_active != 0;
}

bool is_primary_context(CUcontext handle, CUdevice device) {
  CUcontext primary = nullptr;
  if (!has_primary_context(device)) return false;
  if (get_driver().cuDevicePrimaryCtxRetain(&primary, device) != CUDA_SUCCESS)
    return true;  // faulted
  get_driver().cuDevicePrimaryCtxRelease(device);
  return primary == handle;
}

CUdeviceptr to_device_pointer(const void* pointer) { return std::bit_cast<CUdeviceptr>(pointer); }

}  // namespace

std::optional<unsigned long long> get_current_context_id() {
  CUcontext handle = nullptr;
  get_driver().cuCtxGetCurrent(&handle);
  if (handle == nullptr) return std::nullopt;
  for (int device = 0; device < reset_device_count; ++device) {
    if (handle == reset_handles[static_cast<std::size_t>(device)] && !has_primary_context(device)) {
      return std::nullopt;
    }
  }
  return query_context_id(handle);
}

bool prepare_for_reset() {
  CUcontext handle = nullptr;
  CUdevice device = 0;
  get_driver().cuCtxGetCurrent(&handle);
  get_driver().cuCtxGetDevice(&device);
  if (!is_primary_context(handle, device)) return false;
  if (static_cast<std::size_t>(device) >= reset_handles.size()) return true;
  reset_handles[static_cast<std::size_t>(device)] = handle;
  reset_device_count = std::max(reset_device_count.load(), device + 1);
  return true;
}

cuda_context::cuda_context() {
  check_status(get_driver().cuCtxGetCurrent(&handle_), "cuCtxGetCurrent failed");
  check_status(get_driver().cuCtxGetId(handle_, &id_), "cuCtxGetId failed");
  check_status(get_driver().cuCtxGetDevice(&device_), "cuCtxGetDevice failed");
  check_status(get_driver().cuStreamCreate(&stream_, CU_STREAM_NON_BLOCKING),
               "cuStreamCreate failed");
}

bool cuda_context::is_alive() const { return query_context_id(handle_) == id_; }

bool cuda_context::has_faulted() const {
  if (!is_alive()) return false;
  const current_guard guard(*this);
  const CUresult status = get_driver().cuStreamQuery(stream_);
  return status != CUDA_SUCCESS && status != CUDA_ERROR_NOT_READY;
}

cuda_context::current_guard::current_guard(const cuda_context& context)
    : is_pushed_(get_driver().cuCtxPushCurrent(context.handle_) == CUDA_SUCCESS) {}

cuda_context::current_guard::~current_guard() {
  CUcontext popped = nullptr;
  if (is_pushed_) get_driver().cuCtxPopCurrent(&popped);
}

template <class Release>
cuda_context::device_memory cuda_context::make_owner(CUdeviceptr address, Release release) {
  return {std::bit_cast<void*>(address), [context = shared_from_this(), release](void* /*unused*/) {
            if (!context->is_alive()) return;
            const current_guard guard(*context);
            release();
          }};
}

cuda_context::device_memory cuda_context::allocate_zeroed(std::size_t byte_count) {
  CUdeviceptr address = 0;
  check_status(
      get_driver().cuMemAlloc(&address, byte_count),
      format_text("cannot allocate {} bytes on device {} with cuMemAlloc", byte_count, device_));
  device_memory allocation = make_owner(address, [address] { get_driver().cuMemFree(address); });
  synchronize_stream(get_driver().cuMemsetD8Async(address, 0, byte_count, stream_),
                     "cuMemsetD8Async failed");
  return allocation;
}

cuda_context::device_memory cuda_context::pin_host_memory(void* host_address,
                                                          std::size_t byte_count) {
  const std::string action = format_text("cannot pin {} bytes with cuMemHostRegister", byte_count);
  check_status(
      get_driver().cuMemHostRegister(host_address, byte_count, CU_MEMHOSTREGISTER_DEVICEMAP),
      action);
  CUdeviceptr address = 0;
  const CUresult status = get_driver().cuMemHostGetDevicePointer(&address, host_address, 0);
  device_memory allocation =
      make_owner(address, [host_address] { get_driver().cuMemHostUnregister(host_address); });
  check_status(status, action);
  return allocation;
}

void cuda_context::copy_to_device(void* destination, const void* source,
                                  std::size_t byte_count) const {
  synchronize_stream(
      get_driver().cuMemcpyHtoDAsync(to_device_pointer(destination), source, byte_count, stream_),
      "cuMemcpyHtoDAsync failed");
}

void cuda_context::copy_to_host(void* destination, const void* source,
                                std::size_t byte_count) const {
  synchronize_stream(
      get_driver().cuMemcpyDtoHAsync(destination, to_device_pointer(source), byte_count, stream_),
      "cuMemcpyDtoHAsync failed");
}

void cuda_context::try_copy_to_device_async(void* destination, const void* source,
                                            std::size_t byte_count) const noexcept {
  if (get_driver().cuStreamQuery(stream_) != CUDA_SUCCESS) return;  // a full queue would block
  get_driver().cuMemcpyHtoDAsync(to_device_pointer(destination), source, byte_count, stream_);
}

bool cuda_context::try_copy_to_host(void* destination, const void* source, std::size_t byte_count) {
  CUresult status = CUDA_SUCCESS;
  const auto is_idle = [&] {
    status = get_driver().cuStreamQuery(stream_);
    return status != CUDA_ERROR_NOT_READY;
  };
  if (has_copy_timed_out_ && !is_idle()) return false;
  if (get_driver().cuMemcpyDtoHAsync(destination, to_device_pointer(source), byte_count, stream_) !=
      CUDA_SUCCESS)
    return false;
  has_copy_timed_out_ = !wait_until(is_idle, device_poll_timeout, device_poll_policy);
  return status == CUDA_SUCCESS;
}

void cuda_context::synchronize_stream(CUresult enqueue_status, std::string_view action) const {
  check_status(enqueue_status, action);
  check_status(get_driver().cuStreamSynchronize(stream_), action);
}

}  // namespace gridlog::detail
