#pragma once

#include <gridlog/detail/export.hpp>
#include <stdexcept>

namespace gridlog {

// The base class of all gridlog exceptions. Thrown directly for a misuse of the API.
struct GRIDLOG_API error : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// An invalid field of `options`, or an invalid GRIDLOG_* variable.
struct GRIDLOG_API option_error : error {
  using error::error;
};

// CUDA initialization or ring allocation failed. The message has the call and the CUDA error.
struct GRIDLOG_API cuda_error : error {
  using error::error;
};

// An operation on a capture file or spill file failed. The message has the file and the cause.
struct GRIDLOG_API file_error : error {
  using error::error;
};

// Writing the formatted output failed.
struct GRIDLOG_API output_error : error {
  using error::error;
};

}  // namespace gridlog
