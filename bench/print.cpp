#include "print.hpp"

void vprint_text(std::FILE* out, std::string_view format, std::format_args arguments) {
  std::fputs(std::vformat(format, arguments).c_str(), out);
}
