// Tracks modules, contexts and resets, and attaches each context before it runs a kernel.
#include "backend/cuda/cuda_backend.hpp"

#include <algorithm>
#include <gridlog/error.hpp>
#include <utility>

#include "backend/cuda/context_state.hpp"
#include "base/logger.hpp"

namespace gridlog::detail {
namespace {

// The state at this thread's last launch, which lets the next launch skip the process mutex.
struct launch_cache {
  unsigned long long context_id = 0;
  u64 version = 0;
  const u64* unrecorded_flag = nullptr;
};
thread_local launch_cache last_launch;

class cuda_backend final : public backend {
 public:
  static cuda_backend& get_instance() {
    static auto* const instance = new cuda_backend;
    return *instance;
  }

  // The caller may hold the dynamic loader's lock, for which a holder of the process mutex may
  // wait.
  void register_module(module_locator module) {
    const std::scoped_lock lock(modules_mutex_);
    modules_.push_back(module);
    ++version_;
  }

  void unregister_module(module_locator module) {
    if (process_.is_forked_child()) return;
    const std::scoped_lock lock(process_.get_mutex(), modules_mutex_);
    std::erase(modules_, module);
    for (context_state& state : contexts_) state.remove_module(module);
  }

  void add_loaded_view(void* view) {
    launching_threads::add_untracked();
    const relaxed_capture_guard capture_guard;
    const std::scoped_lock lock(process_.get_mutex());
    remove_destroyed_contexts();
    attach_for_launch();
    get_or_create_current_state().add_loaded_view(view);
  }

  void attach(session& active_session) override {
    ++version_;
    get_driver();
    const relaxed_capture_guard capture_guard;
    const char* const error_name = start_any_runtime();
    if (get_current_context_id()) {
      get_or_create_current_state();
    } else if (error_name != nullptr) {
      throw cuda_error(format_text("cannot start the CUDA runtime: {}", error_name));
    }
    remove_destroyed_contexts();
    for (context_state& state : contexts_) {
      state.attach_session(active_session);
      state.update_views(get_modules());
    }
  }

  void detach() noexcept override {
    ++version_;
    remove_destroyed_contexts();
    for (context_state& state : contexts_) detach_context(state);
  }

  void enable_drop_in() {
    process_.enable_drop_in();
    ++version_;
  }

  template <class StartRuntime>
  void prepare_launch(StartRuntime start_runtime) {
    if (is_under_profiler()) drain_rings();
    if (last_launch.version == version_ && last_launch.context_id == get_current_context_id()) {
      if (last_launch.unrecorded_flag != nullptr &&
          __atomic_load_n(last_launch.unrecorded_flag, __ATOMIC_RELAXED) != 0) {
        last_launch.unrecorded_flag = nullptr;
        process_.warn_if_unrecorded();
      }
      return;
    }
    launching_threads::add_current_thread();
    if (!has_driver()) return;
    const relaxed_capture_guard capture_guard;
    if (!get_current_context_id()) start_runtime();
    const auto context = get_current_context_id();
    if (!context) return;

    const std::scoped_lock lock(process_.get_mutex());
    const u64 version = version_;
    try {
      last_launch = {*context, version, attach_for_launch()};
      if (process_.is_drop_in_enabled() && process_.get_active_session() == nullptr)
        last_launch = {};  // a session is closing
    } catch (const std::exception& failure) {
      if (process_.get_active_session() != nullptr)
        process_.get_active_session()->record_unknown_loss();
      log_error_once(failure, "records from this device may be lost");
    }
  }

  void prepare_helper_launch() {
    get_driver();
    prepare_launch([&] { start_any_runtime(); });
  }

  std::optional<context_kernels> find_current_kernels() {
    const std::scoped_lock lock(process_.get_mutex());
    const auto it = contexts_.empty() ? contexts_.end() : find_current_state();
    if (it == contexts_.end()) return std::nullopt;
    return context_kernels{it->get_kernels(), it->get_graph_marks(), it->is_recording()};
  }

  void handle_reset(void (*start_runtime)()) {
    if (!has_driver()) return;
    // Other threads may have used the device.
    if (!get_current_context_id() && has_contexts()) start_runtime();
    if (!get_current_context_id()) return;
    if (prepare_for_reset()) return detach_current_context();
    const std::scoped_lock lock(process_.get_mutex());
    if (const auto it = find_current_state(); it != contexts_.end()) it->remove_linked_modules();
    ++version_;
  }

  void handle_context_destroy(CUcontext context) {
    if (!has_contexts() || get_driver().cuCtxPushCurrent(context) != CUDA_SUCCESS) return;
    detach_current_context();
    get_driver().cuCtxPopCurrent(&context);
  }

 private:
  cuda_backend() {
    const std::scoped_lock lock(process_.get_mutex());
    process_.add_backend(*this);
  }

  bool has_contexts() {
    const std::scoped_lock lock(process_.get_mutex());
    return !contexts_.empty();
  }

  // Destroying the context would free a device ring and the drop counter.
  void detach_current_context() {
    std::unique_lock lock(process_.get_mutex());
    const auto it = find_current_state();
    if (it == contexts_.end()) return;
    std::list<context_state> detached;
    detached.splice(detached.end(), contexts_, it);
    const std::shared_ptr<session> active_session = process_.get_active_session();
    ++version_;
    lock.unlock();
    const ring* const source = detached.front().detach_session();
    if (active_session != nullptr && source != nullptr)
      active_session->get_collector().retire_ring(*source);
    get_driver().cuCtxSynchronize();  // running kernels use memory that `detached` owns
    if (active_session != nullptr && active_session->is_automatic()) active_session->print();
  }

  // Creates a context for this thread if it has none. Returns the name of the last error, or null.
  const char* start_any_runtime() {
    const char* error_name = nullptr;
    for (const module_locator locate : get_modules()) {
      if (!get_current_context_id()) error_name = locate().error;
    }
    return error_name;
  }

  // Called between launches, when no profiler replay is in progress.
  void drain_rings() {
    const std::scoped_lock lock(process_.get_mutex());
    if (process_.get_active_session() != nullptr)
      process_.get_active_session()->get_collector().drain_available();
  }

  std::vector<module_locator> get_modules() {
    const std::scoped_lock lock(modules_mutex_);
    return modules_;
  }

  // Returns the flag that a log call sets if no recorder is attached.
  const u64* attach_for_launch() {
    const std::vector<module_locator> module_locators = get_modules();
    if (module_locators.empty() && process_.get_active_session() == nullptr) return nullptr;
    context_state& target = get_or_create_current_state();
    if (process_.is_drop_in_enabled()) process_.start_automatic_session();
    target.update_views(module_locators);  // so calls can set the flag even if ring creation fails
    if (process_.get_active_session() != nullptr) {
      target.attach_session(*process_.get_active_session());
      process_.reregister_exit_handler();
      if (process_.is_drop_in_enabled())
        target.track_synchronizations(process_.get_active_session());
    }
    if (const char* const error = target.update_views(module_locators)) {
      throw cuda_error(
          format_text("cannot locate a module's ring view with cudaGetSymbolAddress: {}", error));
    }
    return target.get_unrecorded_flag();
  }

  std::list<context_state>::iterator find_current_state() {
    const auto id = get_current_context_id();
    return std::ranges::find_if(
        contexts_, [&](const context_state& state) { return state.get_context().get_id() == id; });
  }

  context_state& get_or_create_current_state() {
    const auto it = find_current_state();
    if (it != contexts_.end()) return *it;
    context_state& new_state = contexts_.emplace_back(process_);
    process::register_exit_handler();
    return new_state;
  }

  void remove_destroyed_contexts() {
    contexts_.remove_if([](context_state& state) {
      const bool is_destroyed = !state.get_context().is_alive();
      if (is_destroyed) state.detach_session();
      return is_destroyed;
    });
  }

  void detach_context(context_state& target) noexcept {
    target.detach_session();
    try {
      target.update_views(get_modules());
    } catch (const cuda_error&) {  // NOLINT(bugprone-empty-catch)
      // The context has faulted, and will run no more kernels.
    }
  }

  process& process_ = process::get_instance();
  std::atomic<u64> version_ = 1;  // incremented whenever a context may need an update
  std::mutex modules_mutex_;      // never held across a CUDA call
  std::vector<module_locator> modules_;
  std::list<context_state> contexts_;
};

}  // namespace

void add_module(module_locator locate) noexcept {
  cuda_backend::get_instance().register_module(locate);
}
void remove_module(module_locator locate) noexcept {
  cuda_backend::get_instance().unregister_module(locate);
}
void before_reset(void (*start_runtime)()) noexcept {
  cuda_backend::get_instance().handle_reset(start_runtime);
}

void before_context_destroy(void* context) noexcept {
  cuda_backend::get_instance().handle_context_destroy(static_cast<CUcontext>(context));
}

bool enable_drop_in() noexcept {
  cuda_backend::get_instance().enable_drop_in();
  return true;
}

std::optional<context_kernels> find_current_kernels() {
  return cuda_backend::get_instance().find_current_kernels();
}
void add_loaded_module(void* view) { cuda_backend::get_instance().add_loaded_view(view); }
void prepare_helper_launch() { cuda_backend::get_instance().prepare_helper_launch(); }

void log_error_once(const std::exception& failure, std::string_view consequence) {
  static std::mutex mutex;
  static auto* const last_message = new std::string;
  const std::scoped_lock lock(mutex);
  if (std::exchange(*last_message, failure.what()) == failure.what()) return;
  log_error("{}; {}", failure.what(), consequence);
}

void before_launch(void (*start_runtime)()) noexcept {
  cuda_backend::get_instance().prepare_launch(start_runtime);
}

}  // namespace gridlog::detail
