#include "base/thread_pool.hpp"

#include <doctest/doctest.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <cfenv>
#include <csignal>
#include <filesystem>
#include <stdexcept>
#include <vector>

#include "base/wait_until.hpp"

namespace {

using namespace gridlog::detail;

// Each task waits for all the others, so it returns true only if they run on separate threads.
bool run_concurrently(std::size_t thread_count, const std::function<void()>& task = [] {}) {
  std::atomic<std::size_t> started_count = 0;
  std::atomic<bool> is_concurrent = true;
  parallel_for(thread_count, thread_count, [&](std::size_t /*index*/) {
    ++started_count;
    task();
    const auto have_all_started = [&] { return started_count == thread_count; };
    if (!wait_until(have_all_started, std::chrono::seconds(30))) is_concurrent = false;
  });
  return is_concurrent;
}

}  // namespace

TEST_CASE("nested parallel loops call each index once") {
  std::vector<std::atomic<int>> call_counts(40 * 50);
  parallel_for(40, 4, [&](std::size_t outer) {
    parallel_for(50, 3, [&](std::size_t inner) { ++call_counts[outer * 50 + inner]; });
  });
  CHECK(std::ranges::all_of(call_counts, [](const auto& count) { return count == 1; }));
}

TEST_CASE("a parallel loop rethrows a task's exception") {
  const auto throw_at_seven = [](std::size_t index) {
    if (index == 7) throw std::runtime_error("index 7");
  };
  CHECK_THROWS_WITH(parallel_for(100, 4, throw_at_seven), "index 7");
}

TEST_CASE("workers block signals, and the caller does not") {
  std::atomic<int> blocking_count = 0;
  CHECK(run_concurrently(5, [&] {
    sigset_t mask;
    pthread_sigmask(SIG_BLOCK, nullptr, &mask);
    blocking_count += sigismember(&mask, SIGTERM);
  }));
  CHECK(blocking_count == 4);
}

TEST_CASE("workers use the caller's rounding mode") {
  REQUIRE(run_concurrently(4));
  std::atomic<int> upward_count = 0;
  std::fesetround(FE_UPWARD);
  CHECK(run_concurrently(4, [&] { upward_count += std::fegetround() == FE_UPWARD ? 1 : 0; }));
  std::fesetround(FE_TONEAREST);
  CHECK(upward_count == 4);
}

TEST_CASE("idle workers exit") {
  std::atomic<pid_t> worker_id = 0;
  REQUIRE(run_concurrently(2, [&] {
    const auto thread_id = static_cast<pid_t>(syscall(SYS_gettid));
    if (thread_id != getpid()) worker_id = thread_id;
  }));
  const std::string path = "/proc/self/task/" + std::to_string(worker_id);
  REQUIRE(std::filesystem::exists(path));
  CHECK(wait_until([&] { return !std::filesystem::exists(path); }, std::chrono::seconds(60),
                   {std::chrono::milliseconds(50)}));
}

// ThreadSanitizer does not support new threads after a multi-threaded fork.
TEST_CASE("a forked child starts workers of its own" * doctest::skip(SANITIZED)) {
  REQUIRE(run_concurrently(3));
  const pid_t child = fork();
  if (child == 0) _exit(run_concurrently(3) ? 0 : 1);
  int status = -1;
  waitpid(child, &status, 0);
  CHECK(status == 0);
}
