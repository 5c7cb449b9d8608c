// Library entry points called by a program's CUDA translation units and by the link-time hooks.
#pragma once

#include <gridlog/detail/export.hpp>

namespace gridlog::detail {

// The device address of a module's ring view in the current context, or the name of a CUDA error.
struct module_location {
  void* ring = nullptr;
  const char* error = nullptr;
  bool has_no_kernel_image = false;  // `error` means that the module has no code for this device
};

// Runs in the module's own copy of the CUDA runtime, and initializes that runtime if necessary.
using module_locator = module_location (*)();

GRIDLOG_API void add_module(module_locator locate) noexcept;
GRIDLOG_API void remove_module(module_locator locate) noexcept;
GRIDLOG_API void before_launch(void (*start_runtime)()) noexcept;
GRIDLOG_API void before_reset(void (*start_runtime)()) noexcept;
GRIDLOG_API void before_context_destroy(void* context) noexcept;
GRIDLOG_API void before_kernel(void* stream) noexcept;

// Call `before_launch` before each of these `before_` functions. `graph` is a cudaGraphExec_t.
GRIDLOG_API unsigned long long* before_instantiate() noexcept;
GRIDLOG_API void after_instantiate(unsigned long long* bounds, const void* graph) noexcept;
GRIDLOG_API void before_replay(const void* graph, void* stream) noexcept;

// Enables the drop-in and returns true. Until it is called, the functions below do nothing.
GRIDLOG_API bool enable_drop_in() noexcept;

// Call these around a kernel or graph launch, after `before_launch`. `status` is a cudaError_t.
struct pending_launch;
GRIDLOG_API pending_launch* begin_launch(void* stream) noexcept;
GRIDLOG_API void end_launch(pending_launch* launch, int status) noexcept;
GRIDLOG_API void after_kernel(void* stream, int status) noexcept;

// Call these around a CUDA call that enqueues other work. Either event may be null.
struct pending_work;
GRIDLOG_API pending_work* begin_work(void* stream, const void* awaited_event, bool records_event,
                                     void (*start_runtime)()) noexcept;
GRIDLOG_API void end_work(pending_work* work, const void* recorded_event, int status) noexcept;
GRIDLOG_API void forget_event(const void* event) noexcept;

// Call a `begin_` function before a CUDA call that may synchronize with kernels, and pass its
// result to `end_wait` afterward. `is_blocking` is false for a call that only polls.
struct pending_wait;
GRIDLOG_API pending_wait* begin_device_wait(void (*start_runtime)()) noexcept;
GRIDLOG_API pending_wait* begin_stream_wait(void* stream, bool is_blocking,
                                            void (*start_runtime)()) noexcept;
GRIDLOG_API pending_wait* begin_event_wait(const void* event, bool is_blocking) noexcept;
GRIDLOG_API pending_wait* begin_copy(const void* destination, const void* source, void* stream,
                                     void (*start_runtime)()) noexcept;
GRIDLOG_API pending_wait* begin_free(const void* address, void (*start_runtime)()) noexcept;
GRIDLOG_API void end_wait(pending_wait* wait, int status) noexcept;

}  // namespace gridlog::detail

// Defined with the hooks. Linking without them fails with this name as the undefined symbol.
extern "C" void gridlog_needs_the_link_flags_of_its_cmake_target_or_pkg_config_module() noexcept;
