// Joins messages into lines for collapsing, and passes the lines to a callback in batches.
#pragma once

#include <functional>
#include <map>

#include "order/order.hpp"

namespace gridlog::detail {

// The thread or key that produced a line.
struct line_source {
  static constexpr u32 slot_count = max_block_threads + 1;

  u64 id = 0;          // unique; 0 for text without a terminating newline
  u32 slot_index = 0;  // reused only after this source has produced its last line
};

struct assembled_line {
  record_ref last_record;
  line_source source;
  std::size_t text_bytes;  // length of the text at the start of the line's identity
  bool is_partial;         // printf text that is not one thread's complete line; never collapsed
};

class line_assembler {
 public:
  // Lines that are not partial are equal if their identities are equal.
  using batch_callback = std::function<void(std::span<const assembled_line>,
                                            std::span<const std::string_view> identities)>;

  explicit line_assembler(batch_callback on_batch) : on_batch_(std::move(on_batch)) {}

  // Records must be added in output order.
  void add_message(const record_ref& record, std::string_view message);

  // Ends the open line, and emits all buffered lines.
  void flush();

 private:
  [[nodiscard]] bool has_open_line() const { return text_.size() != line_start_; }
  line_source get_line_source(const record_ref& record);
  void end_partial_line();
  void end_line(line_source producer, bool is_partial);
  void emit_batch();

  batch_callback on_batch_;
  std::vector<assembled_line> lines_;
  std::vector<std::size_t> identity_ends_;  // offsets in `text_`
  std::vector<std::string_view> identities_;
  text_buffer text_;

  u64 launch_ = ~u64{0};
  u64 launch_count_ = 0;
  std::pair<u64, u64> block_;                              // launch and block index
  std::map<const call_site_info*, phase_tracker> phases_;  // phase counters per site
  u64 source_count_ = 0;
  u64 source_count_before_block_ = 0;
  std::vector<u64> thread_source_ids_ = std::vector<u64>(max_block_threads);
  u64 key_source_id_ = 0;
  i128 key_ = 0;

  std::size_t line_start_ = 0;
  u64 first_source_id_ = 0;
  record_ref last_record_{};
  bool is_partial_ = false;
};

}  // namespace gridlog::detail
