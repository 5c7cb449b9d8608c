#include "capture/capture_file.hpp"

#include <fcntl.h>

#include <filesystem>
#include <fstream>
#include <gridlog/error.hpp>

#include "base/logger.hpp"
#include "base/text.hpp"
#include "capture/loss_report.hpp"
#include "config/settings.hpp"

namespace gridlog::detail {

void check_not_capture_file(const std::string& path) {
  std::error_code ignored_error;
  decltype(file_header::magic) magic{};
  if (std::filesystem::is_regular_file(path, ignored_error))
    std::ifstream(path).read(magic.data(), magic.size());
  if (magic == file_header{}.magic)
    throw file_error(path + ": it is a capture file, so it is not replaced");
}

capture_file::capture_file(const std::string& path)
    : file_(path == "-" ? file_descriptor::open_standard_input()
                        : file_descriptor(path, O_RDONLY)) {
  if (S_ISDIR(file_.get_status().st_mode))
    file_.throw_error("it is a directory, not a capture file");
  if (!S_ISREG(file_.get_status().st_mode)) copy_from_pipe();
  is_being_written_ = file_.is_locked();
  size_ = static_cast<u64>(file_.get_status().st_size);
  file_header header;
  const std::size_t bytes = file_.read_at(0, &header, sizeof header);
  check_header(header, bytes);
  progress_counters::bytes_opened += size_;

  constexpr u64 max_run_entry_end = 4096;
  entry_reader header_reader(file_, sizeof header, std::min(size_, max_run_entry_end));
  if (auto first = header_reader.read_next(); first && first->kind == entry_kind::run) {
    rank_ = first->pop_fields<run_fields>().value_or(run_fields{}).rank;
  }
}

void capture_file::copy_from_pipe() {
  if (file_.is_terminal())
    file_.throw_error("it is a terminal; name a capture file, or pipe one in");
  file_header header;
  std::size_t bytes = 0;
  for (std::size_t bytes_read = 1; bytes_read != 0 && bytes != sizeof header; bytes += bytes_read) {
    bytes_read = file_.read(reinterpret_cast<char*>(&header) + bytes, sizeof header - bytes);
  }
  check_header(header, bytes);

  file_descriptor copy = file_descriptor::create_temporary(get_reader_settings().spill_path);
  copy.write_at(0, &header, bytes);
  std::vector<char> buffer(std::size_t{1} << 20);
  for (std::size_t bytes_read; (bytes_read = file_.read(buffer.data(), buffer.size())) != 0;
       bytes += bytes_read) {
    copy.write_at(bytes, buffer.data(), bytes_read);
  }
  copy.set_name(file_.get_name());
  file_ = std::move(copy);
}

// Only the first `bytes` bytes of `header` were read. The rest has its default value.
void capture_file::check_header(const file_header& header, std::size_t bytes) const {
  if (bytes == 0) file_.throw_error("it is empty");
  if (header.magic != file_header{}.magic) file_.throw_error("it is not a capture file");
  if (bytes != sizeof header) file_.throw_error("it is truncated before its first record");
  // If `version` and `inverted_version` disagree, the header is corrupted, and validation relies on
  // the entries' checksums.
  if (header.version > file_version && header.version == ~header.inverted_version) {
    file_.throw_error(
        format_text("it has format version {}, and this gridlog reads up to {}; upgrade it",
                    header.version, file_version));
  }
}

std::unique_ptr<file_reader> capture_file::open_reader(read_options reader_options) const {
  if (std::exchange(has_been_read_, true)) progress_counters::bytes_opened += size_;
  return std::make_unique<file_reader>(file_, size_, std::move(reader_options));
}

file_errors capture_file::read_records(const read_options& reader_options,
                                       const std::function<void(capture_impl&&)>& visit) const {
  const std::unique_ptr<file_reader> reader = open_reader(reader_options);
  while (auto records = reader->read_next()) visit(std::move(*records));
  return reader->get_errors();
}

capture_impl capture_file::load_records(read_options reader_options) const {
  reader_options.retains_segments = true;
  capture_impl result;
  const file_errors errors =
      read_records(reader_options, [&](capture_impl&& flushed) { result.append_capture(flushed); });
  finish_report(result, errors);
  return result;
}

void capture_file::finish_report(capture_impl& records, const file_errors& errors) const {
  detail::log_losses(records, false, get_name());
  log_errors(errors);
  records.statistics.damaged += errors.missing_records;
  records.statistics.incomplete = errors.has_errors();
  records.statistics.at_least = records.statistics.at_least || errors.has_errors();
}

void capture_file::log_corruption(const file_errors& errors) const {
  const skipped_bytes& skipped = errors.skipped;
  const bool is_tail_only =
      !errors.has_end && skipped.range_count == 1 && skipped.end_offset == size_;
  if (skipped.byte_count != 0 && !(is_tail_only && is_being_written_)) {
    log_warning("{}: skipped {} {}at offset {}", get_name(),
                format_count(skipped.byte_count, is_tail_only ? "unfinished byte" : "damaged byte"),
                skipped.range_count == 1
                    ? ""
                    : format_text("in {} ranges, the first ", skipped.range_count),
                skipped.first_offset);
  }
  if (errors.missing_records != 0) {
    log_warning("{}: lost {}{} to damage", get_name(), errors.has_end ? "" : "at least ",
                format_count(errors.missing_records, "record"));
  }
  if (errors.surplus_records != 0) {
    log_warning("{}: it has {} more than were written", get_name(),
                format_count(errors.surplus_records, "record"));
  }
}

void capture_file::log_errors(const file_errors& errors) const {
  log_corruption(errors);
  if (errors.has_end) return;
  log_warning("{}: incomplete: {}", get_name(),
              is_being_written_ ? "its program is still running"
                                : "its program did not exit normally, or the file was truncated");
}

}  // namespace gridlog::detail
