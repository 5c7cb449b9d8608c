#include <cmath>

#include "analysis/export/export.hpp"
#include "analysis/export/fields.hpp"
#include "base/text.hpp"

namespace gridlog::detail {
namespace {

// Many readers hold every number as a double, which would silently round a larger one.
void append_json_integer(text_buffer& out, const value& integer) {
  const std::string_view quote = is_exact_as_double(integer) ? "" : "\"";
  append_string(out, quote);
  append_integer_digits(out, integer);
  append_string(out, quote);
}

void append_floating(text_buffer& out, double number) {
  const std::string_view quote = std::isfinite(number) ? "" : "\"";
  append_string(out, quote);
  append_exact(out, number);
  append_string(out, quote);
}

void append_json_text(text_buffer& out, std::string_view text) {
  if (is_utf8(text)) return append_json_string(out, text);
  append_string(out, R"({"hex":")");
  for (const char byte : text) append_format(out, "{:02x}", static_cast<u8>(byte));
  append_string(out, "\"}");
}

// `append_item` takes an index.
template <class AppendItem>
void append_list(text_buffer& out, std::size_t count, AppendItem append_item) {
  out.push_back('[');
  for (std::size_t i = 0; i < count; ++i) {
    if (i != 0) out.push_back(',');
    append_item(i);
  }
  out.push_back(']');
}

// Sets `is_truncated` if it, or any part of it, was over the length limit.
void append_value(text_buffer& out, const typed_value& typed, bool& is_truncated) {
  using type_tag = argument_type;
  const argument_type type = typed.node->type;
  const value scalar = get_value(typed);
  is_truncated = is_truncated || scalar.is_truncated;
  if (type == type_tag::unsupported ||
      ((is_text(type) || type == type_tag::span) && scalar.data == nullptr)) {
    return append_string(out, "null");
  }
  if (is_composite(type)) {
    return append_list(out, count_children(typed), [&](std::size_t i) {
      append_value(out, get_child(typed, i), is_truncated);
    });
  }
  if (is_any_integer(type)) return append_json_integer(out, scalar);
  if (is_floating(type)) return append_floating(out, to_double(scalar));
  if (type == type_tag::boolean) return append_string(out, scalar.bits != 0 ? "true" : "false");
  if (type == type_tag::pointer) return append_format(out, "\"{:#x}\"", scalar.bits);
  append_json_text(out, get_characters(typed));
}

// The members that all of a site's records share.
std::string format_site_members(const call_site_info& site) {
  text_buffer out;
  append_format(out, R"(,"level":"{}","file":)", get_level_name(site.view.level));
  append_json_string(out, site.file);
  append_format(out, R"(,"line":{},"format":)", site.view.line);
  append_json_string(out, site.format);
  if (site.kind == site_kind::dump) {
    append_string(out, R"(,"names":)");
    append_list(out, site.argument_names.size(),
                [&](std::size_t i) { append_json_string(out, site.argument_names[i]); });
  }
  append_string(out, R"(,"types":)");
  append_list(out, site.get_arguments_without_key().size(),
              [&](std::size_t i) { append_json_string(out, format_type_name(site.arguments[i])); });
  return fmt::to_string(out);
}

void append_json_row(text_buffer& out, const sorted_batch& log, const record_ref& row,
                     std::string_view site_members) {
  const auto& [source, lane] = row;
  const call_site_info& site = *source->site;
  append_format(
      out,
      R"({{"rank":{},"recorder":{},"device":{},"launch":{},"block":{},"thread":{},"sequence":{})",
      log.get_settings().rank, log.get_settings().recorder_index, log.get_device(), source->launch,
      source->get_block_index(), get_thread_index(*source, lane),
      log.get_sequence_number(*source, lane));
  if (site.has_key) {
    append_string(out, R"(,"key":)");
    append_json_integer(out, get_record_key(*source, lane));
  }
  append_string(out, site_members);
  append_string(out, R"(,"values":)");
  const column_cursor cursor = get_column_cursor(*source, lane);
  bool is_truncated = false;
  append_list(out, site.get_arguments_without_key().size(), [&](std::size_t i) {
    append_value(out, get_member(site.arguments, cursor, i), is_truncated);
  });
  append_string(out, is_truncated ? R"(,"cut":true,"message":)" : R"(,"message":)");
  text_buffer message;
  format_message(message, *source, lane);
  append_json_string(out, get_view(message));
  append_string(out, "}\n");
}

}  // namespace

void write_json_lines(const capture_impl& records, const sink& out) {
  for (const auto& log : records.segments) {
    std::unordered_map<const call_site_info*, std::string> site_members;
    for (const call_site_info* site : log->get_sites())
      site_members[site] = format_site_members(*site);
    log->for_each_partition(
        partition_constraint::records, [&](const shared_sorted_batch& partition) {
          const auto append_record = [&](text_buffer& text, const record_ref& row) {
            append_json_row(text, *partition, row, site_members.at(row.source->site));
          };
          write_rows(*partition, partition->get_ranges(), append_record, out);
        });
  }
}

}  // namespace gridlog::detail
