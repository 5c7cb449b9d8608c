#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <ext/stdio_sync_filebuf.h>
#include <gridlog/error.hpp>
#include <gridlog/sink.hpp>
#include <ostream>
#include <system_error>

namespace gridlog {
namespace {

// Throws `output_error` if `operation` returns false. A stream can fail without setting errno.
template <class Operation>
void run_checked_io(Operation operation) {
  errno = 0;
  if (operation()) return;
  throw output_error("cannot write the text: " +
                     (errno != 0 ? std::generic_category().message(errno) : "the stream failed"));
}

}  // namespace

sink::sink(std::FILE* file) : target_(file), file_(file) {
  if (file == nullptr) throw output_error("cannot write the text: the FILE* is null");
  write_ = [](void* target, std::string_view text) {
    run_checked_io([&] {
      return std::fwrite(text.data(), 1, text.size(), static_cast<std::FILE*>(target)) ==
             text.size();
    });
  };
  flush_ = [](void* target) {
    run_checked_io([&] { return std::fflush(static_cast<std::FILE*>(target)) == 0; });
  };
}

sink::sink(std::ostream& stream) : target_(&stream) {
  if (auto* const stdio_buffer =
          dynamic_cast<__gnu_cxx::stdio_sync_filebuf<char>*>(stream.rdbuf())) {
    file_ = stdio_buffer->file();
  }
  write_ = [](void* target, std::string_view text) {
    const auto size = static_cast<std::streamsize>(text.size());
    run_checked_io(
        [&] { return !static_cast<std::ostream*>(target)->write(text.data(), size).fail(); });
  };
  flush_ = [](void* target) {
    run_checked_io([&] { return !static_cast<std::ostream*>(target)->flush().fail(); });
  };
}

bool sink::supports_color() const {
  const auto get_variable = [](const char* name) {
    const char* const text = std::getenv(name);
    return std::string_view(text == nullptr ? "" : text);
  };
  return file_ != nullptr && get_variable("NO_COLOR").empty() && get_variable("TERM") != "dumb" &&
         isatty(fileno(file_)) != 0;
}

}  // namespace gridlog
