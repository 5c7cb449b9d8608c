#include "analysis/value_match.hpp"

#include <cmath>
#include <gridlog/device/arguments/typed_fields.hpp>

#include "base/text.hpp"

namespace gridlog::detail {
namespace {

// Adjacent floating-point numbers have consecutive ordinals. Both zeros have 0.
i128 get_ordinal(const value& number) {
  const u64 sign = u64{1} << get_sign_bit_index(number.type);
  const u64 magnitude_bits = number.bits & (sign - 1);
  return (number.bits & sign) != 0 ? -i128{magnitude_bits} : i128{magnitude_bits};
}

// Returns nothing for a NaN, or if the types differ.
std::optional<u64> count_ulps(const value& first, const value& second) {
  if (first.type != second.type || std::isnan(to_double(first)) || std::isnan(to_double(second))) {
    return std::nullopt;
  }
  const i128 steps = get_ordinal(first) - get_ordinal(second);
  return static_cast<u64>(steps < 0 ? -steps : steps);
}

bool is_tolerated(const value& first, const value& second, const compare_options& options) {
  const double a = to_double(first);
  const double b = to_double(second);
  if (!std::isfinite(a) || !std::isfinite(b)) return false;
  const double difference = std::abs(a - b);
  return (options.absolute > 0 && difference <= options.absolute) ||
         (options.relative > 0 &&
          difference <= options.relative * std::max(std::abs(a), std::abs(b))) ||
         (options.ulps > 0 && count_ulps(first, second).value_or(~u64{0}) <= options.ulps);
}

bool match_floats(const value& first, const value& second, const compare_options& options,
                  match_statistics& statistics) {
  const double a = to_double(first);
  const double b = to_double(second);
  if (std::bit_cast<u64>(a) == std::bit_cast<u64>(b) || (std::isnan(a) && std::isnan(b)))
    return true;
  if (is_tolerated(first, second, options)) {
    ++statistics.tolerated;
    return true;
  }
  statistics.max_ulps = std::max(statistics.max_ulps, count_ulps(first, second).value_or(0));
  return false;
}

bool match_leaves(const value& first, const value& second, const compare_options& options,
                  match_statistics& statistics) {
  if (is_floating(first.type) && is_floating(second.type))
    return match_floats(first, second, options, statistics);
  if (is_any_integer(first.type) && is_any_integer(second.type)) {
    const i128 number = to_int128(first);
    return number == to_int128(second) &&
           (number >= 0 || is_signed(first.type) == is_signed(second.type));
  }
  if (first.type != second.type) return false;
  if (first.type == argument_type::pointer && !options.pointers) return true;
  if (!is_text(first.type)) return first.bits == second.bits;
  if (first.data == nullptr || second.data == nullptr) return first.data == second.data;
  return first.is_truncated == second.is_truncated && first.bits == second.bits &&
         std::memcmp(first.data, second.data, first.bits) == 0;
}

bool have_same_shape(const typed_value& first, const typed_value& second) {
  if (first.node->type != second.node->type || count_children(first) != count_children(second))
    return false;
  if (first.node->type != argument_type::span) return true;
  const value a = get_value(first);
  const value b = get_value(second);
  return a.is_truncated == b.is_truncated && (a.data == nullptr) == (b.data == nullptr);
}

// Calls `mismatch` with each pair of values that do not agree, and their indices.
template <class Mismatch>
class value_matcher {
 public:
  value_matcher(const compare_options& options, match_statistics& statistics, Mismatch mismatch)
      : options_(options), statistics_(statistics), mismatch_(mismatch) {}

  void match_records(const record_ref& first, const record_ref& second) {
    const auto& types = first.source->site->arguments;
    const column_cursor first_cursor = get_column_cursor(*first.source, first.lane);
    const column_cursor second_cursor = get_column_cursor(*second.source, second.lane);
    for (std::size_t i = 0; i < types.size(); ++i) {
      path_[0] = i;
      match_values(get_member(types, first_cursor, i),
                   get_member(second.source->site->arguments, second_cursor, i), 1);
    }
  }

 private:
  void match_values(const typed_value& first, const typed_value& second, std::size_t depth) {
    const bool are_leaves = !is_composite(first.node->type) && !is_composite(second.node->type);
    if (are_leaves ? !match_leaves(get_value(first), get_value(second), options_, statistics_)
                   : !have_same_shape(first, second)) {
      return mismatch_(first, second, std::span(path_).first(depth));
    }
    for (std::size_t i = 0; !are_leaves && i < count_children(first); ++i) {
      path_[depth] = i;
      match_values(get_child(first, i), get_child(second, i), depth + 1);
    }
  }

  const compare_options& options_;
  match_statistics& statistics_;
  Mismatch mismatch_;
  std::array<std::size_t, max_type_depth + 1> path_;
};

std::string format_argument_name(const call_site_info& site, std::span<const std::size_t> path) {
  const std::size_t index = path[0];
  std::string name = format_text("argument {}", index + 1);
  if (index == site.get_arguments_without_key().size()) name = "the key";
  if (index < site.argument_names.size() && !site.argument_names[index].empty())
    name = escape_line(site.argument_names[index]);
  if (site.kind == site_kind::tile && index < 3)
    name = std::array{"the row", "the column", "the value"}[index];
  for (const std::size_t part : path.subspan(1)) name += format_text("[{}]", part);
  return name;
}

void append_distance(text_buffer& out, const typed_value& first, const typed_value& second) {
  if (!is_floating(first.node->type) || !is_floating(second.node->type)) return;
  const double difference = std::abs(to_double(get_value(first)) - to_double(get_value(second)));
  if (const auto ulps = count_ulps(get_value(first), get_value(second))) {
    append_format(out, ", {} apart ({:.3g})", format_count(*ulps, "ULP"), difference);
  } else if (!std::isnan(difference)) {
    append_format(out, ", of different types, {:.3g} apart", difference);
  }
}

}  // namespace

bool match_arguments(const record_ref& first, const record_ref& second,
                     const compare_options& options, match_statistics& statistics) {
  bool match = true;
  value_matcher(options, statistics, [&](const auto&... /*where*/) {
    match = false;
  }).match_records(first, second);
  return match;
}

void append_mismatches(text_buffer& out, const record_ref& first, const record_ref& second,
                       const compare_options& options) {
  constexpr u64 max_listed_count = 8;
  u64 mismatch_count = 0;
  match_statistics unused;
  const auto append_mismatch = [&](const typed_value& a, const typed_value& b,
                                   std::span<const std::size_t> path) {
    if (++mismatch_count > max_listed_count) return;
    append_format(out, "  {}: {} and {}", format_argument_name(*first.source->site, path),
                  escape_line(argument(a).text()), escape_line(argument(b).text()));
    append_distance(out, a, b);
    out.push_back('\n');
  };
  value_matcher(options, unused, append_mismatch).match_records(first, second);
  if (mismatch_count > max_listed_count)
    append_format(out, "  and {} more\n", mismatch_count - max_listed_count);
}

}  // namespace gridlog::detail
