#include "output.hpp"

namespace gridlog::python {

void output::write_line(const text_line& line) const {
  run_with_gil([&] {
    target_(detail::get_level_name(line.level), decode_text(line.file), line.line,
            decode_text(line.text));
  });
}

void output::write_chunk(std::string_view chunk, bool is_last) {
  if (!partial_character_.empty()) chunk = partial_character_ += chunk;
  run_with_gil([&] {
    check_signals();
    auto consumed_bytes = static_cast<Py_ssize_t>(chunk.size());
    const nb::str text = decode_text(chunk, is_last ? nullptr : &consumed_bytes);
    partial_character_ = std::string(chunk.substr(static_cast<std::size_t>(consumed_bytes)));
    target_.attr("write")(text);
    target_.attr("flush")();  // a failure must come while the library can still keep the records
  });
}

}  // namespace gridlog::python
