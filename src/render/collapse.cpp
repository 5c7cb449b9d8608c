#include "render/collapse.hpp"

#include <array>
#include <unordered_map>

#include "render/aggregate_view.hpp"
#include "render/line_assembler.hpp"
#include "render/render.hpp"

namespace gridlog::detail {

class collapsed_lines::builder {
 public:
  explicit builder(collapsed_lines& view) : view_(view), lines_(view.lines_) {
    // Reserved pages cost nothing until they are written, while each reallocation copies the
    // vector.
    lines_.reserve(view.context_.log.size());
    view.records_.reserve(view.context_.log.size());
  }

  void add_line(const assembled_line& assembled, std::string_view identity, text_entry& entry) {
    const std::string_view text = identity.substr(0, assembled.text_bytes);
    const std::size_t index =
        assembled.is_partial ? create_line(text) : find_or_create_line(assembled, text, entry);
    append_node(view_.records_, lines_[index].records, assembled.last_record);
    if (assembled.source.id == 0) return;
    const auto [previous_source_id, previous_line] =
        std::exchange(latest_lines_[assembled.source.slot_index], {assembled.source.id, index});
    const linked_list& predecessors = lines_[index].predecessors;
    if (previous_source_id == assembled.source.id &&
        (predecessors.last == no_index || edges_[predecessors.last].item != previous_line)) {
      append_node(edges_, lines_[index].predecessors, previous_line);
    }
  }

  void add_view_item(const record_range& item) { view_items_.emplace(create_line({}), item); }

  // Depth-first topological sort: emits each line after its predecessors.
  large_vector<record_range> sort_lines(std::size_t view_index) {
    max_rows_per_item_ = (std::size_t{32} << 10) / view_.get_estimated_row_bytes() + 1;
    large_vector<record_range> items;
    std::vector<bool> visited(lines_.size());
    std::vector<std::size_t> stack;
    for (std::size_t root = 0; root < lines_.size(); ++root) {
      for (std::size_t next = root;;) {
        if (next != no_index && !visited[next]) {
          visited[next] = true;
          stack.push_back(next);
        }
        if (stack.empty()) break;
        std::size_t& edge = lines_[stack.back()].predecessors.first;
        next = edge == no_index ? no_index : edges_[std::exchange(edge, edges_[edge].next)].item;
        if (next != no_index) continue;
        emit_line(stack.back(), view_index, items);
        stack.pop_back();
      }
    }
    return items;
  }

 private:
  struct source_line {
    u64 source_id;
    std::size_t line_index;
  };

  template <class Item>
  static void append_node(large_vector<list_node<Item>>& nodes, linked_list& list,
                          const Item& item) {
    (list.last == no_index ? list.first : nodes[list.last].next) = nodes.size();
    list.last = nodes.size();
    nodes.push_back({item, no_index});
  }

  std::size_t create_line(std::string_view text) {
    lines_.push_back({.text = text});
    return lines_.size() - 1;
  }

  std::size_t find_or_create_line(const assembled_line& assembled, std::string_view text,
                                  text_entry& entry) {
    if (entry.first_line == no_index) entry.first_line = create_line(text);
    if (std::exchange(entry.latest_source_id, assembled.source.id) != assembled.source.id ||
        assembled.last_record.source->site->has_key) {
      return entry.latest_line = entry.first_line;
    }
    if (lines_[entry.latest_line].next_occurrence == no_index) {
      const std::size_t new_index = create_line(text);
      lines_[entry.latest_line].next_occurrence = new_index;
    }
    return entry.latest_line = lines_[entry.latest_line].next_occurrence;
  }

  void emit_line(std::size_t index, std::size_t view_index, large_vector<record_range>& items) {
    if (lines_[index].records.first == no_index) return items.push_back(view_items_.at(index));
    if (items.empty() || get_view_index(items.back()) != view_index ||
        items.back().packet_count == max_rows_per_item_) {
      items.push_back(make_view_item(view_index, view_.order_.size(), 0));
    }
    ++items.back().packet_count;
    view_.order_.push_back(index);
  }

  collapsed_lines& view_;
  large_vector<line>& lines_;
  large_vector<list_node<std::size_t>> edges_;
  std::unordered_map<std::size_t, record_range> view_items_;
  std::array<source_line, line_source::slot_count> latest_lines_{};
  std::size_t max_rows_per_item_ = 0;
};

collapsed_lines::collapsed_lines(const render_context& context, large_vector<record_range>& items,
                                 std::size_t view_index)
    : context_(context), texts_(context.log.size(), context.log.get_settings().host_threads) {
  builder line_builder(*this);
  line_assembler assembler(
      [&](std::span<const assembled_line> batch, std::span<const std::string_view> identities) {
        texts_.intern_all(identities,
                          [&](std::size_t index, std::string_view identity, text_entry& entry) {
                            line_builder.add_line(batch[index], identity, entry);
                          });
      });
  for_each_message(
      context.log, items,
      [&](const record_ref& record, std::string_view message) {
        assembler.add_message(record, message);
      },
      [&](const record_range& view_item) {
        assembler.flush();
        line_builder.add_view_item(view_item);
      });
  assembler.flush();
  items = line_builder.sort_lines(view_index);
}

const call_site_info& collapsed_lines::format_row(std::size_t row_index, text_buffer& out) const {
  const line& row = lines_[order_[row_index]];
  std::vector<record_ref> records;
  for (std::size_t node = row.records.first; node != no_index; node = records_[node].next) {
    records.push_back(records_[node].item);
  }
  const thread_set threads{context_.log.get_device(), records};
  const call_site_info& site = *records.front().source->site;
  const bool is_typed_record = is_typed(site.kind);
  if (is_typed_record) append_prefix(out, context_.prefix, threads);
  if (records.size() != 1 && !(is_typed_record && context_.prefix.has_thread_field())) {
    append_where_field(out, threads);
    append_string(out, ": ");
  }
  append_string(out, row.text);
  if (is_typed_record) out.push_back('\n');
  return site;
}

}  // namespace gridlog::detail
