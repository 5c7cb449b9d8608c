#include "cli/progress.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <utility>

#include "base/logger.hpp"
#include "base/progress_counters.hpp"

namespace gridlog::detail {
namespace {

using namespace std::chrono_literals;

std::string format_progress() {
  return format_text("read {} of {} MiB, ordered {} million records",
                     progress_counters::bytes_read >> 20, progress_counters::bytes_opened >> 20,
                     progress_counters::records_sorted / 1'000'000);
}

// Prints nothing while there is no progress, as when a pager has stopped reading.
void run_display(const std::stop_token& stop, bool is_terminal) {
  std::mutex mutex;
  std::condition_variable_any stop_signal;
  std::unique_lock lock(mutex);
  std::string displayed = format_progress();
  bool is_on_screen = false;
  while (!stop_signal.wait_for(lock, stop, is_terminal ? 1s : 10s,
                               [&] { return stop.stop_requested(); })) {
    if (std::string current = format_progress(); std::exchange(displayed, current) == current)
      continue;
    if (!is_terminal) log_info("{}", displayed);
    // The cursor goes back, so that a warning overwrites the line.
    if (is_terminal) std::fprintf(stderr, "\x1b[Kgridlog: %s\r", displayed.c_str());
    is_on_screen = is_terminal;
  }
  if (is_on_screen) std::fputs("\x1b[K", stderr);
}

}  // namespace

progress_display::progress_display(bool writes_stdout) {
  struct stat output{};
  fstat(STDOUT_FILENO, &output);
  const bool is_terminal = isatty(STDERR_FILENO) != 0;
  // The reader of a pipe may be using the terminal.
  if (writes_stdout && is_terminal && (isatty(STDOUT_FILENO) != 0 || S_ISFIFO(output.st_mode)))
    return;
  thread_ = std::jthread(run_display, is_terminal);
}

}  // namespace gridlog::detail
