#pragma once

#include <gridlog/detail/export.hpp>
#include <string>

namespace gridlog::detail {

// During its lifetime, this thread's diagnostics are appended to `text` instead of written to
// stderr. A language binding can then forward them while it holds no gridlog lock.
class GRIDLOG_API diagnostic_buffer {
 public:
  explicit diagnostic_buffer(std::string& text);
  ~diagnostic_buffer();
  diagnostic_buffer(const diagnostic_buffer&) = delete;
  diagnostic_buffer& operator=(const diagnostic_buffer&) = delete;

 private:
  std::string* previous_text_;
};

}  // namespace gridlog::detail
