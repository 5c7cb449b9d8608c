// A capture file that is open for reading.
#pragma once

#include "capture/file_reader.hpp"

namespace gridlog::detail {

// Throws `file_error` if `path`, which is about to be overwritten, is a capture file.
void check_not_capture_file(const std::string& path);

class capture_file {
 public:
  // A `path` of "-" means standard input. Data appended to the file after this call is not read.
  // Throws `file_error` if the file is missing, empty, a directory, not a capture file, or of a
  // newer format version.
  explicit capture_file(const std::string& path);

  [[nodiscard]] const std::string& get_name() const { return file_.get_name(); }
  [[nodiscard]] u32 get_rank() const { return rank_; }
  [[nodiscard]] bool is_being_written() const { return is_being_written_; }

  // Starts a pass over the file. This object must outlive the reader.
  [[nodiscard]] std::unique_ptr<file_reader> open_reader(read_options reader_options) const;

  // Calls `visit` with the records of each flush, in order, and then with the records that the run
  // never flushed.
  file_errors read_records(const read_options& reader_options,
                           const std::function<void(capture_impl&&)>& visit) const;

  // Returns all records, with the file's errors in the report. Logs losses and errors to stderr.
  [[nodiscard]] capture_impl load_records(read_options reader_options) const;

  // Logs the losses of `records`, and `errors`, to stderr. Then adds `errors` to the report.
  void finish_report(capture_impl& records, const file_errors& errors) const;

  // Both log `errors` to stderr. Only `log_errors` reports a missing end entry.
  void log_errors(const file_errors& errors) const;
  void log_corruption(const file_errors& errors) const;

 private:
  void copy_from_pipe();
  void check_header(const file_header& header, std::size_t bytes) const;

  file_descriptor file_;
  u64 size_ = 0;
  u32 rank_ = 0;
  bool is_being_written_ = false;
  mutable bool has_been_read_ = false;
};

}  // namespace gridlog::detail
