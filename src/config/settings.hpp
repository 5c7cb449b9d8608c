#pragma once

#include <map>

#include "config/configuration.hpp"

namespace gridlog::detail {

inline constexpr std::size_t max_setting_bytes = 1000;

// Applies the environment, validates every field, and replaces each automatic value with a concrete
// one. `overrides` maps field names to text, and is applied before the environment. Throws
// `option_error`.
configuration resolve_settings(const options& settings,
                               const std::map<std::string, std::string>& overrides = {});

// Resolved once, from the environment only. An invalid variable is reported on stderr and ignored.
const configuration& get_automatic_settings();

// For reading capture files: the defaults, with the environment's limits, threads and spill
// directory. The default memory limit is not capped. Throws `option_error`.
const configuration& get_reader_settings();

// Parses `raw_text` into the option `field`, like its environment variable. Error messages refer to
// the option as `name`.
void change_setting(configuration& settings, std::string_view field, const std::string& name,
                    std::string_view raw_text);

bool is_same_configuration(const configuration& left, const configuration& right);

}  // namespace gridlog::detail
