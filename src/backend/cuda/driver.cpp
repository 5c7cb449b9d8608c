#include "backend/cuda/driver.hpp"

#include <dlfcn.h>

#include <gridlog/error.hpp>

#include "base/formatting.hpp"

namespace gridlog::detail {
namespace {

std::string format_cuda_status(const driver_api& api, CUresult status) {
  const char* name = nullptr;
  const char* description = nullptr;
  api.cuGetErrorName(status, &name);
  api.cuGetErrorString(status, &description);
  if (name == nullptr || description == nullptr)
    return format_text("error {}", static_cast<int>(status));
  return format_text("{} ({})", name, description);
}

void* find_symbol(void* library, const char* name) {
  void* const symbol = dlsym(library, name);
  if (symbol == nullptr)
    throw cuda_error(
        format_text("the CUDA driver is too old: it does not export {}; upgrade the driver", name));
  return symbol;
}

driver_api load_driver() {
  void* const library = dlopen("libcuda.so.1", RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr) throw cuda_error(format_text("no CUDA driver was found: {}", dlerror()));
  driver_api api{};
// cuda.h maps some functions to versioned names, so `name` is expanded before it is stringized.
#define GRIDLOG_QUOTE(name) #name
#define GRIDLOG_LOAD(name) \
  api.name = reinterpret_cast<decltype(api.name)>(find_symbol(library, GRIDLOG_QUOTE(name)));
  GRIDLOG_DRIVER_FUNCTIONS(GRIDLOG_LOAD)
  const CUresult status = api.cuInit(0);
  if (status != CUDA_SUCCESS) {
    throw cuda_error("cannot start CUDA with cuInit: " + format_cuda_status(api, status));
  }
  return api;
}

}  // namespace

const driver_api& get_driver() {
  static const driver_api api = load_driver();
  return api;
}

bool has_driver() noexcept {
  try {
    get_driver();
    return true;
  } catch (const cuda_error&) {
    return false;
  }
}

std::string format_cuda_status(CUresult status) { return format_cuda_status(get_driver(), status); }

void check_status(CUresult status, std::string_view action) {
  if (status != CUDA_SUCCESS)
    throw cuda_error(format_text("{}: {}", action, format_cuda_status(status)));
}

}  // namespace gridlog::detail
