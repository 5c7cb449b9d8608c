// Owns a file descriptor. Every failure throws `file_error` with the file name and the cause.
#pragma once

#include <sys/stat.h>

#include <gridlog/device/wire/config.hpp>
#include <string>

namespace gridlog::detail {

class file_descriptor {
 public:
  // `flags` are passed to open().
  file_descriptor(const std::string& path, int flags);
  file_descriptor(file_descriptor&& other) noexcept;
  file_descriptor& operator=(file_descriptor&& other) noexcept;
  ~file_descriptor();

  // Creates a file in `directory` and unlinks it, so that it cannot outlive the process.
  static file_descriptor create_temporary(const std::string& directory);

  static file_descriptor open_standard_input();

  [[nodiscard]] const std::string& get_name() const { return name_; }
  void set_name(std::string name) { name_ = std::move(name); }

  [[nodiscard]] struct stat get_status() const;
  [[nodiscard]] bool is_terminal() const;

  // Returns less than `byte_count` only at end of file.
  std::size_t read_at(u64 offset, void* destination, std::size_t byte_count) const;
  void write_at(u64 offset, const void* source, std::size_t byte_count) const;

  // Reads at the current file position, so it works on a pipe. Returns 0 at end of file.
  std::size_t read(void* destination, std::size_t byte_count) const;

  void truncate_to_zero() const;

  // Acquires the write lock, which is held until the file is closed or the process exits. Returns
  // false if another writer holds it.
  [[nodiscard]] bool try_lock() const;
  [[nodiscard]] bool is_locked() const;
  void unlock() const;  // close() does not unlock while a forked child has the file open

  [[noreturn]] void throw_error(std::string_view cause) const;

 private:
  file_descriptor(std::string name, int fd, std::nullptr_t /*adopted*/);

  template <class Result>
  Result check_result(Result result) const;

  std::string name_;
  int fd_;
};

}  // namespace gridlog::detail
