// A call site's metadata, parsed on the host.
#pragma once

#include <gridlog/device/writer/site.hpp>
#include <gridlog/record.hpp>
#include <mutex>
#include <unordered_map>

#include "format/brace_plan.hpp"
#include "format/printf_plan.hpp"

namespace gridlog::detail {

// Immutable and at a fixed address after construction, so captures read it without a lock.
struct call_site_info {
  u64 id = 0;
  site_kind kind = site_kind::c_format;
  bool has_key = false;
  std::string format;
  std::string file;
  u32 file_hash = any_file;  // the ID that filters compare
  gridlog::site view;
  std::vector<u32> metadata;
  std::vector<type_node> arguments;  // the key is last, if `has_key`
  std::vector<u32> string_columns;
  u32 column_count = 0;

  printf_plan plan;                         // unless the kind `is_typed`
  format_check_result check_result{};       // only a `printf` can have an error
  brace_plan message_plan;                  // if the kind `is_typed`
  std::vector<std::string> argument_names;  // dumps only

  [[nodiscard]] std::string_view get_file_basename() const {
    return view.file.substr(view.file.rfind('/') + 1);
  }

  // The table header of `argument`: its name in a dump, or else a name derived from its index.
  [[nodiscard]] std::string get_column_name(u32 argument, bool by_position = false) const {
    const bool is_named =
        !by_position && argument < argument_names.size() && !argument_names[argument].empty();
    return is_named ? argument_names[argument] : "value" + std::to_string(argument + 1);
  }

  [[nodiscard]] std::span<const type_node> get_arguments_without_key() const {
    return std::span(arguments).first(arguments.size() - (has_key ? 1 : 0));
  }
};

inline auto get_source_order_key(const call_site_info& site) {
  return std::tie(site.file, site.view.line, site.format, site.id);
}

inline u32 get_kind_bit(site_kind kind) { return 1U << static_cast<u32>(kind); }

// Returns null if the metadata in `words` is malformed or does not hash to `id`.
std::unique_ptr<call_site_info> parse_site_metadata(u64 id, std::span<const u32> words);

// Copies share their registered sites, and each copy may be used by a different thread.
class site_table {
 public:
  // Returns null if `id` is not registered.
  const call_site_info* find(u64 id);

  // Does nothing if the metadata in `words` is malformed or does not hash to `id`.
  void register_site(u64 id, std::span<const u32> words);

  // Keeps the sites alive.
  [[nodiscard]] std::shared_ptr<const void> get_owner() const { return shared_; }

 private:
  struct shared_registry {
    std::mutex mutex;
    std::unordered_map<u64, std::unique_ptr<call_site_info>> by_id;
  };

  std::shared_ptr<shared_registry> shared_ = std::make_shared<shared_registry>();
  std::unordered_map<u64, const call_site_info*> cache_;
  u64 last_id_ = 0;
  const call_site_info* last_site_ = nullptr;
};

}  // namespace gridlog::detail
