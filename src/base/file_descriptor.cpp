#include "base/file_descriptor.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <gridlog/error.hpp>
#include <system_error>
#include <utility>

#include "base/formatting.hpp"

namespace gridlog::detail {
namespace {

struct flock make_file_lock(short lock_type = F_WRLCK) {
  return {.l_type = lock_type, .l_whence = SEEK_SET};
}

}  // namespace

template <class Result>
Result file_descriptor::check_result(Result result) const {
  if (result < 0) throw_error(std::generic_category().message(errno));
  return result;
}

file_descriptor::file_descriptor(const std::string& path, int flags)
    : name_(path), fd_(check_result(open(path.c_str(), flags | O_CLOEXEC, 0666))) {}

file_descriptor::file_descriptor(std::string name, int fd, std::nullptr_t /*adopted*/)
    : name_(std::move(name)), fd_(check_result(fd)) {}

file_descriptor::file_descriptor(file_descriptor&& other) noexcept
    : name_(std::move(other.name_)), fd_(std::exchange(other.fd_, -1)) {}

file_descriptor& file_descriptor::operator=(file_descriptor&& other) noexcept {
  std::swap(name_, other.name_);
  std::swap(fd_, other.fd_);
  return *this;
}

file_descriptor::~file_descriptor() {
  if (fd_ >= 0) close(fd_);
}

file_descriptor file_descriptor::create_temporary(const std::string& directory) {
  std::string name = "a temporary file in " + directory;
  std::string path = directory + "/gridlog-XXXXXX";
  file_descriptor file(std::move(name), mkostemp(path.data(), O_CLOEXEC), nullptr);
  unlink(path.c_str());
  return file;
}

file_descriptor file_descriptor::open_standard_input() {
  return {"standard input", dup(STDIN_FILENO), nullptr};
}

struct stat file_descriptor::get_status() const {
  struct stat file_status{};
  check_result(fstat(fd_, &file_status));
  return file_status;
}

bool file_descriptor::is_terminal() const { return isatty(fd_) != 0; }

std::size_t file_descriptor::read_at(u64 offset, void* destination, std::size_t byte_count) const {
  std::size_t transferred = 0;
  for (ssize_t last_read = 1; last_read != 0 && transferred != byte_count;
       transferred += static_cast<std::size_t>(last_read)) {
    last_read = check_result(TEMP_FAILURE_RETRY(
        pread(fd_, static_cast<char*>(destination) + transferred, byte_count - transferred,
              static_cast<off_t>(offset + transferred))));
  }
  return transferred;
}

void file_descriptor::write_at(u64 offset, const void* source, std::size_t byte_count) const {
  for (std::size_t transferred = 0; transferred != byte_count;) {
    transferred += static_cast<std::size_t>(check_result(TEMP_FAILURE_RETRY(
        pwrite(fd_, static_cast<const char*>(source) + transferred, byte_count - transferred,
               static_cast<off_t>(offset + transferred)))));
  }
}

std::size_t file_descriptor::read(void* destination, std::size_t byte_count) const {
  return static_cast<std::size_t>(
      check_result(TEMP_FAILURE_RETRY(::read(fd_, destination, byte_count))));
}

void file_descriptor::truncate_to_zero() const { check_result(ftruncate(fd_, 0)); }

// A file system without locks fails with a different errno, which counts as success.
bool file_descriptor::try_lock() const {
  struct flock request = make_file_lock();
  return fcntl(fd_, F_OFD_SETLK, &request) == 0 || (errno != EAGAIN && errno != EACCES);
}

void file_descriptor::unlock() const {
  struct flock request = make_file_lock(F_UNLCK);
  fcntl(fd_, F_OFD_SETLK, &request);
}

bool file_descriptor::is_locked() const {
  struct flock query = make_file_lock();
  return fcntl(fd_, F_OFD_GETLK, &query) == 0 && query.l_type != F_UNLCK;
}

void file_descriptor::throw_error(std::string_view cause) const {
  throw file_error(format_text("{}: {}", name_, cause));
}

}  // namespace gridlog::detail
