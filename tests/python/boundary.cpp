// Passes exceptions and streams between a program's own C++ runtime and the library's.
#include <fstream>
#include <gridlog/compare.hpp>
#include <gridlog/cpu.hpp>
#include <gridlog/error.hpp>
#include <iostream>
#include <sstream>

namespace {

__global__ void print_index() { GRIDLOG_PRINTF("%d ", threadIdx.x - 1); }

struct callback_error {
  int code;
};

template <class Exception, class Action>
void print_exception(const char* label, Action action) {
  try {
    action();
  } catch (const Exception& exception) {
    std::cout << label << ": " << std::string(exception.what()).substr(0, 11) << '\n';
  }
}

}  // namespace

int main() {
  print_exception<gridlog::file_error>("file_error", [] { (void)gridlog::load("absent.glog"); });
  gridlog::options invalid_options;
  invalid_options.filter = "blok";
  print_exception<std::runtime_error>("runtime_error",
                                      [&] { gridlog::recorder unused(invalid_options); });

  gridlog::recorder recorder;
  gridlog::cpu::launch(print_index, 1, 2);
  try {
    recorder.dump([](std::string_view /*text*/) { throw callback_error{7}; });
  } catch (const callback_error& error) {
    std::cout << "callback_error: " << error.code << '\n';
  }
  std::ofstream full_stream("/dev/full");
  print_exception<gridlog::output_error>("output_error", [&] { recorder.dump(full_stream); });
  std::ofstream throwing_stream("/dev/full");
  throwing_stream.exceptions(std::ios::badbit);
  print_exception<std::ios::failure>("ios::failure", [&] { recorder.dump(throwing_stream); });

  const gridlog::capture log = recorder.drain();
  std::ostringstream text;
  log.write(text);
  std::cout << "ostringstream: " << text.str() << 1.5 << "\ncout: ";
  log.write(std::cout);
  std::cout << "\nstring: " << gridlog::compare(log, log).text;
  std::cout << "uncaught_exceptions: " << std::uncaught_exceptions() << '\n';
}
