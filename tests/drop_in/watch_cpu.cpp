// Starts the automatic session and the watchdog for CPU kernels, as the drop-in does at the first
// GPU launch.
#include "session/process.hpp"
#include "session/watchdog.hpp"

void start_watchdog() {
  auto& process_state = gridlog::detail::process::get_instance();
  const std::scoped_lock lock(process_state.get_mutex());
  process_state.start_automatic_session();
  gridlog::detail::watch_session(process_state.get_active_session());
}
