// Every file with a kernel includes this, so it omits the standard headers that are slow to
// compile. Include <string> to call `text()`, and <gridlog/error.hpp> to catch gridlog's exception
// types.
#pragma once

#include <gridlog/capture.hpp>
#include <gridlog/options.hpp>

// NOLINTBEGIN(readability-identifier-naming): the pointees of cudaStream_t, CUmodule and CUlibrary
struct CUstream_st;
struct CUmod_st;
struct CUlib_st;
// NOLINTEND(readability-identifier-naming)

namespace gridlog {

namespace detail {
class recorder_impl;
}

// Collects the records of kernels on every device during its lifetime. A process has at most one.
// Its member functions are thread-safe. A moved-from recorder throws `error`.
class GRIDLOG_API recorder {
 public:
  // Initializes CUDA on the current device if the program has CUDA code that includes gridlog.
  // Throws `option_error`, `cuda_error`, or `error` if another recorder exists.
  explicit recorder(const options& settings = {});
  recorder(recorder&& other) noexcept;
  recorder& operator=(recorder&& other) noexcept;

  // Blocks like `dump`, and prints the pending records to stdout.
  ~recorder();

  // Synchronizes every device, then writes the text. A CUDA error does not throw: it is set in the
  // report, and printed to stderr after the text. If `out` throws, the records remain pending.
  report dump(sink out = stdout);

  // Blocks like `dump`, and returns the records instead of writing them.
  [[nodiscard]] capture drain();

  // Copies the records collected so far. It makes no CUDA call, so it works while a kernel hangs.
  [[nodiscard]] capture snapshot();

  // Returns true if a GRIDLOG_CHECK or GRIDLOG_ASSERT has failed since this recorder was
  // constructed. It makes no CUDA call and waits for no kernel.
  [[nodiscard]] bool check_failed() const;

  // Collects from code that the program loaded itself, such as NVRTC output, in the current
  // context. The code stays attached for later recorders, until it is unloaded. Throws
  // `cuda_error`, or `error` if the code was compiled without gridlog's header.
  void attach(CUmod_st* module);
  void attach(CUlib_st* library);

  // Enqueues a mark in `stream` of the current device, or captures one into a graph. Call it before
  // each graph launch that gridlog cannot intercept. `label` is printed at that position, as a
  // line. Throws `cuda_error`, or `error` if `label` exceeds 255 bytes.
  void mark(CUstream_st* stream, std::string_view label = {});

 private:
  [[nodiscard]] detail::recorder_impl& get_impl() const;

  detail::recorder_impl* impl_;  // owned; <memory> would slow every kernel's compilation
};

}  // namespace gridlog
