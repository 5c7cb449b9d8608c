#include <cstdio>
#include <gridlog/detail/host_print.hpp>

#include "config/settings.hpp"
#include "record/packet_body.hpp"
#include "session/process.hpp"

namespace gridlog::detail {
namespace {

std::shared_ptr<session> find_active_session() {
  process& current_process = process::get_instance();
  if (current_process.is_forked_child()) return nullptr;
  const std::scoped_lock lock(current_process.get_mutex());
  return current_process.get_active_session();
}

}  // namespace

void print_host_call(const char* format, const value* arguments) {
  std::vector<argument_type> types;
  for (const value* argument = arguments; argument->type != value{}.type; ++argument)
    types.push_back(argument->type);
  text_buffer text;
  printf_plan(format, types).format(text, [&](u32 index) { return arguments[index]; });
  std::fwrite(text.data(), 1, text.size(), stdout);
}

void print_host_call(const host_record& record) {
  const auto site = parse_site_metadata(record.site, {record.metadata, record.metadata_word_count});
  const std::shared_ptr<session> active_session = find_active_session();
  const configuration& settings =
      active_session != nullptr ? active_session->get_settings() : get_automatic_settings();
  if (active_session != nullptr && is_check(site->kind))
    active_session->get_collector().set_flag(&host_control_block::check_failed);
  if (is_filterable(site->kind) && site->view.level < settings.level) return;

  std::vector<u32> body(record.body_words + 1);  // never null, which denotes a null string
  record.fill(record.context, body.data());
  std::vector<u32> scratch;
  gather_strings(*site, 1, std::span(body).first(record.body_words), scratch);
  text_buffer text;
  if (!settings.parsed_prefix.empty())
    append_format(text, "[{}] host: ", get_level_name(site->view.level));
  site->message_plan.format(text, site->arguments, {body.data(), 1, body.data()});
  text.push_back('\n');
  std::fwrite(text.data(), 1, text.size(), stdout);
}

void print_and_abort() noexcept {
  if (const std::shared_ptr<session> active_session = find_active_session())
    active_session->print(extraction_mode::final);
  std::fflush(stdout);
  std::abort();
}

}  // namespace gridlog::detail
