// A capture's values in arrays that the caller provides.
#pragma once

#include <functional>
#include <gridlog/capture.hpp>
#include <memory>
#include <span>
#include <string>
#include <vector>

namespace gridlog::detail {

// Allocates a dense array. `type_code` is a NumPy dtype string.
using array_allocator = std::function<void*(std::string_view name, std::string_view type_code,
                                            std::span<const std::size_t> shape)>;

// Owns its strings.
struct site_summary {
  u64 id;
  std::string format;
  std::string file;
  unsigned line;
  gridlog::level level;
  std::vector<std::string> names;  // of its arguments, all distinct
};

GRIDLOG_API site_summary summarize_site(const record& logged);

// The records of each site, in logical order. The capture outlives it, and any thread may read it.
// Sites are numbered by file and line.
class GRIDLOG_API site_index {
 public:
  explicit site_index(const capture& records);
  ~site_index();
  site_index(const site_index&) = delete;
  site_index& operator=(const site_index&) = delete;

  [[nodiscard]] std::size_t get_site_count() const;
  [[nodiscard]] std::size_t get_row_count(std::size_t site) const;
  [[nodiscard]] record get_record(std::size_t site, std::size_t row) const;

  // One array, with an axis for the rows and one for each level of vectors and arrays. False if the
  // argument is not made of numbers that NumPy has.
  [[nodiscard]] bool fill_argument(std::size_t site, u32 index,
                                   const array_allocator& allocate) const;

  // An array each for device, launch, block, thread, sequence and key.
  void fill_coordinates(std::size_t site, const array_allocator& allocate) const;

 private:
  struct site_records;

  std::vector<site_records> sites_;
};

struct tile_summary {
  std::string name;
  std::string heading;
  long long first_row;
  long long first_column;
};

// For each tile, in the order of the text, fills "values", "holes" and "conflicts", then calls
// `finish`.
GRIDLOG_API void fill_tiles(const capture& records, const array_allocator& allocate,
                            const std::function<void(const tile_summary&)>& finish);

}  // namespace gridlog::detail
