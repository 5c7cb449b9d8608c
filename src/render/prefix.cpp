#include "render/prefix.hpp"

namespace gridlog::detail {
namespace {

value get_field_number(prefix_field field, int device, const record_ref& record) {
  const auto& [source, lane] = record;
  switch (field) {
    case prefix_field::device: return {argument_type::int32, false, static_cast<u64>(device)};
    case prefix_field::launch: return make_unsigned_value(source->launch);
    case prefix_field::block: return make_unsigned_value(source->get_block_index());
    case prefix_field::thread: return make_unsigned_value(get_thread_index(*source, lane));
    case prefix_field::warp: return make_unsigned_value(source->warp);
    case prefix_field::lane: return make_unsigned_value(lane);
    case prefix_field::key: return get_record_key(*source, lane);
    default: return make_unsigned_value(source->site->view.line);
  }
}

void append_prefix_field(text_buffer& out, prefix_field field, const thread_set& threads) {
  const call_site_info& site = *threads.records[0].source->site;
  if (field == prefix_field::none) return;
  if (field == prefix_field::level) return append_string(out, get_level_name(site.view.level));
  if (field == prefix_field::where) return append_where_field(out, threads);
  if (field == prefix_field::file) return append_string(out, site.get_file_basename());
  if (threads.records.size() == 1) {
    return append_decimal(out, get_field_number(field, threads.device, threads.records[0]));
  }
  std::vector<i128> numbers;
  for (const record_ref& record : threads.records) {
    numbers.push_back(to_int128(get_field_number(field, threads.device, record)));
  }
  append_ranges(out, std::move(numbers));
}

}  // namespace

void append_prefix(text_buffer& out, const prefix_pattern& pattern, const thread_set& threads) {
  for (const prefix_pattern::step& step : pattern.get_steps()) {
    append_string(out, step.literal);
    if (!step.formatter) {
      append_prefix_field(out, step.field, threads);
      continue;
    }
    text_buffer text;
    append_prefix_field(text, step.field, threads);
    step.formatter->format(out, value{argument_type::string, false, text.size(), text.data()});
  }
}

}  // namespace gridlog::detail
