// Code that a program compiles and loads itself.
#include <cuda.h>
#include <doctest/doctest.h>

#include <gridlog/error.hpp>
#include <gridlog/recorder.hpp>

#include "support/driver_call.hpp"
#include "support/nvrtc.hpp"

#define DRIVER(name) get_driver_function<decltype(name)>(#name, 12000)

namespace {

constexpr const char* kernel_source = R"(#include <gridlog/gridlog.cuh>
  extern "C" __global__ void log_thread() { GRIDLOG_PRINTF("%d ", threadIdx.x); })";

void launch_function(CUfunction kernel, unsigned thread_count) {
  REQUIRE(DRIVER(cuLaunchKernel)(kernel, 1, 1, 1, thread_count, 1, 1, 0, nullptr, nullptr,
                                 nullptr) == 0);
}

struct context_fixture {
  context_fixture() {
    CUcontext context = nullptr;
    REQUIRE(DRIVER(cuDevicePrimaryCtxRetain)(&context, 0) == CUDA_SUCCESS);
    DRIVER(cuCtxSetCurrent)(context);
  }
};

}  // namespace

TEST_CASE_FIXTURE(context_fixture,
                  "an attached module and library log to the current recorder and to later ones") {
  const std::string ptx = compile_with_nvrtc(kernel_source);
  CUmodule module = nullptr;
  CUlibrary library = nullptr;
  CUmodule library_module = nullptr;
  CUfunction kernels[2] = {};
  DRIVER(cuModuleLoadData)(&module, ptx.c_str());
  DRIVER(cuLibraryLoadData)(&library, ptx.c_str(), nullptr, nullptr, 0, nullptr, nullptr, 0);
  for (const bool is_first : {true, false}) {
    gridlog::recorder recorder;
    if (is_first) {
      recorder.attach(module);
      recorder.attach(library);
      DRIVER(cuLibraryGetModule)(&library_module, library);
      DRIVER(cuModuleGetFunction)(&kernels[0], module, "log_thread");
      DRIVER(cuModuleGetFunction)(&kernels[1], library_module, "log_thread");
    }
    launch_function(kernels[0], 2);
    launch_function(kernels[1], 3);
    CHECK(recorder.drain().text() == "0 1 0 1 2 ");
  }
}

TEST_CASE_FIXTURE(context_fixture,
                  "attach throws for a module without the header, or without a current context") {
  CUmodule module = nullptr;
  DRIVER(cuModuleLoadData)(&module, compile_with_nvrtc("__global__ void plain() {}").c_str());
  gridlog::recorder recorder;
  CHECK_THROWS_WITH_AS(recorder.attach(module), doctest::Contains("include <gridlog/gridlog.cuh>"),
                       gridlog::error);
  DRIVER(cuCtxSetCurrent)(nullptr);
  CHECK_THROWS_WITH_AS(recorder.attach(module), doctest::Contains("context current"),
                       gridlog::cuda_error);
}
