// Where the text of one dump goes in Python.
#pragma once

#include "native.hpp"

namespace gridlog::python {

class output {
 public:
  // `target` is a text stream, or with `by_line`, takes a level, a file, a line and its text.
  output(nb::object target, bool by_line) : target_(std::move(target)), by_line_(by_line) {}

  // Calls `use` with a sink. Call it without the GIL.
  template <class Use>
  void call_with_sink(Use use) {
    if (by_line_) return use([&](const text_line& line) { write_line(line); });
    use([&](std::string_view chunk) { write_chunk(chunk, false); });
    if (!partial_character_.empty()) write_chunk({}, true);
  }

 private:
  void write_line(const text_line& line) const;
  void write_chunk(std::string_view chunk, bool is_last);

  nb::object target_;
  bool by_line_;
  std::string partial_character_;
};

}  // namespace gridlog::python
