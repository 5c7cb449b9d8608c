// Registers this translation unit's ring view with the library while the unit is loaded.
#pragma once

#include <gridlog/detail/cuda_entry.hpp>
#include <gridlog/device/writer/cuda_hardware.cuh>

namespace gridlog::detail {
namespace {

struct module_registration {
  static module_location locate() {
    module_location location;
    const bool had_error = cudaPeekAtLastError() != cudaSuccess;
    const cudaError_t status = cudaGetSymbolAddress(&location.ring, gridlog_ring);
    if (status != cudaSuccess) {
      location.error = cudaGetErrorName(status);
      location.has_no_kernel_image =
          status == cudaErrorNoKernelImageForDevice || status == cudaErrorUnsupportedPtxVersion;
      if (!had_error) cudaGetLastError();  // hide gridlog's error from the program
    }
    return location;
  }

  module_registration() noexcept {
    gridlog_needs_the_link_flags_of_its_cmake_target_or_pkg_config_module();
    add_module(locate);
  }
  ~module_registration() { remove_module(locate); }
};

const module_registration this_module;

}  // namespace
}  // namespace gridlog::detail
