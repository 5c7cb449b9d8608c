#include "base/logger.hpp"

#include <spdlog/details/null_mutex.h>
#include <spdlog/logger.h>
#include <spdlog/sinks/base_sink.h>

#include <utility>

#include "base/diagnostic_buffer.hpp"

namespace gridlog::detail {
namespace {

thread_local std::string* redirected_text = nullptr;

// Has no mutex, because a forked child could inherit it locked.
class message_sink final : public spdlog::sinks::base_sink<spdlog::details::null_mutex> {
  void sink_it_(const spdlog::details::log_msg& message) override {
    const std::string line = format_text(
        "gridlog: {}: {}\n", spdlog::level::to_string_view(message.level), message.payload);
    if (redirected_text != nullptr) {
      *redirected_text += line;
    } else {
      std::fwrite(line.data(), 1, line.size(), stderr);
      flush_();
    }
  }
  void flush_() override { std::fflush(stderr); }
};

}  // namespace

void log_message(level severity, std::string_view message) {
  // Not in spdlog's registry, and never destroyed, because exit handlers log too.
  static auto* const logger = new spdlog::logger("gridlog", std::make_shared<message_sink>());
  static_assert(std::to_underlying(level::error) == spdlog::level::err);
  logger->log(static_cast<spdlog::level::level_enum>(severity),
              spdlog::string_view_t(message.data(), message.size()));
}

diagnostic_buffer::diagnostic_buffer(std::string& text)
    : previous_text_(std::exchange(redirected_text, &text)) {}
diagnostic_buffer::~diagnostic_buffer() { redirected_text = previous_text_; }

}  // namespace gridlog::detail
