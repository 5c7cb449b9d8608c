#pragma once

#include <cuda_runtime_api.h>
#include <doctest/doctest.h>

// Resolves `name` at run time. A test that linked the driver library would fail to load, instead of
// being skipped, on a machine without a driver.
template <class Function>
Function* get_driver_function(const char* name, unsigned version = 3020) {
  void* address = nullptr;
  REQUIRE(cudaGetDriverEntryPointByVersion(name, &address, version, cudaEnableDefault) ==
          cudaSuccess);
  REQUIRE(address != nullptr);
  return reinterpret_cast<Function*>(address);
}
