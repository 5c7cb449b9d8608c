#pragma once

#include <string>
#include <vector>

namespace gridlog::detail {

// Splits `source_text` into the names of a call's `count` arguments. A string literal gets an empty
// name. If the text does not split into `count` arguments, as when a macro expands to several, the
// names are #1, #2 and so on.
std::vector<std::string> parse_dump_names(std::string_view source_text, std::size_t count);

}  // namespace gridlog::detail
