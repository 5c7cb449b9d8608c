// Releases and acquires the GIL. Before 3.14, Python ends a daemon thread that acquires it during
// finalization by unwinding its stack, which nanobind's guards would turn into an abort.
#pragma once

#include <cxxabi.h>
#include <nanobind/nanobind.h>
#include <unistd.h>

#include <string>

#include "base/diagnostic_buffer.hpp"

namespace gridlog::python {

template <class Task>
void run_or_block_forever(Task task) {
  try {
    task();
  } catch (const abi::__forced_unwind&) {
    for (;;) pause();
  }
}

template <class Task>
void run_with_gil(Task task) {
  PyGILState_STATE before{};
  run_or_block_forever([&] { before = PyGILState_Ensure(); });
  try {
    run_or_block_forever(task);
  } catch (...) {
    PyGILState_Release(before);
    throw;
  }
  PyGILState_Release(before);
}

// Sends the library's messages from this thread to sys.stderr, where a notebook shows it.
class forwarded_messages {
 public:
  ~forwarded_messages() {
    if (!text_.empty()) run_or_block_forever([&] { PySys_FormatStderr("%s", text_.c_str()); });
  }

 private:
  std::string text_;
  detail::diagnostic_buffer buffer_{text_};
};

// For any call that may acquire a lock of the library's, since its holder may be waiting for the
// GIL.
class gil_released {
 public:
  ~gil_released() {
    run_or_block_forever([&] { PyEval_RestoreThread(thread_); });
  }

 private:
  forwarded_messages messages_;
  PyThreadState* thread_ = PyEval_SaveThread();
};

using without_gil = nanobind::call_guard<gil_released>;

}  // namespace gridlog::python
