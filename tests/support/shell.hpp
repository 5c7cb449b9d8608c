#pragma once

#include <sys/wait.h>
#include <unistd.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <string>

struct shell_result {
  int status;
  std::string out;
  std::string err;

  [[nodiscard]] bool stderr_contains(const std::string& fragment) const {
    return err.find(fragment) != std::string::npos;
  }
};

inline std::string read_file(const std::filesystem::path& path) {
  std::ostringstream text;
  text << std::ifstream(path, std::ios::binary).rdbuf();
  return text.str();
}

inline std::string quote_path(const char* path) { return std::string("'") + path + "'"; }

inline shell_result run_shell(const std::string& command) {
  const std::string stem = "shell-" + std::to_string(getpid());
  const int status =
      std::system(("(" + command + ") >" + stem + ".out 2>" + stem + ".err").c_str());
  shell_result result{WEXITSTATUS(status), read_file(stem + ".out"), read_file(stem + ".err")};
  std::filesystem::remove(stem + ".out");
  std::filesystem::remove(stem + ".err");
  return result;
}
