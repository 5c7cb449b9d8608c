#include "config/filter_parser.hpp"

#include <algorithm>
#include <atomic>
#include <bitset>
#include <gridlog/device/writer/filter.hpp>
#include <gridlog/error.hpp>
#include <map>
#include <set>
#include <utility>

#include "base/containers.hpp"
#include "base/logger.hpp"
#include "config/scanner.hpp"
#include "record/packet.hpp"

namespace gridlog::detail {
namespace {

using range_list = std::vector<index_range>;
using box_list = std::vector<coordinate_box>;

constexpr u64 unbounded = ~u64{0};
constexpr std::string_view axis_names = "xyz";

template <class... Arguments>
[[noreturn]] void throw_error(fmt::format_string<Arguments...> cause, Arguments&&... arguments) {
  throw option_error(format_text(cause, std::forward<Arguments>(arguments)...));
}

u32 clamp_to_u32(u64 number) { return static_cast<u32>(std::min<u64>(number, ~0U)); }

struct file_term {
  u32 id;
  range_list lines;
};

struct filter_terms {
  std::map<std::string, range_list> indices;  // by term name; empty if the term is absent
  std::vector<file_term> files;
  std::optional<box_list> boxes;  // the intersection of all coordinate terms
};

// Two or three plain numbers after `block` or `thread` could be a list, or x,y,z.
void check_ambiguous_list(const std::string& term, const range_list& list, bool has_comma) {
  const auto is_range = [](const index_range& range) { return range.first != range.last; };
  if (list.size() < 2 || list.size() > 3 || std::ranges::any_of(list, is_range)) return;
  double min_block_size = 1;
  std::set<u64> ascending;
  std::string tuple;
  for (const index_range& range : list) {
    min_block_size *= static_cast<double>(range.first + 1);
    ascending.insert(range.first);
    tuple += format_text("{}{}", tuple.empty() ? "" : ",", range.first);
  }
  if (term == "thread" && min_block_size > max_block_threads) return;
  std::string space_separated;
  for (const u64 index : ascending) space_separated += format_text(" {}", index);
  const std::string suggestion =
      format_text("write \"{0} ({1})\" for coordinates, or \"{0}{2}\" for linear indices", term,
                  tuple, space_separated);
  if (!std::ranges::equal(list, ascending, {}, &index_range::first)) {
    throw_error("\"{} {}\" is ambiguous; {}", term, tuple, suggestion);
  }
  // The command parses its filter again for each recorder in a file.
  static std::atomic<std::size_t> last_warning = 0;
  const std::size_t hash = std::hash<std::string>{}(suggestion);
  if (has_comma && last_warning.exchange(hash) != hash) {
    log_warning("the filter's \"{} {}\" is read as a list of linear indices; {}", term, tuple,
                suggestion);
  }
}

class filter_parser {
 public:
  explicit filter_parser(std::string_view text) : input_(text) {}

  filter_terms parse() && {
    for (skip_separators(); !input_.is_at_end(); skip_separators()) parse_term();
    return std::move(terms_);
  }

 private:
  void skip_separators() {
    while (!input_.consume_any(" \t\r\n,;&").empty() || input_.consume("and")) {
    }
  }

  void parse_term() {
    const std::string term(
        input_.consume_one_of({"block", "thread", "warp", "lane", "line", "file"}));
    if (term.empty()) {
      throw_error("\"{}\" does not start with block, thread, warp, lane, file or line",
                  input_.get_rest());
    }
    const bool has_coordinates = term == "block" || term == "thread";
    if (!has_coordinates || !input_.consume("idx")) input_.consume("s");
    const std::optional<u32> axis = has_coordinates ? parse_axis() : std::nullopt;
    const std::string name = axis ? format_text("{}Idx.{}", term, axis_names[*axis]) : term;
    input_.skip_blanks().consume_one_of({"==", "=", ":"});
    input_.skip_blanks();
    const bool has_tuples = has_coordinates && !axis && input_.is_at_any("([{");
    // Only linear indices and files continue under a repeated name, as in "block 0 block 4-7".
    const bool is_list = !axis && !has_tuples && !input_.is_at_any("<>");
    const bool is_continuation = std::exchange(open_list_, is_list ? name : "") == name && is_list;
    const bool is_axis_bound = axis && input_.is_at_any("<>");  // as in "x >= 2 && x < 4"
    if (!is_continuation && !is_axis_bound && !names_.insert(name).second) {
      throw_error("{} appears twice; a call must match every term, so list its values together",
                  name);
    }
    const u32 first_axis = term == "thread" ? first_thread_axis : 0;
    if (term == "file") return parse_files();
    if (has_tuples) return intersect_boxes(parse_tuples(term, first_axis));
    if (axis) return intersect_boxes(make_boxes(first_axis + *axis, parse_ranges(name)));
    append_range(terms_.indices[term], parse_ranges(term));
  }

  std::optional<u32> parse_axis() {
    scanner lookahead = input_;
    lookahead.consume_any(" ._");
    const std::string_view letter = lookahead.consume_one_of({"x", "y", "z"});
    if (letter.empty()) return std::nullopt;
    input_ = lookahead;
    return static_cast<u32>(axis_names.find(letter));
  }

  u64 parse_number(const std::string& term) {
    const std::string_view digits = input_.consume_digits();
    if (digits.empty())
      throw_error("{} needs numbers or ranges, not \"{}\"", term, input_.get_rest());
    if (digits.size() > 18) throw_error("{} is too large", digits);
    return std::stoull(std::string(digits));
  }

  index_range parse_range(const std::string& term) {
    if (!input_.consume_one_of({"*", "all"}).empty()) return {0, unbounded};
    if (const auto comparison = input_.consume_one_of({"<=", ">=", "<", ">"});
        !comparison.empty()) {
      input_.skip_blanks();
      const u64 bound = parse_number(term);
      const u64 offset = comparison.size() == 1 ? 1 : 0;
      if (comparison[0] == '>') return {bound + offset, unbounded};
      if (bound < offset) throw_error("no {} is below 0", term);
      return {0, bound - offset};
    }
    const u64 first = parse_number(term);
    scanner lookahead = input_;
    if (lookahead.skip_blanks().consume_one_of({"-", "..", "to", "\u2013"}).empty()) {
      if (lookahead.consume(":") && lookahead.skip_blanks().is_at_digit()) {
        throw_error("a range is written first-last, and includes both");
      }
      return {first, first};
    }
    input_ = lookahead.skip_blanks();
    const u64 last = input_.is_at_digit() ? parse_number(term) : unbounded;
    if (last < first) throw_error("the range {}-{} is descending", first, last);
    return {first, last};
  }

  // `number` was just parsed. Only block indices are large enough for "10,240" to be one number.
  void check_thousands_separator(const std::string& term, u64 number) const {
    scanner lookahead = input_;
    const std::string_view digits = lookahead.consume(",") ? lookahead.consume_digits() : "";
    if (digits.size() != 3) return;
    const bool starts_range =
        lookahead.skip_blanks().is_at_any("-.\xe2") || lookahead.consume("to");
    const bool is_large = term == "block" || term == "blockIdx.x" || term == "blockIdx.y";
    if (digits[0] != '0' && !(is_large && number != 0 && number < 1000 && !starts_range)) return;
    throw_error(
        R"("{0},{1}" is ambiguous; write "{0}{1}" for one number, or "{0} {1}" for two{2})", number,
        digits,
        term == "block" ? format_text("; coordinates are \"({},{})\"", number, digits) : "");
  }

  range_list parse_ranges(const std::string& term) {
    range_list list;
    bool has_comma = false;
    for (;;) {
      list.push_back(parse_range(term));
      check_thousands_separator(term, list.back().last);
      scanner lookahead = input_;
      const std::string_view separator = lookahead.consume_any(" \t\r\n,");
      if (!lookahead.is_at_digit()) break;
      has_comma = has_comma || separator.contains(',');
      input_ = lookahead;
    }
    if (term == "block" || term == "thread") check_ambiguous_list(term, list, has_comma);
    return list;
  }

  // "(1,2)", or "[1,2,0]" as in CUDA's assert messages. An omitted coordinate is 0.
  coordinate_box parse_tuple(const std::string& term, u32 first_axis) {
    const std::string_view opening_bracket = input_.consume_one_of({"(", "[", "{"});
    const std::string_view closing_bracket = opening_bracket == "("   ? ")"
                                             : opening_bracket == "[" ? "]"
                                                                      : "}";
    range_list ranges;
    do {
      input_.skip_blanks();
      ranges.push_back(parse_range(term));
    } while (input_.skip_blanks().consume(","));
    if (!input_.consume(closing_bracket) || ranges.size() > axis_names.size()) {
      throw_error("{} coordinates are written (x,y) or (x,y,z)", term);
    }
    if (opening_bracket != "(" && ranges.size() != axis_names.size()) {
      throw_error(
          "{}...{} is ambiguous unless it has x, y and z; write coordinates as (x,y), and "
          "linear indices without brackets",
          opening_bracket, closing_bracket);
    }
    ranges.resize(axis_names.size());
    coordinate_box box;
    for (u32 axis = first_axis; const index_range& range : ranges) set_range(box, axis++, range);
    return box;
  }

  box_list parse_tuples(const std::string& term, u32 first_axis) {
    box_list boxes;
    do {
      boxes.push_back(parse_tuple(term, first_axis));
      input_.consume_any(" \t\r\n,");
    } while (input_.is_at_any("([{"));
    return boxes;
  }

  static void set_range(coordinate_box& box, u32 axis, const index_range& range) {
    constexpr std::array<u64, axis_count> max_index{0x7ffffffe, 65534, 65534, 1023, 1023, 63};
    if (range.first > max_index[axis]) {
      throw_error("there is no {}Idx.{} {}; the last is {}",
                  axis < first_thread_axis ? "block" : "thread",
                  axis_names[axis % first_thread_axis], range.first, max_index[axis]);
    }
    box.axes[axis] = {clamp_to_u32(range.first), clamp_to_u32(range.last)};
  }

  static box_list make_boxes(u32 axis, const range_list& ranges) {
    box_list boxes;
    for (const index_range& range : ranges) set_range(boxes.emplace_back(), axis, range);
    return boxes;
  }

  void intersect_boxes(const box_list& term_boxes) {
    box_list intersection;
    for (const coordinate_box& previous_box : terms_.boxes.value_or(box_list(1))) {
      for (coordinate_box box : term_boxes) {
        for (u32 axis = 0; axis < axis_count; ++axis) {
          box.axes[axis] = {std::max(box.axes[axis].first, previous_box.axes[axis].first),
                            std::min(box.axes[axis].last, previous_box.axes[axis].last)};
        }
        const auto is_empty = [](const coordinate_range& range) {
          return range.first > range.last;
        };
        if (std::ranges::none_of(box.axes, is_empty)) intersection.push_back(box);
      }
    }
    if (intersection.empty()) throw_error("no thread has all of its coordinates");
    if (intersection.size() > max_filter_boxes) {
      throw_error("it has more than {} combinations of coordinate ranges", max_filter_boxes);
    }
    terms_.boxes = std::move(intersection);
  }

  // A name after the first needs an extension, which distinguishes it from the next term.
  void parse_files() {
    constexpr std::string_view delimiters = " \t\r\n,;:&=";
    std::string name(input_.consume_until(delimiters));
    if (name.empty()) throw_error("file needs a name");
    for (;;) {
      if (name.find_first_of("*?") != std::string::npos)
        throw_error("file names support no wildcards");
      std::erase_if(name, [](char letter) { return letter == '"' || letter == '\''; });
      terms_.files.push_back({hash_file_name(name.c_str()), {}});
      if (scanner colon = input_; colon.skip_blanks().consume(":")) {
        input_ = colon.skip_blanks();
        terms_.files.back().lines = parse_ranges("line");
      }
      scanner lookahead = input_;
      lookahead.consume_any(" \t\r\n,");
      name = lookahead.consume_until(delimiters);
      if (!has_extension(name)) return;
      input_ = lookahead;
    }
  }

  // ".x", ".y" and ".z" belong to a coordinate term.
  static bool has_extension(std::string_view name) {
    scanner prefix(name);
    if (!prefix.consume_one_of({"blockidx.", "threadidx.", "block.", "thread."}).empty() &&
        prefix.is_at_any(axis_names)) {
      return false;
    }
    const auto starts_extension = [](char dot, char next) { return dot == '.' && is_letter(next); };
    return std::ranges::adjacent_find(name, starts_extension) != name.end();
  }

  scanner input_;
  filter_terms terms_;
  std::set<std::string> names_;
  std::string open_list_;  // the name of the previous term, if it can be continued
};

// Returns the threads for which `thread / unit % count` is in one of the ranges of `term`.
std::bitset<max_block_threads> select_threads(filter_terms& terms, const char* term, u32 unit,
                                              u32 count) {
  std::bitset<max_block_threads> selected;
  if (terms.indices[term].empty()) return selected.set();
  for (const auto& [first, last] : terms.indices[term]) {
    if (first >= count) throw_error("there is no {} {}; the last is {}", term, first, count - 1);
    for (u32 thread = 0; thread < max_block_threads; ++thread) {
      const u32 index = thread / unit % count;
      if (index >= first && index <= last) selected.set(thread);
    }
  }
  return selected;
}

std::vector<source_range> select_source_ranges(filter_terms& terms) {
  std::vector<file_term> files = terms.files;
  range_list lines = terms.indices["line"];
  if (files.empty() && !lines.empty()) files.push_back({any_file, {}});
  const auto has_no_lines = [](const file_term& file) { return file.lines.empty(); };
  if (!lines.empty() && std::ranges::none_of(files, has_no_lines)) {
    throw_error("every file has lines of its own, so line would do nothing");
  }
  if (lines.empty()) lines.push_back({0, unbounded});
  std::vector<source_range> ranges;
  for (const file_term& file : files) {
    for (const auto& [first, last] : file.lines.empty() ? lines : file.lines) {
      ranges.push_back({file.id, clamp_to_u32(first), clamp_to_u32(last)});
    }
  }
  return ranges;
}

template <class Range>
u8 store_ranges(const std::vector<Range>& ranges, Range* table, const char* description) {
  if (ranges.size() > max_filter_ranges)
    throw_error("it has more than {} {}", max_filter_ranges, description);
  std::ranges::copy(ranges, table);
  return static_cast<u8>(ranges.size());
}

}  // namespace

record_filter parse_filter(const std::string& text) {
  record_filter filter;
  if (text == "all") return filter;
  filter_terms terms = filter_parser(text).parse();
  const auto threads = select_threads(terms, "thread", 1, max_block_threads) &
                       select_threads(terms, "warp", warp_lanes, max_block_warps) &
                       select_threads(terms, "lane", 1, warp_lanes);
  if (threads.none()) throw_error("no thread is in all of its thread, warp and lane ranges");
  for (u32 thread = 0; thread < max_block_threads; ++thread) {
    filter.table.lane_masks[thread / warp_lanes] |= u32{threads[thread]} << thread % warp_lanes;
  }
  if (terms.boxes) {
    std::ranges::copy(*terms.boxes, filter.table.boxes);
    filter.table.box_count = static_cast<u32>(terms.boxes->size());
  }
  filter.summary.by_thread = !threads.all() || terms.boxes;
  filter.summary.block_range_count =
      store_ranges(terms.indices["block"], filter.table.block_ranges, "block ranges");
  filter.summary.source_range_count = store_ranges(
      select_source_ranges(terms), filter.table.source_ranges, "files and line ranges");
  return filter;
}

}  // namespace gridlog::detail
