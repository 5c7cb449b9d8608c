// The implementation of `gridlog::recorder` and of Python's `Recorder`. Thread-safe. After `close`,
// or in a forked child, its functions throw `error`.
#pragma once

#include <chrono>
#include <functional>
#include <gridlog/recorder.hpp>
#include <map>
#include <memory>
#include <mutex>
#include <string>

namespace gridlog::detail {

class interrupt_monitor;

class GRIDLOG_API recorder_impl {
 public:
  using interrupt_handler = std::function<void(recorder_impl&)>;

  // `text_settings` overrides `settings`, by field name. An interpreter passes `on_interrupt`,
  // which runs on another thread after a SIGINT, and must not throw or close the recorder.
  explicit recorder_impl(const options& settings,
                         const std::map<std::string, std::string>& text_settings = {},
                         interrupt_handler on_interrupt = nullptr);
  ~recorder_impl();
  recorder_impl(const recorder_impl&) = delete;
  recorder_impl& operator=(const recorder_impl&) = delete;

  // Waits for the kernels launched so far. For an interpreter, it returns false after `timeout`,
  // and calls `on_poll`, which may throw, every 50 ms. Otherwise it blocks in CUDA, and ignores
  // both.
  bool synchronize(
      const std::function<void()>& on_poll = [] {},
      std::chrono::duration<double> timeout = std::chrono::duration<double>::max());

  // `dump` and `drain` extract the launches that a synchronization has covered.
  report dump(const sink& out);
  capture drain();

  // Writes all that has been collected from running kernels, and logs a warning.
  void dump_collected(const sink& out);

  capture snapshot();
  bool check_failed();
  void require_open() { get_state(); }

  // `close` and `abandon` do nothing where the other functions would throw. `close` blocks as
  // `~recorder` does. `abandon` is for the exit of a process whose kernels still run.
  void close() noexcept;
  void abandon() noexcept;

 private:
  struct state;

  std::shared_ptr<state> get_state();
  bool release_state() noexcept;

  std::mutex mutex_;
  std::shared_ptr<state> state_;
  std::unique_ptr<interrupt_monitor> interrupt_monitor_;
  bool is_for_interpreter_;
  bool is_closing_ = false;
};

}  // namespace gridlog::detail
