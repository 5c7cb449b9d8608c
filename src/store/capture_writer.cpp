#include "store/capture_writer.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <gridlog/error.hpp>
#include <map>

#include "base/containers.hpp"
#include "base/logger.hpp"

namespace gridlog::detail {
namespace {

constexpr std::size_t write_buffer_words = std::size_t{1} << 16;

// The files that this process has recorded, with their sizes at close. A program may create several
// recorders in sequence, and a later one must not overwrite the output of an earlier one.
class recorded_file_registry {
 public:
  static recorded_file_registry& get_instance() {
    static auto* const instance = new recorded_file_registry;
    return *instance;
  }

  void register_file(const struct stat& file_status) {
    const std::scoped_lock lock(mutex_);
    file_sizes_[{file_status.st_dev, file_status.st_ino}] = file_status.st_size;
  }

  bool contains(const struct stat& file_status) {
    const std::scoped_lock lock(mutex_);
    const auto iterator = file_sizes_.find({file_status.st_dev, file_status.st_ino});
    return iterator != file_sizes_.end() && iterator->second == file_status.st_size;
  }

 private:
  std::mutex mutex_;
  std::map<std::pair<dev_t, ino_t>, off_t> file_sizes_;
};

}  // namespace

capture_writer::capture_writer(const std::string& path, role writer_role)
    : file_(std::in_place, path, O_RDWR | O_CREAT | O_NONBLOCK), role_(writer_role) {
  if (!S_ISREG(file_->get_status().st_mode)) file_->throw_error("a capture must be a regular file");
  if (!file_->try_lock()) {
    file_->throw_error("a program is already writing it; put {rank} or {pid} in the path");
  }
  const struct stat file_status = file_->get_status();
  if (role_ == role::recording && recorded_file_registry::get_instance().contains(file_status)) {
    file_size_ = static_cast<u64>(file_status.st_size);
  } else {
    start_file();
  }
}

void capture_writer::start_file() {
  const file_header header;
  auto magic = header.magic;
  file_->read_at(0, magic.data(), magic.size());
  if (magic != header.magic) file_->throw_error("it is not a capture file, so it is not replaced");
  file_->truncate_to_zero();
  file_->write_at(0, &header, sizeof header);
  file_size_ = sizeof header;
}

void capture_writer::begin_run(const configuration& settings) {
  // A saved capture contains only the records that the keep rule has already selected.
  const keep_rule rule = role_ == role::saving ? keep_rule{} : settings.parsed_keep;
  const run_fields fields{rule.count,
                          settings.tile_cells,
                          settings.rank,
                          static_cast<u32>(getpid()),
                          static_cast<u32>(settings.prefix_text.size()),
                          static_cast<u32>(settings.filter_text.size()),
                          static_cast<u8>(settings.level),
                          rule.last,
                          rule.per_site,
                          settings.collapse,
                          settings.table,
                          role_ == role::saving,
                          !std::exchange(has_begun_, true),
                          settings.has_dimensions};
  append_entry(entry_buffer_, fields, settings.prefix_text + settings.filter_text);
  has_ended_ ? write_end() : flush();
}

void capture_writer::add_dimensions(u64 launch, const launch_dimensions& dimensions,
                                    packet_route route) {
  if (!file_) return;
  append_entry(entry_buffer_,
               dimensions_fields{launch, dimensions, route.ring_index, route.device, 0});
}

void capture_writer::add_packet(const packet& source, packet_route route) {
  if (!file_) return;
  const call_site_info& site = *source.site;
  if (std::exchange(last_site_id_, site.id) != site.id &&
      written_site_ids_.insert(site.id).second) {
    // The second copy prevents record loss if one site entry is corrupted.
    for (std::vector<u32>* output : {&entry_buffer_, &duplicate_site_entries_}) {
      append_entry(*output, site_fields{site.id},
                   entry{entry_kind::site, site.metadata}.get_bytes());
    }
  }
  append_packet(entry_buffer_, source, source.lane_mask, route);
  record_count_ += count_records_in(source);
  if (entry_buffer_.size() >= write_buffer_words) flush();
}

void capture_writer::add_flush(u32 ring_index, u64 last_launch, const report& statistics) {
  if (statistics.records == 0 && statistics.ok()) return;
  has_failed_ = has_failed_ || !file_;
  const std::string_view fault = statistics.fault.substr(0, 0xffff);
  const flush_fields fields{last_launch,
                            statistics.dropped,
                            statistics.over_limit,
                            statistics.damaged,
                            ring_index,
                            static_cast<unsigned short>(fault.size()),
                            statistics.at_least,
                            0};
  append_entry(entry_buffer_, fields, fault);
  has_ended_ ? write_end() : flush();
}

void capture_writer::write_end() {
  append_range(entry_buffer_, duplicate_site_entries_);
  duplicate_site_entries_.clear();
  append_entry(entry_buffer_, end_fields{std::exchange(record_count_, 0)});
  has_ended_ = true;
  flush();
}

void capture_writer::flush() {
  try {
    if (file_ && !entry_buffer_.empty()) {
      file_->write_at(file_size_, entry_buffer_.data(), entry_buffer_.size() * sizeof(u32));
      file_size_ += entry_buffer_.size() * sizeof(u32);
    }
  } catch (const file_error& failure) {
    if (role_ == role::saving) throw;
    log_error("{}; the capture is incomplete, and later records are only printed", failure.what());
    has_failed_ = true;
    close();
  }
  entry_buffer_.clear();
}

void capture_writer::close() noexcept {
  if (!file_) return;
  try {
    if (role_ == role::recording)
      recorded_file_registry::get_instance().register_file(file_->get_status());
  } catch (const file_error&) {  // NOLINT(bugprone-empty-catch)
    // The file is inaccessible, so the next recorder cannot append to it either.
  }
  file_->unlock();
  file_.reset();
}

}  // namespace gridlog::detail
