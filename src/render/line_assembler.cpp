#include "render/line_assembler.hpp"

#include <array>
#include <utility>

namespace gridlog::detail {

// Flattened because one thread calls this for every record.
[[gnu::flatten]] void line_assembler::add_message(const record_ref& record,
                                                  std::string_view message) {
  const bool is_typed_record = is_typed(record.source->site->kind);
  const bool is_new_launch = std::exchange(launch_, record.source->launch) != record.source->launch;
  if (is_typed_record || is_new_launch) end_partial_line();
  if (is_new_launch) {
    ++launch_count_;
    key_source_id_ = 0;
    is_partial_ = false;  // as at the start of a flush, or of a partition of a spilled log
  }
  const line_source producer = get_line_source(record);
  if (!has_open_line()) {
    first_source_id_ = producer.id;
  } else if (first_source_id_ != producer.id) {
    is_partial_ = true;
  }
  append_string(text_, message);
  last_record_ = record;
  if (is_typed_record || message.ends_with('\n'))
    end_line(producer, std::exchange(is_partial_, false) && !is_typed_record);
}

void line_assembler::flush() {
  end_partial_line();
  emit_batch();
}

line_source line_assembler::get_line_source(const record_ref& record) {
  if (record.source->site->has_key) {
    const i128 key = to_int128(get_record_key(*record.source, record.lane));
    if (std::exchange(key_, key) != key || key_source_id_ == 0) key_source_id_ = ++source_count_;
    return {key_source_id_, max_block_threads};
  }
  const std::pair block(record.source->launch, record.source->get_block_index());
  if (std::exchange(block_, block) != block) source_count_before_block_ = source_count_;
  const u32 thread = get_thread_index(*record.source, record.lane);
  if (thread_source_ids_[thread] <= source_count_before_block_)
    thread_source_ids_[thread] = ++source_count_;
  return {thread_source_ids_[thread], thread};
}

void line_assembler::end_partial_line() {
  if (!has_open_line()) return;
  end_line({}, true);
  is_partial_ = true;
}

void line_assembler::end_line(line_source producer, bool is_partial) {
  lines_.push_back({last_record_, producer, text_.size() - line_start_, is_partial});
  const packet& source = *last_record_.source;
  const auto phases = is_partial || source.site->has_key ? std::array<u32, 2>{}
                                                         : phases_[source.site].advance(source);
  const std::array<u64, 3> identity_suffix{source.site->id, launch_count_,
                                           std::bit_cast<u64>(phases)};
  append_string(text_, {reinterpret_cast<const char*>(&identity_suffix), sizeof identity_suffix});
  identity_ends_.push_back(line_start_ = text_.size());

  // Large enough to divide among threads, and small enough to stay in the cache.
  constexpr std::size_t batch_bytes = std::size_t{1} << 20;
  if (text_.size() >= batch_bytes) emit_batch();
}

[[gnu::noinline]] void line_assembler::emit_batch() {
  identities_.clear();
  for (std::size_t start = 0; const std::size_t end : identity_ends_) {
    identities_.push_back(get_view(text_).substr(0, end).substr(std::exchange(start, end)));
  }
  on_batch_(lines_, identities_);
  lines_.clear();
  identity_ends_.clear();
  text_.clear();
  line_start_ = 0;
}

}  // namespace gridlog::detail
