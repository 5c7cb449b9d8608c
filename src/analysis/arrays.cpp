#include "analysis/arrays.hpp"

#include <unordered_map>

#include "analysis/tile_arrays.hpp"
#include "base/thread_pool.hpp"

namespace gridlog::detail {
namespace {

template <class Number>
Number convert_number(const value& argument) {
  if constexpr (std::is_same_v<Number, float>) {
    return to_float(argument);
  } else if constexpr (std::is_same_v<Number, double>) {
    return to_double(argument);
  } else {
    return static_cast<Number>(argument.bits);
  }
}

}  // namespace

site_summary summarize_site(const record& logged) {
  const call_site_info& site = *logged.get_packet().site;
  site_summary summary{site.id, site.format, site.file, site.view.line, site.view.level, {}};
  for (u32 i = 0; i < logged.size(); ++i) {
    std::string name = site.get_column_name(i);
    while (std::ranges::contains(summary.names, name)) name += '_';
    summary.names.push_back(std::move(name));
  }
  return summary;
}

struct site_index::site_records {
  struct batch_rows {
    const sorted_batch* log;
    std::size_t first_row;
  };

  [[nodiscard]] const call_site_info& get_site() const { return *rows[0].source->site; }

  [[nodiscard]] const sorted_batch& get_batch_of_row(std::size_t row) const {
    return *std::prev(std::ranges::upper_bound(batches, row, {}, &batch_rows::first_row))->log;
  }

  // `fill` must not throw.
  template <class Fill>
  void for_each_row(Fill fill) const {
    parallel_for_chunks(
        get_chunk_count(rows.size() / 4, batches[0].log->get_settings().host_threads), rows.size(),
        [&](std::size_t /*share*/, std::size_t first, std::size_t end) {
          for (; first != end; ++first) fill(first, rows[first]);
        });
  }

  [[nodiscard]] bool fill_array(const type_node& type, std::string_view name,
                                const array_allocator& allocate) const {
    std::vector<std::size_t> shape{rows.size()};
    const type_node* number = &type;
    bool is_complex = false;
    for (; number->length != 0; number = number->children.data()) {
      is_complex = number->type == argument_type::complex && is_floating(number->children[0].type);
      if (!is_complex) shape.push_back(number->length);
    }
    if (!has_array_type(number->type)) return false;
    const u32 count = type.column_count / number->column_count;
    visit_array_type(number->type, [&]<class Number>(Number /*zero*/, std::string_view code) {
      if (is_complex) code = sizeof(Number) == sizeof(float) ? "<c8" : "<c16";
      auto* const cells = static_cast<Number*>(allocate(name, code, shape));
      for_each_row([&](std::size_t row, const record_ref& source_record) {
        column_cursor cursor = advance_columns(
            get_column_cursor(*source_record.source, source_record.lane), type.first_column);
        for (u32 i = 0; i < count; ++i, cursor = advance_columns(cursor, number->column_count)) {
          cells[row * count + i] =
              convert_number<Number>(load_number(number->type, cursor.first_word, cursor.stride));
        }
      });
    });
    return true;
  }

  large_vector<record_ref> rows;
  std::vector<batch_rows> batches;
  std::size_t max_row_count = 0;
};

site_index::site_index(const capture& records) {
  std::unordered_map<u64, site_records> by_id;
  const call_site_info* last_site = nullptr;
  site_records* current = nullptr;
  const auto get_site_records = [&](const packet& source) -> site_records& {
    if (current == nullptr || last_site != source.site) current = &by_id[source.site->id];
    last_site = source.site;
    return *current;
  };
  const auto& logs = records.get_impl().segments;
  for (const auto& log : logs) {
    for (const packet& source : log->load_sorted_batch().get_packets())
      get_site_records(source).max_row_count += count_records_in(source);
  }
  for (auto& [id, entry] : by_id) entry.rows.reserve(entry.max_row_count);
  for (const auto& segment : logs) {
    const sorted_batch* const log = &segment->load_sorted_batch();
    for (const record_range& run : log->get_ranges()) {
      for_each_record(run, log->get_packets(), [&](const packet& source, u32 lane) {
        site_records& target = get_site_records(source);
        if (target.batches.empty() || target.batches.back().log != log) {
          target.batches.push_back({log, target.rows.size()});
        }
        target.rows.push_back({&source, lane});
      });
    }
  }
  for (auto& [id, entry] : by_id) {
    if (!entry.rows.empty()) sites_.push_back(std::move(entry));
  }
  std::ranges::sort(
      sites_, {}, [](const site_records& entry) { return get_source_order_key(entry.get_site()); });
}

site_index::~site_index() = default;

std::size_t site_index::get_site_count() const { return sites_.size(); }
std::size_t site_index::get_row_count(std::size_t site) const {
  return sites_.at(site).rows.size();
}

record site_index::get_record(std::size_t site, std::size_t row) const {
  const record_ref& current = sites_.at(site).rows.at(row);
  return {sites_[site].get_batch_of_row(row), *current.source, current.lane};
}

bool site_index::fill_argument(std::size_t site, u32 index, const array_allocator& allocate) const {
  const site_records& records = sites_.at(site);
  return records.fill_array(records.get_site().arguments.at(index), {}, allocate);
}

void site_index::fill_coordinates(std::size_t site, const array_allocator& allocate) const {
  const site_records& records = sites_.at(site);
  // A log's first sequence number allocates, and so may throw.
  for (const auto& rows : records.batches)
    static_cast<void>(get_record(site, rows.first_row).sequence());
  const std::size_t shape[] = {records.rows.size()};
  const auto fill = [&](std::string_view name, auto get_number) {
    auto* const cells = static_cast<long long*>(allocate(name, "<i8", shape));
    records.for_each_row([&](std::size_t row, const record_ref& source_record) {
      cells[row] = static_cast<long long>(get_number(
          record(records.get_batch_of_row(row), *source_record.source, source_record.lane)));
    });
  };
  fill("device", std::mem_fn(&record::device));
  fill("launch", std::mem_fn(&record::launch));
  fill("block", std::mem_fn(&record::block));
  fill("thread", std::mem_fn(&record::thread));
  fill("sequence", std::mem_fn(&record::sequence));
  if (!records.get_site().has_key ||
      !records.fill_array(records.get_site().arguments.back(), "key", allocate)) {
    fill("key", [](const record& /*any*/) { return 0; });
  }
}

void fill_tiles(const capture& records, const array_allocator& allocate,
                const std::function<void(const tile_summary&)>& finish) {
  for_each_tile(records.get_impl(), [&](const tile& source, const tile_grid& grid) {
    const std::size_t shape[] = {grid.get_row_count(), grid.get_column_count()};
    const auto fill = [&](std::string_view name, std::string_view code, auto get_cell_number) {
      auto* const cells = static_cast<decltype(get_cell_number(0))*>(allocate(name, code, shape));
      for (u32 index = 0; index < shape[0] * shape[1]; ++index)
        cells[index] = get_cell_number(index);
    };
    visit_cell_numbers(source, grid,
                       [&](std::string_view code, auto number) { fill("values", code, number); });
    fill("holes", "|b1", [&](u32 index) { return !grid.get_element(index); });
    fill("conflicts", "|b1", [&](u32 index) { return grid.has_conflict(index); });
    const coordinates first = source.get_box().first;
    finish({source.get_batches()[0].source->site->format, source.format_heading(), first.row,
            first.column});
  });
}

}  // namespace gridlog::detail
