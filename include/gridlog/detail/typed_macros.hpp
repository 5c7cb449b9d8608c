// The macros with `{}` formats, and those with no format. See docs/logging.md.
#pragma once

// Before C++20, -Wpedantic would warn about a check that has no message.
#ifndef __CUDACC__
#pragma GCC system_header
#endif

// The name of the lowest level whose macro is compiled.
#ifndef GRIDLOG_MIN_LEVEL
#define GRIDLOG_MIN_LEVEL trace
#endif

#define GRIDLOG_DETAIL_STRINGIFY(...) #__VA_ARGS__
#define GRIDLOG_DETAIL_EXPAND_AND_STRINGIFY(...) GRIDLOG_DETAIL_STRINGIFY(__VA_ARGS__)

#ifdef GRIDLOG_DISABLE
#define GRIDLOG_DETAIL_ENABLED false
#else
#define GRIDLOG_DETAIL_ENABLED true
#endif

// Arguments are always type-checked, but evaluated only if `is_enabled`.
#define GRIDLOG_DETAIL_LOG_IF(is_enabled, call, ...)                                     \
  (GRIDLOG_DETAIL_ENABLED && (is_enabled)                                                \
       ? decltype(::gridlog::detail::deduce_caller(__VA_ARGS__))::log(call, __VA_ARGS__) \
       : void())

#define GRIDLOG_DETAIL_LOG(kind, severity, ...)                                                  \
  GRIDLOG_DETAIL_LOG_IF((::gridlog::detail::is_compiled<::gridlog::level::severity,              \
                                                        ::gridlog::detail::parse_level_name(     \
                                                            GRIDLOG_DETAIL_EXPAND_AND_STRINGIFY( \
                                                                GRIDLOG_MIN_LEVEL))>::value),    \
                        GRIDLOG_DETAIL_CALL_OF(kind, severity, __VA_ARGS__, ), __VA_ARGS__)

#define GRIDLOG_TRACE(...) GRIDLOG_DETAIL_LOG(line, trace, __VA_ARGS__)
#define GRIDLOG_DEBUG(...) GRIDLOG_DETAIL_LOG(line, debug, __VA_ARGS__)
#define GRIDLOG_INFO(...) GRIDLOG_DETAIL_LOG(line, info, __VA_ARGS__)
#define GRIDLOG_WARN(...) GRIDLOG_DETAIL_LOG(line, warn, __VA_ARGS__)
#define GRIDLOG_ERROR(...) GRIDLOG_DETAIL_LOG(line, error, __VA_ARGS__)

#define GRIDLOG_DUMP(...) GRIDLOG_DETAIL_LOG(dump, info, #__VA_ARGS__, __VA_ARGS__)
#define GRIDLOG_TILE(...) GRIDLOG_DETAIL_LOG(tile, info, __VA_ARGS__)

#define GRIDLOG_DETAIL_CHECK(kind, condition, ...)         \
  GRIDLOG_DETAIL_LOG_IF(__builtin_expect(!(condition), 0), \
                        GRIDLOG_DETAIL_CALL_OF(kind, error, __VA_ARGS__, ), __VA_ARGS__)

#define GRIDLOG_CHECK(condition, ...) \
  GRIDLOG_DETAIL_CHECK(check, condition, #condition "\n" __VA_ARGS__)
#define GRIDLOG_ASSERT(condition, ...) \
  GRIDLOG_DETAIL_CHECK(assertion, condition, #condition "\n" __VA_ARGS__)

// Return this from a `gridlog_format_as` to define a custom format for its type.
#define GRIDLOG_FORMAT(...)                                             \
  decltype(::gridlog::detail::deduce_caller(__VA_ARGS__))::make_object( \
      GRIDLOG_DETAIL_CALL_OF(line, info, __VA_ARGS__, ), __VA_ARGS__)
