// Counts the differences of a comparison, and formats its report.
#pragma once

#include <map>

#include "analysis/value_match.hpp"
#include "order/sorted_batch.hpp"

namespace gridlog::detail {

// Two records at the same position in their runs. Either may have no source.
struct record_pair {
  record_ref first{};
  record_ref second{};
};

// A rebuild may have moved a call, or changed the types of its arguments.
inline auto get_call_identity(const call_site_info& site) {
  return std::tuple(site.kind, site.view.level, std::string_view(site.format), site.has_key,
                    site.arguments.size());
}

inline bool is_same_call(const call_site_info& first, const call_site_info& second) {
  return first.id == second.id || get_call_identity(first) == get_call_identity(second);
}

class diff_statistics {
 public:
  explicit diff_statistics(const compare_options& options) : options_(options) {}

  // These two count their records, and return whether they match.
  bool add(const record_pair& pair);
  // Counts nothing unless the packets have the same lanes and bits.
  bool add_if_equal(const packet& first, const packet& second);

  // `log` has the first of the records, or else the second.
  void set_first_difference(const record_pair& pair, const sorted_batch& log, bool by_key);
  [[nodiscard]] bool has_first_difference() const { return first_difference_.size() != 0; }

  [[nodiscard]] comparison finish(const report& first, const report& second) const;

 private:
  struct site_statistics {
    const call_site_info* site = nullptr;
    u64 compared = 0;
    u64 different = 0;
    u64 missing = 0;
    u64 extra = 0;
    match_statistics matches;

    [[nodiscard]] bool is_in_first_run() const { return compared + missing != 0; }
  };

  struct pairing {
    site_statistics* counts = nullptr;  // null if they are different calls
    bool has_same_types = false;
  };

  using site_pair = std::pair<const call_site_info*, const call_site_info*>;

  const pairing& get_pairing(const site_pair& sites);
  site_statistics& get_site_counts(const call_site_info& site);
  [[nodiscard]] std::vector<site_statistics> merge_moved_sites() const;
  void append_sites(text_buffer& out, std::span<const site_statistics> sites) const;
  void append_verdict(text_buffer& out, const comparison& result, u64 tolerated,
                      const report& first, const report& second) const;

  const compare_options& options_;
  std::unordered_map<u64, site_statistics>
      site_counts_;  // by id; that of the first run, where it has one
  std::map<site_pair, pairing> pairings_;
  site_pair recent_sites_{};
  const pairing* recent_pairing_ = nullptr;
  text_buffer first_difference_;
};

}  // namespace gridlog::detail
