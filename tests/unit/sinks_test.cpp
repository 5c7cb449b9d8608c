// What depends on the sink: spdlog's loggers, and color on a terminal.
#include <doctest/doctest.h>
#include <fcntl.h>
#include <spdlog/sinks/ostream_sink.h>
#include <unistd.h>

#include <gridlog/cpu.hpp>
#include <gridlog/spdlog.hpp>
#include <sstream>

#include "support/text.hpp"

namespace {

void log_two_levels() {
  GRIDLOG_DEBUG("hidden");
  GRIDLOG_ERROR("{} and {}", "{}", "%v");
}
constexpr int line_of_error = __LINE__ - 2;

void print_long_lines() {
  for (int i = 1; i <= 40'000; ++i) GRIDLOG_PRINTF("%40d%c", i, i % 1000 == 0 ? '\n' : ' ');
}

void log_tile() {
  const float values[] = {1, 9, NAN};
  GRIDLOG_TILE("t", 0, threadIdx.x, values[threadIdx.x]);
}

std::string dump_to_terminal(const char* no_color) {
  setenv("TERM", "xterm", 1);
  setenv("NO_COLOR", no_color, 1);
  const int master_fd = posix_openpt(O_RDWR | O_NOCTTY);
  REQUIRE((master_fd >= 0 && grantpt(master_fd) == 0 && unlockpt(master_fd) == 0));
  const int terminal_fd = open(ptsname(master_fd), O_WRONLY | O_NOCTTY);
  std::FILE* const terminal = terminal_fd < 0 ? nullptr : fdopen(terminal_fd, "w");
  if (terminal == nullptr) throw std::runtime_error("cannot open a terminal");
  gridlog::recorder recorder;
  gridlog::cpu::launch(log_tile, 1, 3);
  recorder.dump(terminal);
  std::string text;
  for (char next = 0; !text.ends_with("sent nan") && read(master_fd, &next, 1) == 1;) text += next;
  std::fclose(terminal);
  close(master_fd);
  return text;
}

}  // namespace

TEST_CASE("a logger gets each line with its level, file and line, and may keep them") {
  std::ostringstream text;
  spdlog::logger logger("app", std::make_shared<spdlog::sinks::ostream_sink_st>(text));
  logger.set_pattern("%l %s:%# %v");
  logger.enable_backtrace(2);
  {
    gridlog::recorder recorder;
    gridlog::cpu::launch(log_two_levels, 1, 1);
    CHECK(recorder.dump(gridlog::to_spdlog(logger)).records == 2);
  }
  CHECK(text.str() ==
        format_c_style("error sinks_test.cpp:%d launch 0 block 0 thread 0: {} and %%v\n",
                       line_of_error));
  logger.dump_backtrace();
  CHECK(text.str().find(format_c_style("debug sinks_test.cpp:%d ", line_of_error - 1)) !=
        std::string::npos);
}

TEST_CASE("a terminal gets a heat map, unless NO_COLOR is set") {
  CHECK(dump_to_terminal("").find("0 |\x1b[30;48;5;111m     1\x1b[0m\x1b[30;48;5;210m     9\x1b[0m"
                                  "\x1b[1;97;45m *NaN*\x1b[0m") != std::string::npos);
  CHECK(dump_to_terminal("1").find("0 |     1     9 *NaN*") != std::string::npos);
}

TEST_CASE("lines stay intact when their records are formatted on different threads") {
  gridlog::recorder recorder({.host_threads = 4});
  gridlog::cpu::launch(print_long_lines, 1, 1);
  const gridlog::capture log = recorder.drain();
  std::string joined;
  std::size_t line_count = 0;
  log.write([&](const gridlog::text_line& line) {
    (joined += line.text) += '\n';
    ++line_count;
  });
  CHECK(line_count == 40);
  CHECK(describe_difference(joined, log.text()) == "");
}
