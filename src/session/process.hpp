// Process-wide state: the active session, and the backends that attach kernels to it.
#pragma once

#include <sys/types.h>

#include "session/session.hpp"

namespace gridlog::detail {

// An execution target for kernels. Both functions are called with the process mutex held.
class backend {
 public:
  virtual void attach(session& active_session) = 0;
  // Log calls that start after this are not recorded. Calls in progress may still use the rings.
  virtual void detach() noexcept = 0;

 protected:
  ~backend() = default;
};

// Never destroyed, because kernels and recorders can outlive static destructors in any order.
class process {
 public:
  static process& get_instance();

  // Guards this object and the backends. Never held while waiting for a kernel to complete.
  std::mutex& get_mutex() { return mutex_; }

  // The next four functions require the mutex.
  [[nodiscard]] const std::shared_ptr<session>& get_active_session() const {
    return active_session_;
  }
  void add_backend(backend& new_backend) { backends_.push_back(&new_backend); }
  // Returns a word for `ring_view::unrecorded`, on a dedicated page that is never freed.
  u64* allocate_unrecorded_flag();
  // Does nothing if any session exists. Backends attach to the new one at their next launch.
  void start_automatic_session();

  // Whether the program uses the drop-in, which keeps an automatic session while no recorder
  // exists.
  [[nodiscard]] bool is_drop_in_enabled() const { return is_drop_in_enabled_; }
  void enable_drop_in() { is_drop_in_enabled_ = true; }

  // Takes over the automatic session, if any. Throws `error` if a recorder has a session open, and
  // propagates exceptions from backends.
  std::shared_ptr<session> open_session(const configuration& resolved_settings);

  // Blocks until kernels complete, prints the remaining records, and frees the session or makes it
  // automatic.
  void close_session() noexcept;

  // Leaks the session, for kernels that do not terminate: `close_session` and the exit handler then
  // do not synchronize.
  void abandon_session();

  // False until a backend is registered; before that, no code can log.
  [[nodiscard]] bool has_backends();

  // Logs a warning, once per process, if a log call ran without a recorder.
  void warn_if_unrecorded();

  // A forked child inherits the parent's memory but none of its threads, and cannot use CUDA.
  [[nodiscard]] bool is_forked_child() const;
  void throw_if_forked_child() const;

  // Exit handlers run in reverse order of registration, so call this after initializing anything
  // that the handler needs.
  static void register_exit_handler();

  // Requires the mutex and an active session. Makes the handler run before a static recorder's
  // destructor, which is registered after its constructor and would block forever on a hung kernel.
  void reregister_exit_handler();

 private:
  void start_session(const configuration& settings, std::unique_ptr<capture_writer> file);
  void end_session() noexcept;
  void detach_all() noexcept;
  void flush_at_exit() noexcept;

  std::mutex mutex_;
  std::shared_ptr<session> active_session_;
  std::shared_ptr<session> owned_session_;  // outlives `active_session_` during a close
  std::vector<std::shared_ptr<session>> abandoned_sessions_;  // kernels may still use their rings
  u32 last_generation_ = 0;
  u32 exit_handler_generation_ = 0;
  u32 exit_generation_ = 0;           // of the session that the exit handler flushed
  std::atomic<pid_t> owner_pid_ = 0;  // 0 until there is state that a child could inherit
  std::vector<backend*> backends_;
  std::vector<const u64*> unrecorded_flags_;
  std::atomic<bool> is_drop_in_enabled_ = false;
  bool has_warned_unrecorded_ = false;
};

}  // namespace gridlog::detail
