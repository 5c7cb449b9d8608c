// A watchdog thread that previews pending records during a hang, and flushes the log on a fatal
// signal.
#pragma once

#include "session/session.hpp"

namespace gridlog::detail {

// The first call starts the thread and installs a SIGABRT handler. It installs SIGINT and SIGTERM
// handlers only where the disposition is SIG_DFL.
void watch_session(const std::shared_ptr<session>& active_session);

}  // namespace gridlog::detail
