#pragma once

#include <condition_variable>
#include <thread>

namespace gridlog::detail {

// Shows the progress of long work on stderr: on one updated line on a terminal, and otherwise in a
// line every 10 s.
class progress_display {
 public:
  // Shows nothing on a terminal if `writes_stdout` and that output may appear there too.
  explicit progress_display(bool writes_stdout);

 private:
  std::jthread thread_;
};

}  // namespace gridlog::detail
