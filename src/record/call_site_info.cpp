#include "record/call_site_info.hpp"

#include <algorithm>
#include <gridlog/device/writer/typed_site.hpp>

#include "format/dump_names.hpp"

namespace gridlog::detail {
namespace {

bool is_c_format_type(argument_type type) {
  return type <= argument_type::object64 && !is_composite(type) && type != argument_type::boolean &&
         type != argument_type::character && type != argument_type::long_double &&
         type != argument_type::key;
}

bool build_printf_plan(call_site_info& site, std::vector<argument_type> types) {
  const auto argument_count = static_cast<u32>(types.size() - (site.has_key ? 1 : 0));
  if (argument_count > max_arguments || !std::ranges::all_of(types, is_c_format_type)) return false;
  if (is_mark(site.kind) && argument_count != (site.kind == site_kind::replay_mark ? 2U : 1U))
    return false;
  std::vector<parameter> parameters(types.size());
  std::ranges::transform(types, parameters.begin(), [](auto type) { return parameter{type}; });
  site.check_result = bind_format(site.format.c_str(), parameters.data(), argument_count);
  site.plan = printf_plan(site.format.c_str(), std::span(types).first(argument_count));
  for (const argument_type type : types) {
    site.arguments.push_back({.type = type, .column_count = get_column_count(type)});
  }
  site.column_count = assign_columns(site.arguments);
  return true;
}

// Every typed record is one line, so a trailing newline in the format is removed.
std::string build_message_format(const call_site_info& site) {
  if (site.kind == site_kind::tile) return escape_braces(site.format) + "[{}][{}] = {}";
  if (site.kind == site_kind::line) return std::string(strip_newline(site.format));
  std::string format;
  if (site.kind == site_kind::dump) {
    for (const std::string& name : site.argument_names) {
      format.append(format.empty() ? "" : " ").append(escape_braces(name));
      format.append(name.empty() ? "{}" : "={}");
    }
    return format;
  }
  format = strip_newline(get_check_message(site.format.c_str()));
  return escape_braces(format_text("{}:{}: {} failed: {}{}", site.file, site.view.line,
                                   site.kind == site_kind::check ? "check" : "assertion",
                                   site.format.substr(0, site.format.find('\n')),
                                   format.empty() ? "" : ": ")) +
         format;
}

bool build_typed_plan(call_site_info& site, std::span<const argument_type> bytes) {
  auto types = read_types(bytes);
  if (!types || types->size() > max_arguments + (site.has_key ? 1 : 0)) return false;
  site.arguments = std::move(*types);
  site.column_count = assign_columns(site.arguments);
  const std::vector<brace_parameter> parameters =
      get_brace_parameters(site.get_arguments_without_key());
  const auto argument_count = static_cast<u32>(parameters.size());
  if (site.column_count > max_record_words ||
      (site.kind == site_kind::tile && !is_tile_signature(parameters.data(), argument_count)) ||
      bind_typed(site.kind, site.format.c_str(), parameters.data(), argument_count).error !=
          brace_error_code::none) {
    return false;
  }
  if (site.kind == site_kind::dump) {
    site.argument_names = parse_dump_names(site.format, site.arguments.size());
    site.argument_names.resize(argument_count);
  }
  site.message_plan = brace_plan(build_message_format(site), site.arguments);
  return true;
}

}  // namespace

std::unique_ptr<call_site_info> parse_site_metadata(u64 id, std::span<const u32> words) {
  metadata_header header{};
  if (words.size() <= metadata_header_words) return nullptr;
  std::memcpy(&header, words.data(), sizeof header);
  const site_traits traits = site_traits::unpack(header.traits);
  const bool is_header_valid =
      words.size() <= max_metadata_words && traits.kind <= site_kind::assertion &&
      traits.severity < level::off && header.type_bytes >= u32{traits.has_key} &&
      std::max({header.type_bytes, header.format_bytes, header.file_bytes}) < words.size_bytes();
  if (!is_header_valid || get_metadata_words(header) != words.size()) return nullptr;

  const auto* const bytes = reinterpret_cast<const char*>(&words[metadata_header_words]);
  std::vector<argument_type> types(header.type_bytes);
  std::transform(bytes, bytes + types.size(), types.begin(),
                 [](char byte) { return static_cast<argument_type>(byte); });
  auto site = std::make_unique<call_site_info>();
  site->id = id;
  site->kind = traits.kind;
  site->has_key = traits.has_key;
  site->format.assign(bytes + types.size(), header.format_bytes);
  site->file.assign(bytes + types.size() + header.format_bytes, header.file_bytes);
  site->view = {site->format, site->file, header.line, traits.severity};
  if (compute_site_id({header, types.data(), site->format.data(), site->file.data()}) != id)
    return nullptr;

  if (!(is_typed(site->kind) ? build_typed_plan(*site, types) : build_printf_plan(*site, types)) ||
      (site->has_key && !is_integer(site->arguments.back().type))) {
    return nullptr;
  }
  site->string_columns = get_slot_columns(site->arguments);
  if (site->string_columns.size() > max_record_words / get_word_count(max_string_bytes))
    return nullptr;
  site->file_hash = hash_file_name(site->file.c_str());
  site->metadata.assign(words.begin(), words.end());
  return site;
}

const call_site_info* site_table::find(u64 id) {
  if (last_site_ != nullptr && last_id_ == id) return last_site_;
  auto cached = cache_.find(id);
  if (cached == cache_.end()) {
    const std::scoped_lock lock(shared_->mutex);
    const auto registered = shared_->by_id.find(id);
    if (registered == shared_->by_id.end()) return nullptr;
    cached = cache_.emplace(id, registered->second.get()).first;
  }
  last_id_ = id;
  return last_site_ = cached->second;
}

void site_table::register_site(u64 id, std::span<const u32> words) {
  if (find(id) != nullptr) return;
  auto site = parse_site_metadata(id, words);
  const std::scoped_lock lock(shared_->mutex);
  if (site != nullptr) shared_->by_id.emplace(id, std::move(site));
}

}  // namespace gridlog::detail
