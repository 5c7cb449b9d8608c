#pragma once

#include <string_view>

namespace gridlog::detail {

// Whether the environment variable `name` differs from `known_name` by a typo, or by one added or
// missing word. Other variables, such as GRIDLOG_ROOT, belong to the user.
bool is_misspelling(std::string_view name, std::string_view known_name);

}  // namespace gridlog::detail
