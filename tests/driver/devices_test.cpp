// The library's CUDA backend against the fake driver: several devices, and failed pinning.
#include <doctest/doctest.h>

#include <gridlog/error.hpp>

#include "driver/fake_module.hpp"

namespace {

using namespace gridlog::detail;

// A site's flag is per device too, so each device gets a site of its own.
template <int Device>
void launch_on() {
  fake_driver::select_device(Device);
  before_launch([] {});
  const auto call = GRIDLOG_DETAIL_CALL("%d ", );
  write_call<fake_hardware, call_site<decltype(call), int>>(index_sequence<0>{}, Device);
}

}  // namespace

TEST_CASE_FIXTURE(loaded_module,
                  "devices attach at their first launch, and print in device order") {
  for (const auto placement : {gridlog::ring_placement::host, gridlog::ring_placement::device}) {
    gridlog::recorder recorder({.placement = placement});
    launch_on<1>();
    launch_on<0>();
    launch_on<1>();
    const gridlog::capture log = recorder.drain();
    CHECK(log.text() == "0 1 1 ");
    for (const gridlog::record logged : log) CHECK(logged.device() == logged[0].as_int());
    CHECK(fake_driver::get_current_device() == 1);
  }
}

TEST_CASE_FIXTURE(loaded_module, "failed pinning is an error, and a later recorder can start") {
  launch_on<0>();
  fake_driver::set_pinning_failure(true);
  CHECK_THROWS_WITH_AS(gridlog::recorder{},
                       "cannot pin 34078736 bytes with cuMemHostRegister: "
                       "CUDA_ERROR_OUT_OF_MEMORY (out of memory)",
                       gridlog::cuda_error);
  fake_driver::set_pinning_failure(false);
  gridlog::recorder recorder;
  launch_on<0>();
  CHECK(recorder.drain().text() == "0 ");
}

TEST_CASE_FIXTURE(loaded_module,
                  "a device that fails to attach shows in the report, and is retried") {
  gridlog::recorder recorder;
  fake_driver::set_pinning_failure(true);
  launch_on<2>();
  fake_driver::set_pinning_failure(false);
  CHECK(recorder.drain().report().at_least);
  launch_on<2>();
  const gridlog::capture log = recorder.drain();
  CHECK(log.text() == "2 ");
  CHECK(log.report().ok());
}

TEST_CASE("an attached module follows each recorder, until its memory is reused") {
  ring_view& view = fake_hardware::views[0] = {};
  fake_driver::select_device(0);
  gridlog::recorder().attach(reinterpret_cast<CUmod_st*>(&view));
  CHECK(view.generation == 0);
  {
    gridlog::recorder later;
    launch_on<0>();
    CHECK(later.drain().text() == "0 ");
    view = {.generation = 77};
  }
  CHECK(view.generation == 77);
}
