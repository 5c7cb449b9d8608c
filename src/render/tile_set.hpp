// Assigns each tile element of a batch to a matrix. It processes one packet at a time, which is
// several times faster than iterating over records in logical order.
//
// Without a key, there is one matrix per launch, name, block and step. A block barrier starts a
// step for the block, and a warp barrier starts one for that warp. A thread also starts a step for
// its own elements when it logs its first coordinates again, which indicates a loop without a
// barrier.
//
// With keys, there is one matrix per launch, name and key. If no two elements share a key, as in a
// grid-stride loop, all elements form one matrix.
#pragma once

#include "render/tile.hpp"

namespace gridlog::detail {

class tile_set {
 public:
  explicit tile_set(const render_context& context);

  // In both functions, `packet_index` is the index of a GRIDLOG_TILE packet in the batch.
  [[nodiscard]] bool has_unextracted_tile(std::size_t packet_index) const {
    for (std::size_t index = first_assignment_[packet_index];
         index != first_assignment_[packet_index + 1]; ++index) {
      if (tiles_[assignments_[index].tile] != nullptr) return true;
    }
    return false;
  }

  // Transfers ownership of the element's tile. Returns null if that tile was already extracted.
  std::unique_ptr<tile> extract_tile(std::size_t packet_index, u32 lane);

 private:
  class tile_series;

  // Lanes of one packet that belong to one tile.
  struct tile_assignment {
    std::size_t tile;
    u32 lanes;
  };

  std::size_t create_tile(std::string title);

  // `get_tile_index(lane, coordinates)` returns the index of an element's tile.
  template <class GetTile>
  void assign_to_tiles(const packet& source, GetTile get_tile_index);

  render_context context_;
  std::vector<std::unique_ptr<tile>> tiles_;
  std::vector<tile_assignment> assignments_;
  std::vector<std::size_t> first_assignment_;  // one per packet, plus an end index
};

}  // namespace gridlog::detail
