// The drop-in's host side against the fake driver, so that it is tested without a GPU, and with
// two.
#include <doctest/doctest.h>

#include <gridlog/device/writer/runtime_format_call.hpp>
#include <thread>

#include "driver/fake_module.hpp"
#include "support/stdout_capture.hpp"

namespace {

using namespace gridlog::detail;

char streams[2];

struct drop_in_fixture : loaded_module {
  drop_in_fixture() { enable_drop_in(); }
};

// Returns the launch's grid id. The test logs its records later.
u64 submit(int device, void* stream) {
  fake_driver::select_device(device);
  before_launch([] {});
  pending_launch* const pending = begin_launch(stream);
  const u64 id = fake_driver::allocate_grid_id();
  end_launch(pending, 0);
  return id;
}

void log_from(u64 launch, const char* text) {
  fake_hardware::grid_id = launch;
  write_printf<fake_hardware>(text);
}

std::string synchronize_and_read_stdout(void* stream) {
  return capture_stdout([&] { end_wait(begin_stream_wait(stream, true, [] {}), 0); });
}

}  // namespace

TEST_CASE_FIXTURE(drop_in_fixture,
                  "a synchronization prints complete launches, despite gaps in the grid ids") {
  submit(0, &streams[0]);
  for (int unseen = 0; unseen < 5; ++unseen) fake_driver::allocate_grid_id();
  const u64 first = submit(0, &streams[0]);
  const u64 second = submit(0, &streams[1]);
  const u64 third = submit(0, &streams[0]);
  log_from(third, "3 ");
  log_from(second, "2a ");
  log_from(first, "1 ");
  CHECK(synchronize_and_read_stdout(&streams[0]) == "1 ");
  log_from(second, "2b ");
  CHECK(synchronize_and_read_stdout(&streams[0]) == "");
  CHECK(synchronize_and_read_stdout(&streams[1]) == "2a 2b 3 ");
}

TEST_CASE_FIXTURE(drop_in_fixture, "a launch on one device delays no text of another") {
  log_from(submit(0, nullptr), "zero ");
  log_from(submit(1, nullptr), "one ");
  CHECK(synchronize_and_read_stdout(nullptr) == "one ");
  fake_driver::select_device(0);
  CHECK(synchronize_and_read_stdout(nullptr) == "zero ");
}

TEST_CASE_FIXTURE(drop_in_fixture, "an event does not cover a launch that races its recording") {
  char event = 0;
  log_from(submit(0, &streams[0]), "before ");
  pending_work* const recording = begin_work(&streams[0], nullptr, true, [] {});
  log_from(submit(0, &streams[0]), "racing ");
  end_work(recording, &event, 0);
  CHECK(capture_stdout([&] { end_wait(begin_event_wait(&event, true), 0); }) == "before ");
  CHECK(synchronize_and_read_stdout(&streams[0]) == "racing ");
}

TEST_CASE_FIXTURE(drop_in_fixture,
                  "a thread may wait while it has stdout locked and another has text") {
  log_from(submit(0, &streams[0]), "text ");
  pending_wait* const other_wait = begin_stream_wait(&streams[0], true, [] {});
  CHECK(capture_stdout([&] {
          flockfile(stdout);
          std::thread other([&] { end_wait(other_wait, 0); });
          usleep(100'000);
          end_wait(begin_stream_wait(&streams[0], true, [] {}), 0);
          std::printf("host");
          funlockfile(stdout);
          other.join();
        }) == "text host");
}
