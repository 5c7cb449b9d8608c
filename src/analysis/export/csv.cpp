#include <fcntl.h>

#include <gridlog/error.hpp>

#include "analysis/export/export.hpp"
#include "analysis/export/fields.hpp"
#include "base/text.hpp"
#include "capture/capture_file.hpp"

namespace gridlog::detail {
namespace {

constexpr std::array<std::string_view, 12> fixed_columns{
    "rank",     "recorder", "device", "launch", "block", "thread",
    "sequence", "key",      "level",  "file",   "line",  "message"};

// Every row has a cell for each column, so past this many names the columns go by position.
constexpr std::size_t max_named_columns = 256;

// A spreadsheet skips leading blanks before it looks for a formula. A leading apostrophe is guarded
// too, so that taking one off always gives the text back.
bool needs_apostrophe(std::string_view text) {
  const std::size_t first = std::min(text.find_first_not_of(' '), text.size());
  return text.starts_with('\'') ||
         (first != text.size() && contains_character(text[first], "=+-@\t\r\n"));
}

void append_text(text_buffer& out, std::string_view text) {
  const bool escapes = text.contains('\0') || !is_utf8(text);
  append_string(out, needs_apostrophe(text) ? "\"'" : "\"");
  for (const char byte : text) {
    if (escapes && (byte == '\0' || byte == '\\' || (byte & 0x80) != 0)) {
      append_format(out, "\\x{:02x}", static_cast<u8>(byte));
    } else {
      if (byte == '"') out.push_back('"');
      out.push_back(byte);
    }
  }
  out.push_back('"');
}

// Readers such as pandas parse a column with empty cells or floats as float64. In such a column, an
// integer that float64 would round is guarded like text, so that it is never parsed as a number.
void append_integer(text_buffer& out, const value& integer, bool is_integer_column) {
  if (!is_integer_column && !is_exact_as_double(integer)) out.push_back('\'');
  append_integer_digits(out, integer);
}

void append_cell(text_buffer& out, const typed_value& cell, bool is_integer_column) {
  const argument_type type = cell.node->type;
  if (is_any_integer(type)) return append_integer(out, get_value(cell), is_integer_column);
  if (is_floating(type)) return append_exact(out, to_double(get_value(cell)));
  if (is_text(type) && get_value(cell).data == nullptr) return;
  const std::string text = argument(cell).text();
  const bool is_unquoted = type == argument_type::boolean || type == argument_type::pointer;
  is_unquoted ? append_string(out, text) : append_text(out, text);
}

}  // namespace

// A dump's columns have the names of its arguments, and other columns are named by position.
class csv_layout {
 public:
  explicit csv_layout(std::vector<const call_site_info*> sites) {
    std::ranges::sort(sites, {},
                      [](const call_site_info* site) { return get_source_order_key(*site); });
    if (!assign(sites, true)) assign(sites, false);
    integer_site_counts_.resize(names_.size());
    for (const call_site_info* site : sites) {
      const std::span<const u32> cells = get_cells(*site);
      for (std::size_t column = 0; column < cells.size(); ++column) {
        if (cells[column] != 0 && is_any_integer(site->arguments[cells[column] - 1].type)) {
          ++integer_site_counts_[column];
        }
      }
    }
    site_count_ = sites.size();
    are_all_keyed_ = std::ranges::all_of(sites, &call_site_info::has_key);
  }

  void write_header(const sink& out) const;
  void write_rows(const sorted_batch& log, std::span<const record_range> records,
                  const sink& out) const {
    const auto append_record = [&](text_buffer& text, const record_ref& row) {
      append_row(text, log, row);
    };
    detail::write_rows(log, records, append_record, out);
  }

 private:
  // For each column up to the site's last, 1 + the index of its argument there, or 0.
  [[nodiscard]] std::span<const u32> get_cells(const call_site_info& site) const {
    const auto cells = by_site_.find(site.id);
    if (cells == by_site_.end()) throw file_error("a capture file was replaced during the export");
    return cells->second;
  }

  void append_row(text_buffer& out, const sorted_batch& log, const record_ref& row) const;

  bool assign(std::span<const call_site_info* const> sites, bool uses_names) {
    names_.clear();
    by_site_.clear();
    for (const call_site_info* site : sites) {
      const auto [entry, is_new] = by_site_.try_emplace(site->id);
      for (u32 i = 0; is_new && i < site->get_arguments_without_key().size(); ++i) {
        assign_column(site->get_column_name(i, !uses_names), i, entry->second);
      }
      if (names_.size() > max_named_columns) return false;
    }
    return true;
  }

  void assign_column(std::string name, u32 argument, std::vector<u32>& cells) {
    for (;; name += '_') {
      const auto column =
          static_cast<std::size_t>(std::ranges::find(names_, name) - names_.begin());
      const bool is_occupied = column < cells.size() && cells[column] != 0;
      if (is_occupied || std::ranges::contains(fixed_columns, name)) continue;
      if (column == names_.size()) names_.push_back(name);
      cells.resize(std::max(cells.size(), column + 1));
      cells[column] = argument + 1;
      return;
    }
  }

  std::vector<std::string> names_;
  std::unordered_map<u64, std::vector<u32>> by_site_;
  std::vector<std::size_t> integer_site_counts_;  // for each column
  std::size_t site_count_ = 0;
  bool are_all_keyed_ = false;
};

void csv_layout::append_row(text_buffer& out, const sorted_batch& log,
                            const record_ref& row) const {
  const auto& [source, lane] = row;
  const call_site_info& site = *source->site;
  append_format(out, "{},{},{},{},{},{},{},", log.get_settings().rank,
                log.get_settings().recorder_index, log.get_device(), source->launch,
                source->get_block_index(), get_thread_index(*source, lane),
                log.get_sequence_number(*source, lane));
  if (site.has_key) append_integer(out, get_record_key(*source, lane), are_all_keyed_);
  append_format(out, ",{},", get_level_name(site.view.level));
  append_text(out, site.file);
  append_format(out, ",{},", site.view.line);
  text_buffer message;
  format_message(message, *source, lane);
  append_text(out, strip_newline(get_view(message)));
  const std::span<const u32> cells = get_cells(site);
  for (std::size_t column = 0; column < names_.size(); ++column) {
    out.push_back(',');
    if (column >= cells.size() || cells[column] == 0) continue;
    append_cell(out,
                get_member(site.arguments, get_column_cursor(*source, lane), cells[column] - 1),
                integer_site_counts_[column] == site_count_);
  }
  out.push_back('\n');
}

void csv_layout::write_header(const sink& out) const {
  text_buffer header;
  for (const std::string_view name : fixed_columns)
    append_format(header, "{}{}", header.size() == 0 ? "" : ",", name);
  for (const std::string& name : names_) {
    header.push_back(',');
    append_text(header, name);
  }
  header.push_back('\n');
  out.write(get_view(header));
}

csv_writer::csv_writer(const std::set<const call_site_info*>& sites, const sink& out)
    : layout_(std::make_unique<csv_layout>(std::vector(sites.begin(), sites.end()))) {
  layout_->write_header(out);
}

csv_writer::~csv_writer() = default;

void csv_writer::add(const capture_impl& records, const sink& out) const {
  for (const auto& log : records.segments) {
    log->for_each_partition(partition_constraint::records,
                            [&](const shared_sorted_batch& partition) {
                              layout_->write_rows(*partition, partition->get_ranges(), out);
                            });
  }
}

struct csv_directory::site_file {
  std::string path;
  csv_layout layout;
  u64 size = 0;

  // A log can have more sites than a process can have open files, so each call opens the file.
  void append(const std::function<void(const sink&)>& write_to) {
    const file_descriptor file(path, O_WRONLY | O_CREAT | (size == 0 ? O_TRUNC : 0));
    write_to([&](std::string_view text) {
      file.write_at(std::exchange(size, size + text.size()), text.data(), text.size());
    });
  }
};

csv_directory::csv_directory(std::filesystem::path path) : directory_(std::move(path)) {}
csv_directory::~csv_directory() = default;

csv_directory::site_file& csv_directory::find_or_create_file(const call_site_info& site,
                                                             const sink& list) {
  std::unique_ptr<site_file>& file = files_[site.id];
  if (file != nullptr) return *file;
  const std::string label =
      site.file.empty() ? "printf" : format_text("{}_{}", site.get_file_basename(), site.view.line);
  const std::string path = directory_.make_unique_stem("", label).string() + ".csv";
  check_not_capture_file(path);
  file = std::make_unique<site_file>(path, csv_layout({&site}));
  file->append([&](const sink& out) { file->layout.write_header(out); });
  list.write(format_text("{}: {}\n", path, escape_line(site.format)));
  return *file;
}

void csv_directory::add(const capture_impl& records, const sink& list) {
  const auto add_piece = [&](const shared_sorted_batch& partition) {
    std::unordered_map<const call_site_info*, large_vector<record_range>> rows_by_site;
    std::vector<const call_site_info*>
        sites;  // by first record, so that file names are deterministic
    const auto add_rows = [&](const call_site_info* site, const record_range& rows) {
      const auto [entry, is_new] = rows_by_site.try_emplace(site);
      if (is_new) sites.push_back(site);
      entry->second.push_back(rows);
    };
    for (const record_range& range : partition->get_ranges()) {
      const std::span<const packet> packets =
          partition->get_packets().subspan(range.first_packet, range.packet_count);
      if (std::ranges::count(packets, packets[0].site, &packet::site) == range.packet_count) {
        add_rows(packets[0].site, range);
        continue;
      }
      for_each_record(range, partition->get_packets(), [&](const packet& source, u32 lane) {
        add_rows(source.site, make_record_range(source, lane, partition->get_packets()));
      });
    }
    for (const call_site_info* site : sites) {
      site_file& file = find_or_create_file(*site, list);
      file.append(
          [&](const sink& out) { file.layout.write_rows(*partition, rows_by_site[site], out); });
    }
  };
  for (const auto& log : records.segments)
    log->for_each_partition(partition_constraint::records, add_piece);
}

}  // namespace gridlog::detail
