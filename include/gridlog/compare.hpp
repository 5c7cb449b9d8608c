// Finds where two runs differ: `gridlog::compare(gridlog::load("golden.glog"), recorder.drain())`.
#pragma once

#include <gridlog/capture.hpp>
#include <string>

namespace gridlog {

// Two floating-point numbers match if they are within any one of the tolerances, or both are NaN.
struct compare_options {
  double absolute = 0;
  double relative = 0;     // fraction of the larger magnitude
  std::uint64_t ulps = 0;  // only for numbers of the same type

  bool pointers = false;  // compare addresses, which vary between runs

  // If false, even a launch that has keys is aligned by block, thread and sequence.
  bool by_key = true;

  // Names of the two captures in `comparison::text`.
  std::string_view first_name = "the first";
  std::string_view second_name = "the second";
};

struct comparison {
  std::uint64_t compared = 0;   // pairs of records
  std::uint64_t different = 0;  // compared pairs that differ
  std::uint64_t missing = 0;    // records only in the first capture
  std::uint64_t extra = 0;      // records only in the second capture
  bool whole = true;            // neither capture is incomplete, lost records or has a fault
  std::string text;             // as `gridlog diff` prints it

  [[nodiscard]] bool differs() const { return different + missing + extra != 0; }
  [[nodiscard]] bool same() const { return whole && !differs(); }
};

// Throws `option_error` for a tolerance that is negative or NaN.
[[nodiscard]] GRIDLOG_API comparison compare(const capture& first, const capture& second,
                                             const compare_options& options = {});

}  // namespace gridlog
