#include "fake_driver.hpp"

#include <cstdlib>
#include <cstring>
#include <vector>

namespace {

// The driver's types, by size. A context's handle is its device plus one.
using word = unsigned long long;
constexpr int success = 0;
constexpr int out_of_memory = 2;

std::vector<word> contexts{1};
bool pinning_fails = false;
word grid_ids = 0;

template <class T>
int store_result(T* out, T value) {
  *out = value;
  return success;
}

}  // namespace

void fake_driver::select_device(int device) { contexts.back() = static_cast<word>(device) + 1; }
int fake_driver::get_current_device() { return static_cast<int>(contexts.back()) - 1; }
void fake_driver::set_pinning_failure(bool should_fail) { pinning_fails = should_fail; }
word fake_driver::allocate_grid_id() { return ++grid_ids; }

// NOLINTBEGIN(readability-identifier-naming): CUDA's names
extern "C" {
int cuGetErrorName(int, const char** name) {
  return store_result(name, "CUDA_ERROR_OUT_OF_MEMORY");
}
int cuGetErrorString(int, const char** meaning) { return store_result(meaning, "out of memory"); }
int cuCtxGetCurrent(word* handle) { return store_result(handle, contexts.back()); }
int cuCtxGetId(word handle, word* id) { return store_result(id, handle); }
int cuCtxGetDevice(int* device) { return store_result(device, fake_driver::get_current_device()); }
int cuCtxPushCurrent_v2(word handle) { return contexts.push_back(handle), success; }
int cuCtxPopCurrent_v2(word*) { return contexts.pop_back(), success; }
int cuMemAlloc_v2(void** memory, word bytes) {
  return store_result(memory, std::aligned_alloc(128, bytes));
}
int cuMemFree_v2(void* memory) { return std::free(memory), success; }
int cuMemsetD8Async(void* to, char byte, word bytes) {
  return std::memset(to, byte, bytes), success;
}
int cuMemcpyHtoDAsync_v2(void* to, void* from, word bytes) {
  return std::memcpy(to, from, bytes), success;
}
int cuMemcpyDtoHAsync_v2(void* to, void* from, word bytes) {
  return std::memcpy(to, from, bytes), success;
}
int cuMemHostRegister_v2(void*, word) { return pinning_fails ? out_of_memory : success; }
int cuMemHostGetDevicePointer_v2(void** device, void* host) { return store_result(device, host); }
int cuStreamIsCapturing(word, int* status) { return store_result(status, 0); }
int cuStreamGetId(word stream, word* id) { return store_result(id, stream * 8 + contexts.back()); }
int cuStreamGetFlags(word, unsigned* flags) { return store_result(flags, 0U); }
int cuStreamGetCtx(word, word* handle) { return store_result(handle, contexts.back()); }

// A module's handle is the address of its view. gridlog's own has none.
int cuModuleGetGlobal_v2(word* address, word* bytes, word module, const char*) {
  if (bytes != nullptr) *bytes = 64;
  return store_result(address, module);
}

// The only kernel that the tests reach is the one that notes its own id.
int cuLaunchKernel(word, int, int, int, int, int, int, int, word, void** arguments) {
  return store_result(*static_cast<word**>(arguments[0]),
                      *static_cast<word*>(arguments[1]) + ++grid_ids);
}

#define DOES_NOTHING(name) \
  int name() { return success; }
// clang-format off
DOES_NOTHING(cuInit) DOES_NOTHING(cuCtxSynchronize) DOES_NOTHING(cuThreadExchangeStreamCaptureMode)
DOES_NOTHING(cuStreamCreate) DOES_NOTHING(cuStreamSynchronize) DOES_NOTHING(cuStreamWaitEvent)
DOES_NOTHING(cuEventCreate) DOES_NOTHING(cuEventRecord) DOES_NOTHING(cuDevicePrimaryCtxGetState)
DOES_NOTHING(cuModuleLoadData) DOES_NOTHING(cuModuleGetFunction) DOES_NOTHING(cuStreamQuery)
DOES_NOTHING(cuStreamCreateWithPriority) DOES_NOTHING(cuPointerGetAttributes)
DOES_NOTHING(cuLibraryGetGlobal) DOES_NOTHING(cuMemHostUnregister)
DOES_NOTHING(cuDevicePrimaryCtxRetain) DOES_NOTHING(cuDevicePrimaryCtxRelease_v2)
DOES_NOTHING(cuStreamGetCaptureInfo_v2) DOES_NOTHING(cuStreamGetCaptureInfo_v3)
// clang-format on
}
// NOLINTEND(readability-identifier-naming)
