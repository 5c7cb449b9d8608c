// Built twice: ENDINGS_PATH names either the CPU or the GPU executable.
#include <doctest/doctest.h>

#include <csignal>
#include <gridlog/capture.hpp>

#include "support/shell.hpp"
#include "support/text.hpp"

namespace {

shell_result run_with_signal(int signal_number, const std::string& mode, int delay_seconds = 2,
                             const std::string& reader = "cat") {
  shell_result result = run_shell(
      format_c_style("ulimit -c 0; { timeout -s KILL 30 %s %d %d %s; echo status $? >&2; } | %s",
                     quote_path(ENDINGS_PATH).c_str(), signal_number, delay_seconds, mode.c_str(),
                     reader.c_str()));
  result.status = std::stoi(result.err.substr(result.err.rfind(' ')));
  return result;
}

const std::string kernel_text = "0 0\n0 1\n1 0\n1 1\n";

}  // namespace

TEST_CASE("a fatal signal prints all collected records, and then takes its default action") {
  for (const int signal_number : {SIGINT, SIGTERM, SIGABRT}) {
    const shell_result result = run_with_signal(signal_number, "default");
    CHECK(result.out == "host\n" + kernel_text);
    CHECK(result.status == 128 + signal_number);
  }
}

TEST_CASE("a hang previews its records on stderr once, and they are still printed to stdout") {
  const shell_result result = run_with_signal(SIGTERM, "default", 8);
  CHECK(result.out == "host\n" + kernel_text);
  const std::string preview_line = "gridlog: info: provisional: 1 1\n";
  CHECK(result.stderr_contains("provisional: 1 0\n" + preview_line));
  CHECK(result.err.find(preview_line) == result.err.rfind(preview_line));
}

TEST_CASE("the program's own signal disposition takes precedence") {
  for (const char* mode : {"own", "own-late"}) {
    const shell_result interrupted = run_with_signal(SIGINT, mode);
#ifdef __SANITIZE_THREAD__
    CHECK(interrupted.out == "own handler\nhost\n");  // its `_exit` flushes stdout
#else
    CHECK(interrupted.out == "own handler\n");
#endif
    CHECK(interrupted.status == 7);
    const shell_result aborted = run_with_signal(SIGABRT, mode);
    CHECK(aborted.out == "host\n" + kernel_text + "own handler\n");
    CHECK(aborted.status == 7);
  }
  CHECK(run_with_signal(SIGINT, "ignored").status == 8);
}

TEST_CASE("a chaining handler sees SIG_DFL as the previous action, and the text is printed") {
  for (const int signal_number : {SIGTERM, SIGABRT}) {
    const shell_result result = run_with_signal(signal_number, "chained");
    CHECK(result.out == "host\n" + kernel_text);
    CHECK(result.status == 128 + signal_number);
  }
}

TEST_CASE("a program that recovers from abort() prints each record once") {
  const shell_result result = run_with_signal(SIGABRT, "survive");
  CHECK(result.out == "host\n0 0\n0 0\n0 1\n");
  CHECK(result.status == 0);
}

TEST_CASE("a locked stdout or a blocked pipe reader does not prevent termination") {
  const shell_result locked = run_with_signal(SIGTERM, "locked");
  CHECK(locked.out == kernel_text);
  CHECK(locked.status == 128 + SIGTERM);
  const shell_result blocked = run_with_signal(SIGTERM, "flood", 2, "{ sleep 9; cat; }");
  CHECK(blocked.out.size() < 100'000);
  CHECK(blocked.status == 128 + SIGTERM);
}

TEST_CASE("after a fatal signal, the capture contains the printed records and is incomplete") {
  const std::string path = "ending-" + std::to_string(getpid()) + ".glog";
  setenv("GRIDLOG_CAPTURE", path.c_str(), 1);
  const shell_result result = run_with_signal(SIGINT, "flood");
  unsetenv("GRIDLOG_CAPTURE");
  const gridlog::capture log = gridlog::load(path);
  std::remove(path.c_str());
  CHECK_FALSE(log.empty());
  CHECK(describe_difference("host\n" + log.text(), result.out) == "");
  CHECK(log.report().incomplete);
}
