// Views into a capture. Each is valid for the lifetime of that capture.
#pragma once

#include <cstdint>
#include <gridlog/detail/export.hpp>
#include <gridlog/detail/value.hpp>
#include <gridlog/device/wire/level.hpp>
#include <iosfwd>
#include <string_view>

namespace gridlog {

namespace detail {
class sorted_batch;
struct packet;
}  // namespace detail

struct site {
  std::string_view format;
  std::string_view file;
  unsigned line = 0;
  gridlog::level level = gridlog::level::info;
};

// Each `as_` function throws `error` if the argument is of another kind or its value is out of
// range.
class GRIDLOG_API argument {
 public:
  explicit argument(const detail::typed_value& typed);

  [[nodiscard]] argument_type type() const { return value_.type; }
  [[nodiscard]] std::int64_t as_int() const;    // any integer, a bool or a char
  [[nodiscard]] std::uint64_t as_uint() const;  // the same, or a pointer's address
  [[nodiscard]] double as_double() const;
  [[nodiscard]] std::string_view as_string() const;  // empty if null
  [[nodiscard]] std::wstring_view as_wide_string() const;
  [[nodiscard]] bool is_null() const;  // a null string or pointer
  [[nodiscard]] bool is_cut() const { return value_.is_truncated; }

  // The elements of a vector, complex, array, span or object. An invalid `index` throws `error`.
  [[nodiscard]] std::size_t size() const;
  [[nodiscard]] argument operator[](std::size_t index) const;

  [[nodiscard]] std::string text() const;  // formatted as by `{}`

 private:
  detail::typed_value typed_value_;
  detail::value value_;
};

// One call by one thread.
class GRIDLOG_API record {
 public:
  record(const detail::sorted_batch& log, const detail::packet& packet, unsigned lane)
      : log_(&log), packet_(&packet), lane_(lane) {}

  [[nodiscard]] int device() const;              // CUDA's ordinal; -1 for CPU threads
  [[nodiscard]] std::uint64_t launch() const;    // index among the device's launches that logged
  [[nodiscard]] std::uint64_t block() const;     // linear, x fastest
  [[nodiscard]] unsigned thread() const;         // linear within the block, x fastest
  [[nodiscard]] std::uint64_t sequence() const;  // index among the thread's collected records
  [[nodiscard]] const gridlog::site& site() const;

  // A `*` width or precision is an argument; a key is not. An invalid `index` throws `error`.
  [[nodiscard]] std::size_t size() const;
  [[nodiscard]] argument operator[](std::size_t index) const;
  [[nodiscard]] argument key() const;  // 0 if the call has no key

  [[nodiscard]] std::string text() const;
  [[nodiscard]] std::string message() const;  // without a typed line's prefix and newline

  [[nodiscard]] const detail::packet& get_packet() const { return *packet_; }  // internal

 private:
  const detail::sorted_batch* log_;
  const detail::packet* packet_;
  unsigned lane_;
};

}  // namespace gridlog
