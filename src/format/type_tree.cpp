#include "format/type_tree.hpp"

#include <gridlog/device/arguments/typed_fields.hpp>
#include <string>

#include "format/brace_plan.hpp"

namespace gridlog::detail {
namespace {

class type_reader {
 public:
  explicit type_reader(std::span<const argument_type> bytes) : remaining_(bytes) {}

  [[nodiscard]] bool has_more() const { return is_valid_ && !remaining_.empty(); }
  [[nodiscard]] bool is_valid() const { return is_valid_; }

  type_node read_node(u32 depth) {
    type_node node{.type = static_cast<argument_type>(read_byte())};
    check_condition(depth <= max_type_depth && node.type <= argument_type::object &&
                    node.type != argument_type::wide_string &&
                    node.type != argument_type::unsupported);
    if (!is_valid_) return {};
    if (node.type == argument_type::object) {
      read_object(node, depth);
    } else if (node.type == argument_type::span) {
      node.children.push_back(read_node(depth + 1));
      check_condition(get_slot_columns(node.children).empty());
    } else if (is_composite(node.type)) {
      node.length = read_byte();
      node.children.push_back(read_node(depth + 1));
      node.column_count = node.length * node.children[0].column_count;
      check_condition(node.type != argument_type::complex || node.length == 2);
    } else {
      node.column_count = get_column_count(node.type);
    }
    check_condition(node.column_count != 0 && node.column_count <= max_record_words);
    return is_valid_ ? node : type_node{};
  }

 private:
  void check_condition(bool condition) { is_valid_ = is_valid_ && condition; }

  u32 read_byte() {
    check_condition(!remaining_.empty());
    if (!is_valid_) return 0;
    return static_cast<u32>(std::exchange(remaining_, remaining_.subspan(1)).front());
  }

  void read_object(type_node& node, u32 depth) {
    const u32 member_count = read_byte();
    const u32 length_low_byte = read_byte();
    std::string format(length_low_byte | read_byte() << 8, '\0');
    for (char& character : format) character = static_cast<char>(read_byte());
    check_condition(member_count <= max_arguments);
    while (is_valid_ && node.children.size() != member_count)
      node.children.push_back(read_node(depth + 1));
    node.column_count = assign_columns(node.children);
    check_condition(
        is_valid_ &&
        bind_braces(format.c_str(), get_brace_parameters(node.children).data(), member_count)
                .error == brace_error_code::none);
    if (is_valid_) node.plan = std::make_shared<brace_plan>(format, node.children);
  }

  std::span<const argument_type> remaining_;
  bool is_valid_ = true;
};

void add_slot_columns(const type_node& node, u32 base_column, std::vector<u32>& column_indices) {
  if (is_text(node.type) || node.type == argument_type::span)
    return column_indices.push_back(base_column);
  for (const type_node& child : node.children) {
    for (u32 i = 0; i < std::max(node.length, 1U); ++i) {
      add_slot_columns(child, base_column + child.first_column + i * child.column_count,
                       column_indices);
    }
  }
}

}  // namespace

std::optional<std::vector<type_node>> read_types(std::span<const argument_type> bytes) {
  type_reader reader(bytes);
  std::vector<type_node> types;
  while (reader.has_more()) types.push_back(reader.read_node(1));
  return reader.is_valid() ? std::optional(std::move(types)) : std::nullopt;
}

u32 assign_columns(std::span<type_node> types) {
  u32 total_columns = 0;
  for (type_node& node : types)
    node.first_column = std::exchange(total_columns, total_columns + node.column_count);
  return total_columns;
}

std::vector<u32> get_slot_columns(std::span<const type_node> types) {
  std::vector<u32> column_indices;
  for (const type_node& node : types) add_slot_columns(node, node.first_column, column_indices);
  return column_indices;
}

std::vector<brace_parameter> get_brace_parameters(std::span<const type_node> types) {
  std::vector<brace_parameter> parameters;
  for (const type_node& node : types) {
    const type_node* element = &node;
    while (is_composite(element->type) && element->plan == nullptr)
      element = element->children.data();
    parameters.push_back({node.type, element->type});
  }
  return parameters;
}

std::size_t count_children(const typed_value& parent) {
  const type_node& node = *parent.node;
  if (node.type == argument_type::object) return node.children.size();
  if (node.type != argument_type::span) return node.length;
  const value items = get_value(parent);
  return items.data == nullptr ? 0 : items.bits / (sizeof(u32) * node.children[0].column_count);
}

typed_value get_child(const typed_value& parent, std::size_t index) {
  const type_node& node = *parent.node;
  if (node.type == argument_type::object) return get_member(node.children, parent.cursor, index);
  column_cursor items = parent.cursor;
  if (node.type == argument_type::span) {
    items = {static_cast<const u32*>(get_value(parent).data), 1, items.body};
  }
  return {node.children.data(),
          advance_columns(items, static_cast<u32>(index) * node.children[0].column_count)};
}

}  // namespace gridlog::detail
