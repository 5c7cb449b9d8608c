#include "config/path_pattern.hpp"

#include <unistd.h>

#include <array>
#include <charconv>
#include <climits>
#include <cstdlib>
#include <cstring>
#include <gridlog/error.hpp>

#include "config/scanner.hpp"
#include "format/text_buffer.hpp"

namespace gridlog::detail {
namespace {

std::string expand_path_field(const std::string& raw_name) {
  std::string name = to_lower_copy(raw_name);
  std::erase(name, ' ');
  if (name == "rank") return std::to_string(get_process_rank());
  if (name == "pid") return std::to_string(getpid());
  if (name != "host") throw option_error(format_text("{{{}}} is not rank, pid or host", raw_name));
  std::array<char, HOST_NAME_MAX + 1> host{};
  gethostname(host.data(), HOST_NAME_MAX);
  return host.data();
}

// Returns a leading field in another tool's syntax, such as %p or ${RANK}, or an empty view.
std::string_view peek_foreign_variable(scanner input) {
  const std::string_view text = input.get_rest();
  if (input.consume("%")) return input.is_at_any("hijpqrt") ? text.substr(0, 2) : "";
  if (!input.consume("$")) return {};
  input.consume("{");
  constexpr std::string_view name_characters =
      "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz_0123456789";
  if (input.is_at_digit() || input.consume_any(name_characters).empty()) return {};
  input.consume("}");
  return text.substr(0, text.size() - input.get_rest().size());
}

}  // namespace

u32 get_process_rank() {
  // Innermost launcher first: under srun, all of a node's torchrun workers have one Slurm rank.
  for (const char* variable :
       {"RANK", "OMPI_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK", "SLURM_PROCID"}) {
    const char* const text = std::getenv(variable);
    if (text == nullptr) continue;
    const char* const digits = text + std::strspn(text, " \t\"'");
    u32 rank = 0;
    if (std::from_chars(digits, digits + std::strlen(digits), rank).ec == std::errc{}) return rank;
  }
  return 0;
}

std::string expand_path(const std::string& pattern) {
  scanner input(pattern);
  const char* const home = std::getenv("HOME");
  std::string path = home != nullptr && input.consume("~/") ? std::string(home) + '/' : "";
  while (!input.is_at_end()) {
    if (const std::string_view variable = peek_foreign_variable(input); !variable.empty()) {
      throw option_error(
          format_text("{} is not expanded; use {{rank}}, {{pid}} or {{host}}", variable));
    }
    if (const auto field = consume_brace_field(input, path))
      path += expand_path_field(std::string(*field));
  }
  return path;
}

}  // namespace gridlog::detail
