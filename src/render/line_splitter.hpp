// Splits the text of records into lines for a sink.
#pragma once

#include <gridlog/sink.hpp>

#include "record/call_site_info.hpp"

namespace gridlog::detail {

class line_splitter {
 public:
  // `out` and every call site must outlive the splitter.
  explicit line_splitter(const sink& out) : out_(&out) {}

  // A typed record is one line, even if its strings contain newlines.
  void add_record(std::string_view record, const call_site_info& source);

  // Writes any buffered text that has no terminating newline.
  void flush();

 private:
  void write_line(std::string_view line) const;

  const sink* out_;
  gridlog::site site_;
  std::string open_line_;
};

}  // namespace gridlog::detail
