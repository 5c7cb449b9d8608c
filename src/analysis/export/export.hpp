// Records and tiles in formats that other programs read. docs/command.md describes them.
#pragma once

#include <filesystem>
#include <map>
#include <set>

#include "capture/capture_impl.hpp"

namespace gridlog::detail {

void write_json_lines(const capture_impl& records, const sink& out);

class csv_layout;

// One table with the value columns of all sites.
class csv_writer {
 public:
  // Writes the header. `sites` has those of every record that will be added.
  csv_writer(const std::set<const call_site_info*>& sites, const sink& out);
  ~csv_writer();

  void add(const capture_impl& records, const sink& out) const;

 private:
  std::unique_ptr<const csv_layout> layout_;
};

// Names the files of an export after text from the log.
class output_directory {
 public:
  // Creates the directory if it does not exist. Throws `file_error`.
  explicit output_directory(std::filesystem::path path);

  // Returns a path in the directory, with no extension, that no earlier call returned.
  std::filesystem::path make_unique_stem(std::string prefix, std::string_view label);

  [[nodiscard]] bool is_unused() const { return use_counts_.empty(); }

 private:
  std::filesystem::path path_;
  std::map<std::string, u64> use_counts_;  // by name
};

// A table for each call site, so that every column has one type and no empty cell.
class csv_directory {
 public:
  // Throws `file_error`, as `add` does.
  explicit csv_directory(std::filesystem::path path);
  ~csv_directory();

  // Writes a line to `list` for each new file.
  void add(const capture_impl& records, const sink& list);

 private:
  struct site_file;

  site_file& find_or_create_file(const call_site_info& site, const sink& list);

  output_directory directory_;
  std::map<u64, std::unique_ptr<site_file>> files_;  // by site id
};

// Writes each tile into a directory as a NumPy file, and lists it.
class npy_directory {
 public:
  // Creates the directory if it does not exist, or throws `file_error`. `names_ranks` keeps several
  // ranks' tiles apart.
  npy_directory(std::filesystem::path path, bool names_ranks);

  // Throws `file_error`.
  void add(const capture_impl& records, const sink& list);

  [[nodiscard]] bool is_empty() const { return directory_.is_unused(); }
  [[nodiscard]] u64 get_skipped_count() const { return skipped_count_; }

 private:
  output_directory directory_;
  bool names_ranks_;
  u64 skipped_count_ = 0;
};

}  // namespace gridlog::detail
