// The two inputs of a comparison, which reads each one log at a time.
#pragma once

#include <gridlog/compare.hpp>

#include "capture/capture_file.hpp"

namespace gridlog::detail {

// Sites stay valid for the life of the source.
class log_source {
 public:
  virtual ~log_source() = default;

  // Starts a pass over the logs.
  virtual void rewind() = 0;

  // Returns null after the last log.
  virtual std::shared_ptr<const log_segment> read_next() = 0;

  // Call it once, after a complete pass.
  virtual report finish_report() = 0;
};

class memory_log_source final : public log_source {
 public:
  explicit memory_log_source(const capture_impl& records) : records_(records) {}

  void rewind() override { next_index_ = 0; }
  std::shared_ptr<const log_segment> read_next() override {
    return next_index_ < records_.segments.size() ? records_.segments[next_index_++] : nullptr;
  }
  report finish_report() override { return records_.statistics; }

 private:
  const capture_impl& records_;
  std::size_t next_index_ = 0;
};

// Holds only the current log, so its memory does not depend on the number of dumps.
class file_log_source final : public log_source {
 public:
  file_log_source(const capture_file& file, read_options view)
      : file_(file), view_(std::move(view)) {}

  void rewind() override;
  std::shared_ptr<const log_segment> read_next() override;
  report finish_report() override;  // also logs the file's losses to stderr

 private:
  const capture_file& file_;
  read_options view_;
  std::unique_ptr<file_reader> reader_;
  std::vector<std::shared_ptr<const void>> site_owners_;  // of each pass
  capture_impl unread_;                                   // its report covers the pass so far
};

comparison compare_sources(log_source& first, log_source& second, const compare_options& options);

}  // namespace gridlog::detail
