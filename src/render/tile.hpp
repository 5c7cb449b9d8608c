// The elements of one matrix, as the threads logged them.
#pragma once

#include <stdexcept>

#include "render/aggregate_view.hpp"
#include "render/tile_element.hpp"

namespace gridlog::detail {

// The bounding box of a set of elements.
struct tile_box {
  coordinates first{max_coordinate, max_coordinate};
  coordinates last{-max_coordinate - 1, -max_coordinate - 1};

  void expand_to(coordinates position) {
    first = {std::min(first.row, position.row), std::min(first.column, position.column)};
    last = {std::max(last.row, position.row), std::max(last.column, position.column)};
  }
};

// Which elements share a packet depends on scheduling, so the output must not depend on it.
class tile final : public aggregate_view {
 public:
  struct batch {
    const packet* source;
    u32 lanes;
    tile_box box{};
  };

  // `title` follows the name and the launch in the heading, as in "block 0 step 2".
  tile(const render_context& context, std::string title)
      : context_(context), title_(std::move(title)) {}

  // Each thread's elements must be added in that thread's program order.
  void add_batch(const batch& new_batch) {
    batches_.push_back(new_batch);
    box_.expand_to(new_batch.box.first);
    box_.expand_to(new_batch.box.last);
  }

  void set_step_ambiguous() { is_step_ambiguous_ = true; }

  std::size_t finalize_rows() override { return 1; }
  [[nodiscard]] std::size_t get_estimated_row_bytes() const override {
    return 256 * batches_.size();
  }
  const call_site_info& format_row(std::size_t row_index, text_buffer& out) const override;

  // Returns whether the cell count and the batch count are within the limits of `tile_grid`.
  [[nodiscard]] bool is_within_limits() const;

  // Returns, for example, "acc: launch 0 block 3 step 2".
  [[nodiscard]] std::string format_heading() const;

  [[nodiscard]] const render_context& get_context() const { return context_; }
  [[nodiscard]] std::span<const batch> get_batches() const { return batches_; }
  [[nodiscard]] const tile_box& get_box() const { return box_; }

  // Among the elements that satisfy `matches`, returns the first one from the lowest thread. At
  // least one element must match.
  template <class Predicate>
  [[nodiscard]] record_ref find_element(Predicate matches) const;

 private:
  void append_limit_error(text_buffer& out) const;

  render_context context_;
  std::string title_;
  large_vector<batch> batches_;
  tile_box box_;
  bool is_step_ambiguous_ = false;
};

// Calls `visit(lane, rank)` for each lane of `batch`, where `rank` is its rank in the packet.
template <class Visit>
void for_each_lane(const tile::batch& batch, Visit visit) {
  for (u32 remaining_lanes = batch.lanes; remaining_lanes != 0;
       remaining_lanes &= remaining_lanes - 1) {
    const auto lane = static_cast<u32>(std::countr_zero(remaining_lanes));
    visit(lane, get_lane_rank(*batch.source, lane));
  }
}

inline bool has_lower_thread(const record_ref& lhs, const record_ref& rhs) {
  return std::pair(lhs.source->get_block_index(), get_thread_index(*lhs.source, lhs.lane)) <
         std::pair(rhs.source->get_block_index(), get_thread_index(*rhs.source, rhs.lane));
}

template <class Predicate>
record_ref tile::find_element(Predicate matches) const {
  record_ref result{};
  for (const batch& candidate_batch : batches_) {
    for (u32 remaining_lanes = candidate_batch.lanes; remaining_lanes != 0;
         remaining_lanes &= remaining_lanes - 1) {
      const record_ref element{candidate_batch.source,
                               static_cast<u32>(std::countr_zero(remaining_lanes))};
      if (result.source != nullptr && !has_lower_thread(element, result)) break;
      if (matches(element)) result = element;
    }
  }
  if (result.source == nullptr) throw std::logic_error("a tile lacks an element that it counted");
  return result;
}

}  // namespace gridlog::detail
