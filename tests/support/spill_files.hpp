#pragma once

#include <filesystem>
#include <string>
#include <vector>

// The spill files that this process has open.
inline std::vector<std::filesystem::path> list_spill_files() {
  std::vector<std::filesystem::path> paths;
  for (const auto& entry : std::filesystem::directory_iterator("/proc/self/fd")) {
    const std::string name = std::filesystem::read_symlink(entry).filename();
    if (name.starts_with("gridlog-") && name.ends_with("(deleted)")) paths.push_back(entry);
  }
  return paths;
}
