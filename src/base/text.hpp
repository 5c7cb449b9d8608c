// String utilities for messages and for UTF-8.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace gridlog::detail {

// "1 record", "2 records"
std::string format_count(std::uint64_t count, std::string_view noun);

// Escapes control characters as in C source, and truncates after about `max_bytes`.
std::string escape_line(std::string_view text, std::size_t max_bytes = 200);

// An invalid code point becomes U+FFFD.
std::string encode_utf8(std::uint64_t code_point);

bool is_utf8(std::string_view text);

// Returns a copy that is never freed, for `report::fault`. A process has only a few distinct
// faults.
std::string_view intern_string(std::string_view text);

}  // namespace gridlog::detail
