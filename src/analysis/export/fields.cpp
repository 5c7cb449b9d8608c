#include "analysis/export/fields.hpp"

#include <cmath>
#include <nlohmann/json.hpp>

#include "render/render.hpp"

namespace gridlog::detail {
namespace {

// Each row is a record_range.
class row_view final : public aggregate_view {
 public:
  row_view(const sorted_batch& log, std::span<const record_range> records, const row_writer& row)
      : log_(log), records_(records), row_(row) {}

  std::size_t finalize_rows() override { return records_.size(); }
  [[nodiscard]] std::size_t get_estimated_row_bytes() const override { return entry_bytes_; }
  const call_site_info& format_row(std::size_t entry, text_buffer& out) const override {
    const record_range& range = records_[entry];
    for_each_record(range, log_.get_packets(),
                    [&](const packet& source, u32 lane) { row_(out, {&source, lane}); });
    return *log_.get_packets()[range.first_packet].site;
  }

 private:
  const sorted_batch& log_;
  std::span<const record_range> records_;
  const row_writer& row_;
  std::size_t entry_bytes_ = 200 * count_records(records_, log_.get_packets()) / records_.size();
};

}  // namespace

void append_json_string(text_buffer& out, std::string_view text) {
  append_string(
      out, nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace));
}

bool is_exact_as_double(const value& integer) {
  constexpr i128 limit = i128{1} << 53;
  const i128 number = to_int128(integer);
  return number < limit && number > (is_signed(integer.type) ? -limit : -1);
}

void append_exact(text_buffer& out, double number) {
  if (std::isnan(number)) return append_string(out, "NaN");
  if (std::isinf(number)) return append_string(out, number < 0 ? "-Infinity" : "Infinity");
  const std::size_t start = out.size();
  append_format(out, "{}", number);
  if (get_view(out).find_first_of(".e", start) == std::string_view::npos) append_string(out, ".0");
}

std::string get_characters(const typed_value& text_value) {
  std::string text = argument(text_value).text();
  if (get_value(text_value).is_truncated && text.ends_with(truncation_marker))
    text.resize(text.size() - truncation_marker.size());
  return text;
}

std::string format_type_name(const type_node& type) {
  static constexpr std::array names{
      "int32",       "uint32",      "int64",       "uint64",      "float32",     "float64",
      "pointer",     "string",      "string",      "unsupported", "int128",      "uint128",
      "bool",        "char",        "float16",     "bfloat16",    "float8_e4m3", "float8_e5m2",
      "float8_e8m0", "float6_e2m3", "float6_e3m2", "float4_e2m1", "vector",      "complex",
      "array",       "span",        "object"};
  static_assert(names.size() == static_cast<std::size_t>(argument_type::object) + 1);
  std::string name = names.at(static_cast<std::size_t>(type.type));
  for (const type_node& part : type.children)
    name += (&part == type.children.data() ? '<' : ',') + format_type_name(part);
  return is_composite(type.type) ? name + '>' : name;
}

void write_rows(const sorted_batch& log, std::span<const record_range> records,
                const row_writer& row, const sink& out) {
  render_log(log, std::make_unique<row_view>(log, records, row), out);
}

}  // namespace gridlog::detail
