#pragma once

#include <cstdio>

#include "support/shell.hpp"

// Calls `function` and returns the text that it writes to this process's stdout.
template <class Function>
std::string capture_stdout(Function function) {
  std::FILE* const file = std::tmpfile();
  std::fflush(stdout);
  const int saved_stdout = dup(STDOUT_FILENO);
  if (file == nullptr || saved_stdout < 0) std::abort();
  dup2(fileno(file), STDOUT_FILENO);
  function();
  std::fflush(stdout);
  dup2(saved_stdout, STDOUT_FILENO);
  close(saved_stdout);
  std::string text = read_file("/proc/self/fd/" + std::to_string(fileno(file)));
  std::fclose(file);
  return text;
}
