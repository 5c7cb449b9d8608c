#include "render/line_splitter.hpp"

namespace gridlog::detail {

void line_splitter::add_record(std::string_view record, const call_site_info& source) {
  if (is_typed(source.kind)) flush();
  site_ = source.view;
  if (is_typed(source.kind) && source.kind != site_kind::tile)
    return write_line(strip_newline(record));
  for (std::size_t end; (end = record.find('\n')) != std::string_view::npos;) {
    const std::string_view rest_of_line = record.substr(0, end);
    write_line(open_line_.empty() ? rest_of_line : std::string_view(open_line_ += rest_of_line));
    open_line_.clear();
    record.remove_prefix(end + 1);
  }
  if (!record.empty()) open_line_ += record;
}

void line_splitter::flush() {
  if (!open_line_.empty()) write_line(open_line_);
  open_line_.clear();
}

void line_splitter::write_line(std::string_view line) const {
  out_->write(text_line{site_.level, site_.file, site_.line, line});
}

}  // namespace gridlog::detail
