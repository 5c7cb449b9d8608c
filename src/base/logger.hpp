// gridlog's diagnostics, on stderr. An application's spdlog levels and sinks do not affect them.
#pragma once

#include <gridlog/device/wire/level.hpp>

#include "base/formatting.hpp"

namespace gridlog::detail {

void log_message(level severity, std::string_view message);

template <class... Arguments>
void log_info(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
  log_message(level::info, vformat_text(format, fmt::make_format_args(arguments...)));
}

template <class... Arguments>
void log_warning(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
  log_message(level::warn, vformat_text(format, fmt::make_format_args(arguments...)));
}

template <class... Arguments>
void log_error(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
  log_message(level::error, vformat_text(format, fmt::make_format_args(arguments...)));
}

}  // namespace gridlog::detail
