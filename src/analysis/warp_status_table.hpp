// Groups the warps of one launch by their last record.
#pragma once

#include <map>

#include "record/packet.hpp"

namespace gridlog::detail {

// Some of a launch's warps.
class warp_set {
 public:
  // Blocks come in order.
  void add(u64 block, u32 warps);

  void add(const warp_set& added);

  [[nodiscard]] u64 size() const;

  // "blocks 0-2 warps 0-3; block 3 warp 1"
  [[nodiscard]] std::string format_ranges() const;

 private:
  std::vector<std::pair<u64, u32>> blocks_;  // in order, with a bit for each warp
};

class warp_status_table {
 public:
  struct group {
    const call_site_info* site;
    std::string message;  // of a warp's lowest lane
    bool varies = false;  // the message is only the first warp's
    warp_set warps;
    std::optional<u32> lanes;  // where a warp's other lanes are elsewhere; 0 if that varies
  };

  explicit warp_status_table(const packet& first_packet);

  [[nodiscard]] u64 get_launch() const { return launch_; }
  [[nodiscard]] u64 get_block_count() const { return blocks_; }  // 0 if it is not known
  [[nodiscard]] u32 get_warps_per_block() const { return warps_in_block_; }

  // Call it for each block that logged, in order.
  void add(std::span<const packet> block);

  // The smallest first. A site has one for each of its messages, if those are few.
  [[nodiscard]] std::vector<group> get_groups() const;

  // In the blocks that did log.
  [[nodiscard]] const warp_set& get_missing_warps() const { return missing_warps_; }

  // The first and last of each range.
  [[nodiscard]] std::vector<std::pair<u64, u64>> get_missing_blocks() const;

 private:
  void add_part(const record_ref& lowest, u32 lanes, bool is_split);

  u64 launch_;
  u64 blocks_;
  u32 warps_in_block_;
  std::map<const call_site_info*, std::vector<group>> by_site_;
  warp_set missing_warps_;
  std::vector<std::pair<u64, u64>> missing_blocks_;
  u64 next_block_ = 0;
};

}  // namespace gridlog::detail
