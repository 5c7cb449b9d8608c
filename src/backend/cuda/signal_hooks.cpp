// Linked into each binary with `--wrap`, so that a program never meets gridlog's signal handler,
// and so that the handler returns whenever the program goes back to the default.
#include "session/fatal_signals.hpp"

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming): the linker's names
extern "C" {
int __real_sigaction(int number, const struct sigaction* requested, struct sigaction* replaced);
sighandler_t __real_signal(int number, sighandler_t requested);

int __wrap_sigaction(int number, const struct sigaction* requested, struct sigaction* replaced) {
  const int status = __real_sigaction(number, requested, replaced);
  if (status == 0) gridlog::detail::handle_signal_action_call(number, replaced);
  return status;
}

sighandler_t __wrap_signal(int number, sighandler_t requested) {
  struct sigaction replaced{};
  replaced.sa_handler = __real_signal(number, requested);
  gridlog::detail::handle_signal_action_call(number, &replaced);
  return replaced.sa_handler;
}
}
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)
