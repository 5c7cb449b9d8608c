#include "backend/cuda/launch_ledger.hpp"

#include <doctest/doctest.h>

#include <string>

namespace {

using namespace gridlog::detail;

constexpr stream_identity legacy{1, 0, stream_kind::legacy};
constexpr stream_identity blocking{2, 0, stream_kind::blocking};
constexpr stream_identity one{3, 0, stream_kind::non_blocking};
constexpr stream_identity two{4, 0, stream_kind::non_blocking};
constexpr stream_identity elsewhere{5, 1, stream_kind::blocking};

// A divider is named by the number of launches before it.
struct tracker_fixture {
  launch_ledger::pending_launch begin(const stream_identity& stream) {
    const bool divided = ledger.needs_divider(stream);
    dividers += divided ? 1 : 0;
    const u64 before = launches++;
    return ledger.begin_launch(stream, divided ? std::optional(before) : std::nullopt);
  }
  void launch(std::initializer_list<stream_identity> streams) {
    for (const stream_identity& stream : streams) ledger.end_launch(begin(stream), true);
  }
  void record(const stream_identity& stream) {
    ledger.close_runs(ledger.of_stream(stream, true));
    ledger.record(&event, ledger.of_stream(stream, true));
  }
  std::string due_after(const launch_ledger::frontier& ended) {
    ledger.note_waited(ended);
    const launch_ledger::progress made = ledger.advance(0);
    return made.all ? "all" : made.divider ? std::to_string(*made.divider) : "none";
  }
  std::string sync(const stream_identity& stream) {
    return due_after(ledger.of_stream(stream, false));
  }

  launch_ledger ledger;
  u64 launches = 0;
  int dividers = 0;
  char event = 0;
};

}  // namespace

TEST_CASE_FIXTURE(tracker_fixture,
                  "text is due only up to the first launch that was not waited for") {
  launch({one, one, two, one, two});
  CHECK(sync(two) == "none");
  launch({two});
  CHECK(sync(one) == "5");
  CHECK(due_after(ledger.of_context(0)) == "all");
}

TEST_CASE_FIXTURE(tracker_fixture,
                  "one stream needs no divider, nor does a launch that follows a wait") {
  launch({one, one});
  record(one);
  CHECK(due_after(ledger.of_event(&event)) == "all");
  launch({two, two});
  CHECK(dividers == 0);
}

TEST_CASE_FIXTURE(tracker_fixture,
                  "an event covers what came before it, in any stream that waits for it") {
  launch({one});
  record(one);
  launch({one});
  ledger.follow(two, ledger.of_event(&event));
  CHECK(sync(two) == "1");
  record(one);
  ledger.forget(&event);
  CHECK(due_after(ledger.of_event(&event)) == "none");
}

TEST_CASE_FIXTURE(tracker_fixture,
                  "the legacy stream is tied to the blocking streams of its context") {
  launch({blocking, one, elsewhere});
  CHECK(sync(legacy) == "1");
  CHECK(sync(one) == "all");
  CHECK(!ledger.advance(1).all);

  launch({legacy});
  CHECK(sync(blocking) == "none");
  CHECK(due_after(ledger.of_stream(blocking, true)) == "all");
  launch({legacy, blocking});
  CHECK(sync(blocking) == "all");
}

TEST_CASE_FIXTURE(tracker_fixture, "a wait does not cover a launch that races it") {
  launch({one});
  const auto awaited = ledger.of_stream(one, false);
  ledger.close_runs(awaited);
  const auto racing = begin(one);
  CHECK(due_after(awaited) == "1");
  CHECK(sync(one) == "none");
  ledger.end_launch(racing, true);
  CHECK(sync(one) == "all");
}

TEST_CASE_FIXTURE(tracker_fixture,
                  "an old event says nothing of later launches, though streams come and go") {
  launch({one});
  record(one);
  for (u64 id = 100; id < 200; ++id) {
    launch({{id, 0, stream_kind::blocking}});
    CHECK(due_after(ledger.of_context(0)) == "all");
  }
  launch({one});
  CHECK(due_after(ledger.of_event(&event)) == "none");
}

TEST_CASE_FIXTURE(tracker_fixture,
                  "a launch that is never waited for holds the text past any number of runs") {
  launch({blocking});
  for (std::size_t i = 0; i < 2 * launch_ledger::max_runs; ++i) launch({one, two});
  CHECK(sync(one) == "none");
  CHECK(sync(blocking) != "all");
  CHECK(sync(two) == "all");
}

TEST_CASE_FIXTURE(tracker_fixture, "a failed launch holds nothing back, and follows nothing") {
  ledger.end_launch(begin(one), false);
  launch({two});
  CHECK(sync(two) == "all");
  launch({legacy});
  ledger.end_launch(begin(blocking), false);
  CHECK(sync(blocking) == "none");
}

TEST_CASE_FIXTURE(tracker_fixture,
                  "one wait covers a chain of any length through the legacy stream") {
  for (u64 id = 100; id < 100 + 3 * launch_ledger::max_runs; ++id) {
    launch({{id, 0, stream_kind::blocking}, legacy});
  }
  CHECK(sync(legacy) == "all");
}
