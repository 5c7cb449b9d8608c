#pragma once

#include <cstdio>
#include <gridlog/detail/export.hpp>
#include <gridlog/device/wire/level.hpp>
#include <iosfwd>
#include <string_view>
#include <type_traits>

namespace gridlog {

// One line, without its newline, and the call site that ended it. Valid only during the callback.
struct text_line {
  gridlog::level level;
  std::string_view file;
  unsigned line;
  std::string_view text;  // the default prefix omits the level here
};

// The destination of text. It does not own its target, so use it only as a parameter. Files and
// streams are flushed at the end, and a failure throws `output_error`.
class GRIDLOG_API sink {
 public:
  sink(std::FILE* file);
  sink(std::ostream& stream);

  // `callback` runs on the dumping thread. If it accepts a `std::string_view`, it receives
  // successive chunks of text that consist of complete records; otherwise it receives each
  // `text_line`.
  template <class Callback, class = std::enable_if_t<
                                std::disjunction_v<std::is_invocable<Callback&, std::string_view>,
                                                   std::is_invocable<Callback&, const text_line&>>>>
  sink(
      Callback&& callback) {  // NOLINT(bugprone-forwarding-reference-overload): no sink is callable
    using target = std::remove_reference_t<Callback>;
    if constexpr (std::is_function_v<target>) {
      target_ = reinterpret_cast<void*>(&callback);
    } else {
      target_ = const_cast<std::remove_const_t<target>*>(&callback);
    }
    if constexpr (std::is_invocable_v<Callback&, std::string_view>) {
      write_ = invoke_target<target, std::string_view>;
    } else {
      write_line_ = invoke_target<target, const text_line&>;
    }
  }

  // Selects the `write` overload to call.
  [[nodiscard]] bool accepts_lines() const { return write_line_ != nullptr; }
  void write(std::string_view text) const { write_(target_, text); }
  void write(const text_line& line) const { write_line_(target_, line); }

  void flush() const {
    if (flush_ != nullptr) flush_(target_);
  }

  // True if the target is a terminal and the environment allows color.
  [[nodiscard]] bool supports_color() const;

 private:
  template <class Target, class Text>
  static void invoke_target(void* target, Text text) {
    (*reinterpret_cast<Target*>(target))(text);
  }

  void* target_ = nullptr;
  std::FILE* file_ = nullptr;  // the file that the target writes to, if known
  void (*write_)(void*, std::string_view) = nullptr;
  void (*write_line_)(void*, const text_line&) = nullptr;
  void (*flush_)(void*) = nullptr;
};

}  // namespace gridlog
