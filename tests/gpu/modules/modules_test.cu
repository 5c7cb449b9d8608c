#include <dlfcn.h>
#include <doctest/doctest.h>

#include <memory>

#include "part.hpp"

const char* get_no_gpu_reason();

namespace {

// Constructed before some of the program's modules are registered.
const auto recorder =
    get_no_gpu_reason() == nullptr ? std::make_unique<gridlog::recorder>() : nullptr;

__global__ void log_from_main_unit() {
  log_name("main");
#ifdef __CUDACC_RDC__
  log_in_other_unit();
#else
  GRIDLOG_PRINTF("called ");
#endif
}

}  // namespace

TEST_CASE("translation units, shared libraries and plug-ins share one log") {
  for (int iteration = 0; iteration < 2; ++iteration) {
    run_linked_library();
    launch(log_from_main_unit, 1, 1);
    void* const plugin = dlopen(PLUGIN_PATH, RTLD_NOW | RTLD_LOCAL);
    REQUIRE(plugin != nullptr);
    reinterpret_cast<decltype(&run_plugin)>(dlsym(plugin, "run_plugin"))();
    wait_for_kernels();
    dlclose(plugin);
    run_other_unit();
    CHECK(recorder->drain().text() == "linked_library main called plugin other_unit ");
  }
}
