#pragma once

#include <gridlog/record.hpp>
#include <gridlog/report.hpp>
#include <gridlog/sink.hpp>

namespace gridlog {

namespace detail {
struct capture_impl;

// The position of a record in a `sorted_batch` (src/order/order.hpp).
struct record_cursor {
  std::size_t range_index = 0;
  std::size_t packet_index = 0;
  u32 remaining_lanes = 0;
};
}  // namespace detail

// Records in logical order. It owns them, may outlive its recorder, and may be read from several
// threads concurrently. A moved-from capture can only be assigned to or destroyed.
class GRIDLOG_API capture {
 public:
  class GRIDLOG_API iterator {
   public:
    using iterator_category = std::input_iterator_tag;
    using value_type = record;
    using reference = record;
    using pointer = void;
    using difference_type = std::ptrdiff_t;

    iterator() = default;
    record operator*() const;
    iterator& operator++();
    iterator operator++(int) {
      iterator previous = *this;
      ++*this;
      return previous;
    }
    bool operator==(const iterator& other) const;
    bool operator!=(const iterator& other) const { return !(*this == other); }

   private:
    friend class capture;
    iterator(const detail::capture_impl& state, std::size_t log_index);

    const detail::capture_impl* impl_ = nullptr;
    std::size_t log_index_ = 0;
    detail::record_cursor cursor_;
  };

  explicit capture(detail::capture_impl&& state);
  capture(capture&& other) noexcept;
  capture& operator=(capture&& other) noexcept;
  ~capture();

  // Records that were spilled to disk are loaded when an iterator reaches them, and stay in memory.
  [[nodiscard]] iterator begin() const;
  [[nodiscard]] iterator end() const;
  [[nodiscard]] std::size_t size() const;
  [[nodiscard]] bool empty() const { return size() == 0; }

  [[nodiscard]] const gridlog::report& report() const;
  [[nodiscard]] std::string text() const;
  void write(sink out = stdout) const;

  // Writes a capture file, replacing any file at `path`. Throws `file_error`.
  void save(std::string_view path) const;

  [[nodiscard]] const detail::capture_impl& get_impl() const { return *impl_; }  // internal

 private:
  detail::capture_impl* impl_;  // owned; <memory> would slow every kernel's compilation
};

// Reads a capture file. If it is corrupted or incomplete, returns its valid records, prints a
// warning to stderr and marks the report. Throws `file_error` if the file cannot be read at all.
[[nodiscard]] GRIDLOG_API capture load(std::string_view path);

}  // namespace gridlog
