#include "analysis/diff_statistics.hpp"

#include "analysis/call_text.hpp"
#include "base/text.hpp"

namespace gridlog::detail {
namespace {

bool are_same_types(std::span<const type_node> first, std::span<const type_node> second) {
  return std::ranges::equal(first, second, [](const type_node& a, const type_node& b) {
    return a.type == b.type && a.length == b.length && are_same_types(a.children, b.children);
  });
}

std::string describe_losses(const report& summary) {
  if (summary.lost() != 0) return "lost " + format_count(summary.lost(), "record");
  if (summary.incomplete) return "is incomplete";
  return summary.fault.empty() ? "may have lost records" : "ended in a fault";
}

}  // namespace

diff_statistics::site_statistics& diff_statistics::get_site_counts(const call_site_info& site) {
  return site_counts_.try_emplace(site.id, site_statistics{&site}).first->second;
}

const diff_statistics::pairing& diff_statistics::get_pairing(const site_pair& sites) {
  if (std::exchange(recent_sites_, sites) == sites) return *recent_pairing_;
  const auto [entry, is_new] = pairings_.try_emplace(sites);
  const auto& [first_site, second_site] = sites;
  if (is_new && is_same_call(*first_site, *second_site)) {
    entry->second = {&get_site_counts(*first_site),
                     are_same_types(first_site->arguments, second_site->arguments)};
  }
  return *(recent_pairing_ = &entry->second);
}

bool diff_statistics::add_if_equal(const packet& first, const packet& second) {
  if (first.lane_mask != second.lane_mask || first.body_words != second.body_words) return false;
  const pairing& sites = get_pairing({first.site, second.site});
  if (!sites.has_same_types ||
      !std::equal(first.body, first.body + first.body_words, second.body)) {
    return false;
  }
  sites.counts->compared += count_records_in(first);
  return true;
}

bool diff_statistics::add(const record_pair& pair) {
  const packet* const first = pair.first.source;
  const packet* const second = pair.second.source;
  site_statistics* const counts = first != nullptr && second != nullptr
                                      ? get_pairing({first->site, second->site}).counts
                                      : nullptr;
  if (counts == nullptr) {
    if (first != nullptr) ++get_site_counts(*first->site).missing;
    if (second != nullptr) ++get_site_counts(*second->site).extra;
    return false;
  }
  const bool agree = match_arguments(pair.first, pair.second, options_, counts->matches);
  ++counts->compared;
  counts->different += agree ? 0 : 1;
  return agree;
}

void diff_statistics::set_first_difference(const record_pair& pair, const sorted_batch& log,
                                           bool by_key) {
  text_buffer& out = first_difference_;
  const auto& [source, lane] = pair.first.source != nullptr ? pair.first : pair.second;
  append_string(out, "first difference: ");
  append_string(out, format_launch_name(log.get_settings(), log.get_device(), source->launch));
  if (by_key) {
    append_format(out, " key {}\n", to_int128(get_record_key(*source, lane)));
  } else {
    append_format(out, " block {} thread {} sequence {}\n", source->get_block_index(),
                  get_thread_index(*source, lane), log.compute_sequence_number(*source, lane));
  }
  for (const auto& [mark, record] : {std::pair('<', pair.first), std::pair('>', pair.second)}) {
    if (record.source == nullptr) {
      append_format(out, "{} no record\n", mark);
    } else {
      append_format(out, "{} {}: {}\n", mark, format_call_location(*record.source->site),
                    format_message_line(record, 400));
    }
  }
  if (pair.first.source != nullptr && pair.second.source != nullptr &&
      is_same_call(*pair.first.source->site, *pair.second.source->site)) {
    append_mismatches(out, pair.first, pair.second, options_);
  }
}

// A call that moved has two ids, and its extra records were counted under the second. They go to
// the nearest call of the first run that could be the same.
std::vector<diff_statistics::site_statistics> diff_statistics::merge_moved_sites() const {
  std::unordered_map<u64, site_statistics> merged = site_counts_;
  std::multimap<std::string_view, const site_statistics*> of_first_run;
  for (const auto& [id, entry] : site_counts_) {
    if (entry.is_in_first_run()) of_first_run.emplace(entry.site->format, &entry);
  }
  for (const auto& [id, entry] : site_counts_) {
    if (entry.is_in_first_run()) continue;
    const auto distance = [&line = entry.site->view.line](const site_statistics* second_site) {
      return std::pair(std::abs(static_cast<long long>(second_site->site->view.line) - line),
                       second_site->site->id);
    };
    const site_statistics* nearest = nullptr;
    for (auto [at, end] = of_first_run.equal_range(entry.site->format); at != end; ++at) {
      if (!is_same_call(*entry.site, *at->second->site)) continue;
      if (nearest == nullptr || distance(at->second) < distance(nearest)) nearest = at->second;
    }
    if (nearest != nullptr)
      merged.at(nearest->site->id).extra += std::exchange(merged.at(id).extra, 0);
  }
  std::vector<site_statistics> sites;
  for (const auto& [id, entry] : merged) {
    if (entry.compared + entry.missing + entry.extra != 0) sites.push_back(entry);
  }
  std::ranges::sort(sites, {},
                    [](const site_statistics& entry) { return get_source_order_key(*entry.site); });
  return sites;
}

void diff_statistics::append_sites(text_buffer& out, std::span<const site_statistics> sites) const {
  constexpr std::size_t max_listed_sites = 10;
  std::map<std::string, u32> call_counts;
  for (const site_statistics& entry : sites) ++call_counts[format_call_location(*entry.site)];
  std::vector<std::pair<std::string, const site_statistics*>> rows;
  std::size_t width = 4;
  for (const site_statistics& entry : sites) {
    if (sites.size() > max_listed_sites && entry.different + entry.missing + entry.extra == 0)
      continue;
    std::string label = format_call_location(*entry.site);
    if (call_counts[label] > 1 && !entry.site->file.empty())
      label += format_text(" \"{}\"", escape_line(entry.site->format, 24));
    width = std::max(width, count_code_points(label));
    rows.emplace_back(std::move(label), &entry);
  }
  const auto append_table_row = [&](const auto&... cells) {
    append_format(out, "{1:<{0}} {2:>10} {3:>10} {4:>10} {5:>10} {6:>10}\n", width, cells...);
  };
  out.push_back('\n');
  append_table_row("site", "compared", "different", "missing", "extra", "most ULPs");
  for (const auto& [label, entry] : rows) {
    const u64 ulps = entry->matches.max_ulps;
    append_table_row(label, entry->compared, entry->different, entry->missing, entry->extra,
                     ulps == 0 ? "-" : std::to_string(ulps));
  }
  if (rows.size() != sites.size())
    append_format(out, "and {} with no difference\n",
                  format_count(sites.size() - rows.size(), "site"));
  out.push_back('\n');
}

void diff_statistics::append_verdict(text_buffer& out, const comparison& result, u64 tolerated,
                                     const report& first, const report& second) const {
  const std::string records = format_count(result.compared, "record");
  if (result.differs()) {
    append_format(out, "different: {} changed, {} only in {}, {} only in {}; {} compared\n",
                  result.different, result.missing, options_.first_name, result.extra,
                  options_.second_name, records);
  } else if (!result.whole) {
    append_format(out, "undecided: no difference in {}\n", records);
  } else if (tolerated != 0) {
    append_format(out, "within tolerance: {}, with {} not exactly equal\n", records,
                  format_count(tolerated, "number"));
  } else {
    append_format(out, "identical: {}\n", records);
  }
  if (!first.ok()) append_format(out, "{} {}\n", options_.first_name, describe_losses(first));
  if (!second.ok()) append_format(out, "{} {}\n", options_.second_name, describe_losses(second));
  if (result.differs() && !result.whole) {
    append_string(out,
                  "a lost record shifts the rest of its thread, which may be all that differs\n");
  }
}

comparison diff_statistics::finish(const report& first, const report& second) const {
  const std::vector<site_statistics> sites = merge_moved_sites();
  comparison result{.whole = first.ok() && second.ok()};
  u64 tolerated = 0;
  for (const site_statistics& entry : sites) {
    result.compared += entry.compared;
    result.different += entry.different;
    result.missing += entry.missing;
    result.extra += entry.extra;
    tolerated += entry.matches.tolerated;
  }
  text_buffer out;
  append_string(out, get_view(first_difference_));
  if (result.differs()) append_sites(out, sites);
  append_verdict(out, result, tolerated, first, second);
  result.text = fmt::to_string(out);
  return result;
}

}  // namespace gridlog::detail
