// `std::print` and `std::println`, which GCC 13's standard library lacks.
#pragma once

#include <cstdio>
#include <format>

// Not inline, so that the standard formatter is compiled once.
void vprint_text(std::FILE* out, std::string_view format, std::format_args arguments);

template <class... Arguments>
void print_text(std::FILE* out, std::format_string<Arguments...> format, Arguments&&... arguments) {
  vprint_text(out, format.get(), std::make_format_args(arguments...));
}

template <class... Arguments>
void print_line(std::FILE* out, std::format_string<Arguments...> format, Arguments&&... arguments) {
  print_text(out, format, std::forward<Arguments>(arguments)...);
  std::fputc('\n', out);
}
