#pragma once

#include "session/session.hpp"

namespace gridlog::detail {

// Call every `preview_interval`. Logs to stderr the newest of the records that have been pending
// behind a launch for several intervals. The records stay in the log.
void preview_pending_records(session& active_session);

// Intervals are counted instead of elapsed time, to exclude time spent stopped in a debugger.
inline constexpr std::chrono::milliseconds preview_interval{500};

}  // namespace gridlog::detail
