// Forwards text to an application's own log: `recorder.dump(gridlog::to_spdlog(logger))`.
// It uses the application's spdlog, regardless of the version that the library was built with.
#pragma once

#include <spdlog/logger.h>

#include <gridlog/sink.hpp>
#include <mutex>
#include <set>
#include <string>

namespace gridlog {

// Does not own `logger`. Each line becomes one message, with the level, file and line of its call.
class to_spdlog {
 public:
  explicit to_spdlog(spdlog::logger& logger) : logger_(&logger) {}

  void operator()(const text_line& line) {
    const auto level = static_cast<spdlog::level::level_enum>(line.level);
    static_assert(static_cast<int>(gridlog::level::error) == spdlog::level::err);
    if (file_ != line.file) file_ = intern_file_name(line.file);
    logger_->log({file_.data(), static_cast<int>(line.line), ""}, level,
                 spdlog::string_view_t(line.text.data(), line.text.size()));
  }

 private:
  // An asynchronous logger or a backtrace reads the file name after the call, so it is never freed.
  static std::string_view intern_file_name(std::string_view file) {
    static std::mutex mutex;
    static auto* const names = new std::set<std::string>;
    const std::scoped_lock lock(mutex);
    return *names->emplace(file).first;
  }

  spdlog::logger* logger_;
  std::string_view file_ = "";  // NOLINT(readability-redundant-string-init): not null
};

}  // namespace gridlog
