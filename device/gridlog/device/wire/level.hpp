#pragma once

#include <gridlog/device/wire/config.hpp>

namespace gridlog {

// `off` is valid only as a threshold in settings, where it is above the level of every call.
enum class level : unsigned char { trace, debug, info, warn, error, off };

namespace detail {

inline constexpr auto invalid_level = static_cast<level>(0xff);

GRIDLOG_DETAIL_HOST_DEVICE constexpr const char* get_level_name(level severity) {
  switch (severity) {
    case level::trace: return "trace";
    case level::debug: return "debug";
    case level::info: return "info";
    case level::warn: return "warn";
    case level::error: return "error";
    default: return "off";
  }
}

GRIDLOG_DETAIL_HOST_DEVICE constexpr bool equals_ignore_case(const char* text,
                                                             const char* lowercase_name) {
  for (; *lowercase_name != '\0' && to_lower(*text) == *lowercase_name; ++lowercase_name) ++text;
  return *text == '\0' && *lowercase_name == '\0';
}

// Case-insensitive. Also accepts spdlog's "warning" and "err". Returns `invalid_level` otherwise.
GRIDLOG_DETAIL_HOST_DEVICE constexpr level parse_level_name(const char* text) {
  for (u8 index = 0; index <= static_cast<u8>(level::off); ++index) {
    if (equals_ignore_case(text, get_level_name(static_cast<level>(index))))
      return static_cast<level>(index);
  }
  if (equals_ignore_case(text, "warning")) return level::warn;
  return equals_ignore_case(text, "err") ? level::error : invalid_level;
}

template <level CallLevel, level MinLevel>
struct is_compiled {
  static_assert(MinLevel != invalid_level,
                "gridlog: GRIDLOG_MIN_LEVEL must be trace, debug, info, warn, error or off, as in "
                "-DGRIDLOG_MIN_LEVEL=warn");
  static constexpr bool value = CallLevel >= MinLevel;
};

}  // namespace detail
}  // namespace gridlog
