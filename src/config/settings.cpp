#include "config/settings.hpp"

#include <sched.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <gridlog/device/wire/packet.hpp>
#include <gridlog/error.hpp>
#include <utility>

#include "base/formatting.hpp"
#include "base/logger.hpp"
#include "base/text.hpp"
#include "config/filter_parser.hpp"
#include "config/misspelling.hpp"
#include "config/path_pattern.hpp"
#include "config/scanner.hpp"

namespace gridlog::detail {
namespace {

constexpr std::uint64_t min_ring_bytes = max_packet_words * sizeof(u32);
constexpr std::uint64_t max_ring_bytes = std::uint64_t{4} << 30;
constexpr unsigned max_host_threads = 1024;
constexpr int max_default_threads = 16;  // text output is the bottleneck well below this

constexpr std::uint64_t max_default_memory = std::uint64_t{1} << 30;

// Removes the whitespace and quotes that shells and env files leave around a value.
std::string strip_blanks_and_quotes(std::string_view raw_text) {
  std::string text(raw_text);
  constexpr std::string_view no_break_space = "\u00a0";
  for (std::size_t position; (position = text.find(no_break_space)) != std::string::npos;)
    text.replace(position, no_break_space.size(), " ");
  for (;; text = text.substr(1, text.size() - 2)) {
    constexpr std::string_view blanks = " \t\r\n";
    text.erase(text.find_last_not_of(blanks) + 1).erase(0, text.find_first_not_of(blanks));
    if (text.size() < 2 || !std::string_view("\"'").contains(text[0]) || text.back() != text[0])
      return text;
  }
}

// Three decimals are rejected: "1.024" may be a thousands separator.
bool parse_size(const std::string& text, std::uint64_t& out) {
  scanner input(text);
  const std::string digits(input.consume_digits());
  const bool has_point = input.consume(".");
  const std::string decimals(input.consume_digits());
  const std::string_view unit = input.skip_blanks().consume_one_of({"k", "m", "g", "t"});
  if (!unit.empty()) input.consume("i");
  input.consume_one_of({"bytes", "byte", "b"});
  if (digits.empty() || digits.size() > 15 || has_point == decimals.empty() ||
      decimals.size() > 2 || !input.is_at_end()) {
    return false;
  }
  const std::uint64_t integer_part = std::stoull(digits);
  const std::uint64_t hundredths = std::stoull((decimals + "00").substr(0, 2));
  const std::size_t shift = unit.empty() ? 0 : 10 * (std::string_view("kmgt").find(unit) + 1);
  if (static_cast<std::size_t>(std::bit_width(integer_part)) + shift > 63) return false;
  out = (integer_part << shift) + (hundredths << shift) / 100;
  return true;
}

template <class Count>
bool parse_count(const std::string& text, Count& out) {
  if (text.size() > 9 || scanner(text).consume_digits() != text) return false;
  out = static_cast<Count>(std::stoul(text));
  return true;
}

template <class Enum>
bool parse_choice(const std::string& text, std::array<std::string_view, 2> names, Enum& out) {
  const auto* match = std::ranges::find(names, text);
  if (match != names.end()) out = static_cast<Enum>(match - names.begin());
  return match != names.end();
}

bool parse_boolean(const std::string& text, bool& out) {
  using names = std::array<std::string_view, 4>;
  const bool is_on = std::ranges::contains(names{"on", "1", "true", "yes"}, text);
  if (!is_on && !std::ranges::contains(names{"off", "0", "false", "no"}, text)) return false;
  out = is_on;
  return true;
}

// Such as "first 3 per thread", "last=3/site" or "last 3 records for each site".
bool parse_keep(const std::string& text, configuration& out) {
  out.parsed_keep = {};
  if (text == "all") return true;
  scanner input(text);
  const std::string_view direction = input.consume_one_of({"first", "last"});
  input.consume_any(" \t\r\n=:");
  const std::string count(input.consume_digits());
  input.skip_blanks().consume_one_of({"records", "record", "lines", "line"});
  if (direction.empty() || count.size() > 18) return false;
  if (input.skip_blanks().is_at_end())
    throw option_error(R"("per thread" or "per site" is missing)");
  if (input.consume_one_of({"/", "per"}).empty()) {
    input.consume_one_of({"for", "of", "from"});
    if (!input.skip_blanks().consume("each")) return false;
  }
  const std::string_view scope = input.skip_blanks().get_rest();
  if (scope != "thread" && scope != "site") return false;
  out.parsed_keep = {count.empty() ? 1 : std::stoull(count), direction == "last", scope == "site"};
  if (out.parsed_keep.count == 0) throw option_error("the count is 0");
  return true;
}

bool parse_prefix(const std::string& text, configuration& out) {
  out.prefix_text = to_lower_copy(text) == "none" ? "" : text;
  out.parsed_prefix = prefix_pattern(out.prefix_text);
  return true;
}

bool parse_capture_path(const std::string& text, configuration& out) {
  if (bool is_enabled = false;
      parse_boolean(to_lower_copy(text), is_enabled) || to_lower_copy(text) == "none") {
    if (is_enabled) throw option_error("it is a path, not a switch");
    out.capture_path.clear();
    return true;
  }
  if (text == "-") throw option_error("a capture cannot be written to stdout");
  expand_path(out.capture_path = text);
  return true;
}

bool parse_spill_directory(const std::string& text, configuration& out) {
  std::error_code error;
  out.spill_path = std::filesystem::absolute(expand_path(text), error);
  if (!std::filesystem::is_directory(out.spill_path, error))
    throw option_error("the directory does not exist");
  return true;
}

struct setting {
  const char* field;
  const char* variable;
  const char* expected;
  // May throw `option_error` to report a specific cause.
  bool (*parse)(const std::string&, configuration&);
  bool (*is_valid)(const options&) = [](const options& /*any*/) { return true; };
  const char* options::* text = nullptr;  // set for a string option, parsed like its variable
  bool is_case_sensitive = false;
};

constexpr std::array settings_table{
    setting{"ring_size", "GRIDLOG_RING_SIZE", "a size from 512KiB to 4GiB, such as 64MiB",
            [](const std::string& text, configuration& settings) {
              return parse_size(text, settings.ring_size);
            },
            [](const options& settings) {
              return settings.ring_size >= min_ring_bytes && settings.ring_size <= max_ring_bytes;
            }},
    setting{"placement", "GRIDLOG_PLACEMENT", "host or device",
            [](const std::string& text, configuration& settings) {
              return parse_choice(text, {"host", "device"}, settings.placement);
            },
            [](const options& settings) {
              return settings.placement == ring_placement::host ||
                     settings.placement == ring_placement::device;
            }},
    setting{"when_full", "GRIDLOG_WHEN_FULL", "wait or drop",
            [](const std::string& text, configuration& settings) {
              return parse_choice(text, {"wait", "drop"}, settings.when_full);
            },
            [](const options& settings) {
              return settings.when_full == full_policy::wait ||
                     settings.when_full == full_policy::drop;
            }},
    setting{"memory_limit", "GRIDLOG_MEMORY_LIMIT",
            "a size of at least 512KiB, such as 8GiB, or 0 for the default",
            [](const std::string& text, configuration& settings) {
              return parse_size(text, settings.memory_limit);
            },
            [](const options& settings) {
              return settings.memory_limit == 0 || settings.memory_limit >= min_ring_bytes;
            }},
    setting{"host_threads", "GRIDLOG_HOST_THREADS",
            "an integer up to 1024, such as 8, or 0 for the default",
            [](const std::string& text, configuration& settings) {
              return parse_count(text, settings.host_threads);
            },
            [](const options& settings) { return settings.host_threads <= max_host_threads; }},
    setting{"level", "GRIDLOG_LEVEL", "trace, debug, info, warn, error or off",
            [](const std::string& text, configuration& settings) {
              return (settings.level = parse_level_name(text.c_str())) != invalid_level;
            },
            [](const options& settings) { return settings.level <= level::off; }},
    setting{.field = "filter",
            .variable = "GRIDLOG_FILTER",
            .expected = "a filter such as \"block 0,4-7 thread 0-31 file gemm.cu:40-60\"",
            .parse =
                [](const std::string& text, configuration& settings) {
                  settings.parsed_filter = parse_filter(settings.filter_text = text);
                  return true;
                },
            .text = &options::filter},
    setting{.field = "keep",
            .variable = "GRIDLOG_KEEP",
            .expected = R"(a rule such as "first 3 per thread" or "last 10 per site")",
            .parse = parse_keep,
            .text = &options::keep},
    setting{.field = "prefix",
            .variable = "GRIDLOG_PREFIX",
            .expected = "a pattern such as \"[{level}] {file}:{line} thread {thread}:\"",
            .parse = parse_prefix,
            .text = &options::prefix,
            .is_case_sensitive = true},
    setting{"collapse", "GRIDLOG_COLLAPSE", "on or off",
            [](const std::string& text, configuration& settings) {
              return parse_boolean(text, settings.collapse);
            }},
    setting{"table", "GRIDLOG_TABLE", "on or off",
            [](const std::string& text, configuration& settings) {
              return parse_boolean(text, settings.table);
            }},
    setting{"tile_cells", "GRIDLOG_TILE_CELLS", "an integer, such as 4096",
            [](const std::string& text, configuration& settings) {
              return parse_count(text, settings.tile_cells);
            }},
    setting{.field = "capture",
            .variable = "GRIDLOG_CAPTURE",
            .expected = "a path such as run.glog or logs/run.{rank}.glog",
            .parse = parse_capture_path,
            .text = &options::capture,
            .is_case_sensitive = true},
    setting{"text", "GRIDLOG_TEXT", "on or off",
            [](const std::string& text, configuration& settings) {
              return parse_boolean(text, settings.text);
            }},
    setting{.field = "spill_folder",
            .variable = "GRIDLOG_SPILL_FOLDER",
            .expected = "a directory, such as /scratch",
            .parse = parse_spill_directory,
            .text = &options::spill_folder,
            .is_case_sensitive = true},
    setting{"disk_limit", "GRIDLOG_DISK_LIMIT", "a size such as 200GiB, or 0 for the default",
            [](const std::string& text, configuration& settings) {
              return parse_size(text, settings.disk_limit);
            }},
};

// `name` is the option or variable name for the error message.
void parse_setting(configuration& settings, const setting& entry, const std::string& name,
                   std::string_view raw_text) {
  constexpr std::size_t max_quoted_bytes = 80;
  std::string cause;
  try {
    if (raw_text.size() > max_setting_bytes) {
      throw option_error(format_text("it exceeds the limit of {} bytes", max_setting_bytes));
    }
    if (raw_text.contains('\0')) throw option_error("it contains a NUL byte");
    // An empty value is ignored, except for the prefix, where it is meaningful.
    const bool is_prefix = entry.text == &options::prefix;
    const std::string text = entry.is_case_sensitive
                                 ? strip_blanks_and_quotes(raw_text)
                                 : to_lower_copy(strip_blanks_and_quotes(raw_text));
    if ((text.empty() && !is_prefix) || (entry.parse(text, settings) && entry.is_valid(settings)))
      return;
  } catch (const option_error& error) {
    cause = format_text(": {}", error.what());
  }
  throw option_error(format_text("{} is \"{}\", but must be {}{}", name,
                                 escape_line(raw_text, max_quoted_bytes), entry.expected, cause));
}

void apply_setting(const setting& entry, configuration& settings,
                   const std::map<std::string, std::string>& overrides = {}) {
  const std::string field = format_text("options::{}", entry.field);
  if (!entry.is_valid(settings))
    throw option_error(format_text("{} must be {}", field, entry.expected));
  if (entry.text != nullptr) {
    const char* const text = std::exchange(settings.*entry.text, nullptr);
    parse_setting(settings, entry, field, text == nullptr ? "" : text);
  }
  if (const auto match = overrides.find(entry.field); match != overrides.end()) {
    parse_setting(settings, entry, entry.field, match->second);
  }
  if (const char* const variable_text = std::getenv(entry.variable)) {
    parse_setting(settings, entry, entry.variable, variable_text);
  }
}

// The minimum of physical memory, the cgroup limit and RLIMIT_AS.
std::uint64_t get_usable_memory() {
  auto bytes = static_cast<std::uint64_t>(sysconf(_SC_PHYS_PAGES) * getpagesize());
  if (std::uint64_t limit = 0; std::ifstream("/sys/fs/cgroup/memory.max") >> limit) {
    bytes = std::min(bytes, limit);
  }
  rlimit address_space{};
  getrlimit(RLIMIT_AS, &address_space);
  return std::min<std::uint64_t>(bytes, address_space.rlim_cur);
}

unsigned get_default_thread_count() {
  cpu_set_t affinity{};
  sched_getaffinity(0, sizeof affinity, &affinity);
  return static_cast<unsigned>(std::clamp(CPU_COUNT(&affinity), 1, max_default_threads));
}

void warn_about_misspelled_variables() {
  for (char** variable = environ; variable != nullptr && *variable != nullptr; ++variable) {
    const std::string_view name(*variable, std::strcspn(*variable, "="));
    const auto* const suggestion = std::ranges::find_if(
        settings_table, [&](const setting& entry) { return is_misspelling(name, entry.variable); });
    if (suggestion == settings_table.end()) continue;
    log_warning("{} is not a setting, and is ignored; did you mean {}?", escape_line(name),
                suggestion->variable);
  }
}

configuration apply_defaults(configuration settings) {
  if (static std::atomic<bool> has_warned = false; !has_warned.exchange(true))
    warn_about_misspelled_variables();
  settings.parsed_filter.summary.min_level = settings.level;
  settings.ring_size = std::bit_ceil(settings.ring_size);
  if (settings.host_threads == 0) settings.host_threads = get_default_thread_count();
  settings.hard_memory_limit = std::max(settings.memory_limit, get_usable_memory() / 4);
  settings.unspilled_limit =
      settings.memory_limit != 0 ? settings.memory_limit : settings.hard_memory_limit;
  if (settings.memory_limit == 0) {
    settings.memory_limit = std::min<std::uint64_t>(settings.hard_memory_limit, max_default_memory);
  }
  if (settings.spill_path.empty()) {
    const char* const temporary_directory = std::getenv("TMPDIR");
    // /tmp is often in memory.
    settings.spill_path = temporary_directory != nullptr && *temporary_directory != '\0'
                              ? temporary_directory
                              : "/var/tmp";
  }
  settings.rank = get_process_rank();
  return settings;
}

void check_output_enabled(const configuration& settings) {
  if (settings.text || !settings.capture_path.empty()) return;
  throw option_error("GRIDLOG_TEXT, or options::text, is off, but GRIDLOG_CAPTURE names no file");
}

const setting& find_setting(std::string_view field) {
  const auto* const match = std::ranges::find(settings_table, field, &setting::field);
  if (match != settings_table.end()) return *match;
  std::string known_fields;
  for (const setting& entry : settings_table) known_fields += format_text(", {}", entry.field);
  throw option_error(
      format_text("there is no setting \"{}\"; there are{}", field, known_fields.substr(1)));
}

}  // namespace

configuration resolve_settings(const options& settings,
                               const std::map<std::string, std::string>& overrides) {
  for (const auto& [field, text] : overrides) find_setting(field);
  configuration resolved{settings};
  for (const setting& entry : settings_table) apply_setting(entry, resolved, overrides);
  check_output_enabled(resolved);
  return apply_defaults(std::move(resolved));
}

const configuration& get_automatic_settings() {
  static const auto* const settings = new configuration([] {  // still needed at exit
    configuration accepted;
    for (const setting& entry : settings_table) {
      try {
        configuration candidate = accepted;
        apply_setting(entry, candidate);
        check_output_enabled(candidate);
        accepted = candidate;
      } catch (const option_error& error) {
        log_error("{}; its default is used", error.what());
      }
    }
    return apply_defaults(accepted);
  }());
  return *settings;
}

const configuration& get_reader_settings() {
  static const auto* const settings = new configuration([] {
    configuration resolved;
    for (const char* field : {"memory_limit", "host_threads", "spill_folder", "disk_limit"}) {
      apply_setting(find_setting(field), resolved);
    }
    resolved = apply_defaults(resolved);
    resolved.rank = 0;
    // No user program needs the memory, and spilling would copy data that is already on disk.
    resolved.memory_limit = resolved.unspilled_limit;
    return resolved;
  }());
  return *settings;
}

void change_setting(configuration& settings, std::string_view field, const std::string& name,
                    std::string_view raw_text) {
  parse_setting(settings, find_setting(field), name, raw_text);
}

bool is_same_configuration(const configuration& left, const configuration& right) {
  const auto get_compared_fields = [](const configuration& settings) {
    const auto& [ring_size, placement, when_full, memory_limit, host_threads, min_level, filter,
                 keep, prefix, collapse, table, tile_cells, capture, text, spill_folder,
                 disk_limit] = static_cast<const options&>(settings);
    return std::tuple(ring_size, placement, when_full, memory_limit, host_threads, min_level,
                      settings.filter_text, settings.parsed_keep, settings.prefix_text, collapse,
                      table, tile_cells, settings.capture_path, text, settings.spill_path,
                      disk_limit);
  };
  return get_compared_fields(left) == get_compared_fields(right);
}

}  // namespace gridlog::detail
