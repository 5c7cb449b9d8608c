// An alternative to `file_stdout` that redirects stdout to a pipe or a pseudoterminal, which a
// thread reads continuously.
#pragma once

#include <pty.h>

#include <atomic>
#include <thread>

#include "measure.hpp"

class pipe_stdout {
 public:
  explicit pipe_stdout(bool is_terminal) {
    if ((is_terminal ? openpty(&descriptors_[0], &descriptors_[1], nullptr, nullptr, nullptr)
                     : pipe(descriptors_)) != 0) {
      throw std::runtime_error("cannot make a pipe or a terminal");
    }
    redirect_stdout("/proc/self/fd/" + std::to_string(descriptors_[1]));
    reader_ = std::thread([this] {
      std::vector<char> buffer(std::size_t{1} << 16);
      for (long bytes_read = 0;
           (bytes_read = read(descriptors_[0], buffer.data(), buffer.size())) > 0;) {
        byte_count_ += static_cast<std::uintmax_t>(bytes_read);
        line_count_ += std::count(buffer.begin(), buffer.begin() + bytes_read, '\n');
      }
    });
  }

  ~pipe_stdout() {
    std::freopen("/dev/null", "w", stdout);
    close(descriptors_[1]);
    reader_.join();
    close(descriptors_[0]);
  }

  void reset_output() const {
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
    byte_count_ = 0;
    line_count_ = 0;
  }

  void expect_line_count(long expected) const {
    for (int i = 0; i < 10'000 && line_count_ < expected; ++i) usleep(100);
    require_line_count(line_count_, expected);
  }

  [[nodiscard]] std::uintmax_t get_byte_count() const { return byte_count_; }

 private:
  int descriptors_[2] = {};
  mutable std::atomic<std::uintmax_t> byte_count_ = 0;
  mutable std::atomic<long> line_count_ = 0;
  std::thread reader_;
};
