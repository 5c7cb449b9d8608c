// Translates the hooks' reports of streams, events and copies into calls to `wait_tracker`.
#include <array>
#include <bit>
#include <cerrno>
#include <cstdlib>
#include <gridlog/detail/cuda_entry.hpp>

#include "backend/cuda/wait_tracker.hpp"
#include "session/process.hpp"

namespace gridlog::detail {

struct pending_wait {
  launch_ledger::frontier awaited;
};

struct pending_launch {
  launch_ledger::pending_launch registration;
};

struct pending_work {
  stream_identity stream;
  launch_ledger::frontier dependencies;
};

namespace {

wait_tracker& get_tracker() { return wait_tracker::get_instance(); }

// The matching `end_` function deletes the result.
template <class Pending>
Pending* allocate_pending(Pending pending) {
  return new Pending(std::move(pending));
}

bool is_default_stream(const void* stream) {
  return stream == nullptr || stream == CU_STREAM_LEGACY || stream == CU_STREAM_PER_THREAD;
}

// Returns nullopt for a capturing stream: no work is enqueued, and querying its id would invalidate
// the capture.
std::optional<stream_identity> identify_stream(void* handle) {
  auto* const stream = static_cast<CUstream>(handle);
  if (is_default_stream(stream) && !get_current_context_id()) return std::nullopt;
  CUstreamCaptureStatus capture_status{};
  stream_identity identity{};
  CUcontext context = nullptr;
  unsigned flags = 0;
  const driver_api& api = get_driver();
  if (api.cuStreamIsCapturing(stream, &capture_status) != CUDA_SUCCESS ||
      capture_status != CU_STREAM_CAPTURE_STATUS_NONE ||
      api.cuStreamGetId(stream, &identity.id) != CUDA_SUCCESS ||
      api.cuStreamGetFlags(stream, &flags) != CUDA_SUCCESS ||
      api.cuStreamGetCtx(stream, &context) != CUDA_SUCCESS ||
      api.cuCtxGetId(context, &identity.context) != CUDA_SUCCESS) {
    return std::nullopt;
  }
  identity.kind = stream == nullptr || stream == CU_STREAM_LEGACY ? stream_kind::legacy
                  : (flags & CU_STREAM_NON_BLOCKING) != 0         ? stream_kind::non_blocking
                                                                  : stream_kind::blocking;
  return identity;
}

// A thread has no context before its first runtime call, which is about to create one.
void ensure_context(void (*start_runtime)()) {
  if (get_current_context_id()) return;
  const relaxed_capture_guard capture_guard;
  start_runtime();
}

std::optional<stream_identity> identify_stream(void* stream, void (*start_runtime)()) {
  if (is_default_stream(stream)) ensure_context(start_runtime);
  return identify_stream(stream);
}

struct pointer_attributes {
  unsigned type = 0;  // a CUmemorytype, or 0 for memory that CUDA does not know
  unsigned is_managed = 0;
  unsigned is_from_cuda_malloc = 0;
  CUcontext context = nullptr;
};

pointer_attributes get_pointer_attributes(const void* address) {
  pointer_attributes attributes;
  std::array keys{CU_POINTER_ATTRIBUTE_MEMORY_TYPE, CU_POINTER_ATTRIBUTE_IS_MANAGED,
                  CU_POINTER_ATTRIBUTE_IS_LEGACY_CUDA_IPC_CAPABLE, CU_POINTER_ATTRIBUTE_CONTEXT};
  std::array<void*, keys.size()> values{&attributes.type, &attributes.is_managed,
                                        &attributes.is_from_cuda_malloc, &attributes.context};
  get_driver().cuPointerGetAttributes(keys.size(), keys.data(), values.data(),
                                      std::bit_cast<CUdeviceptr>(address));
  return attributes;
}

bool is_device_only(const void* address) {
  if (address == nullptr) return true;
  const pointer_attributes attributes = get_pointer_attributes(address);
  return attributes.type == CU_MEMORYTYPE_DEVICE && attributes.is_managed == 0;
}

// Freeing memory from a memory pool does not synchronize.
bool does_free_synchronize(const void* address) {
  const pointer_attributes attributes = get_pointer_attributes(address);
  CUcontext current_context = nullptr;
  get_driver().cuCtxGetCurrent(&current_context);
  return attributes.context == current_context &&
         (attributes.type == CU_MEMORYTYPE_HOST || attributes.is_managed != 0 ||
          attributes.is_from_cuda_malloc != 0);
}

// A query that finds the work incomplete must have no side effect, so `close_runs` is called only
// if `blocks`.
template <class GetDependencies>
pending_wait* begin_wait(bool blocks, GetDependencies get_dependencies) {
  return get_tracker().with_ledger([&](launch_ledger& ledger) {
    auto* const wait = allocate_pending(pending_wait{get_dependencies(ledger)});
    if (blocks) ledger.close_runs(wait->awaited);
    return wait;
  });
}

pending_wait* begin_wait_for_stream(const std::optional<stream_identity>& stream, bool blocks,
                                    bool queues_work) {
  if (!stream) return nullptr;
  return begin_wait(blocks,
                    [&](launch_ledger& ledger) { return ledger.of_stream(*stream, queues_work); });
}

bool is_launch_blocking_enabled() {
  static const char* const launch_blocking = std::getenv("CUDA_LAUNCH_BLOCKING");
  return launch_blocking != nullptr && std::string_view(launch_blocking) == "1";
}

}  // namespace

pending_launch* begin_launch(void* stream) noexcept {
  if (!get_tracker().is_active()) return nullptr;
  const auto identity = identify_stream(stream);
  auto registration = identity ? get_tracker().begin_launch(*identity) : std::nullopt;
  return registration ? allocate_pending(pending_launch{std::move(*registration)}) : nullptr;
}

void end_launch(pending_launch* launch, int status) noexcept {
  const std::unique_ptr<pending_launch> owned(launch);
  if (launch == nullptr) return;
  get_tracker().with_ledger([&](launch_ledger& ledger) {
    ledger.end_launch(launch->registration, status == CUDA_SUCCESS);
  });
}

pending_work* begin_work(void* stream, const void* awaited_event, bool records_event,
                         void (*start_runtime)()) noexcept {
  if (!get_tracker().is_active()) return nullptr;
  const auto identity = identify_stream(stream, start_runtime);
  if (!identity) return nullptr;
  return get_tracker().with_ledger([&](launch_ledger& ledger) {
    auto dependencies =
        records_event ? ledger.of_stream(*identity, true) : ledger.implied_by(*identity);
    ledger.close_runs(dependencies);
    for (const auto point : ledger.of_event(awaited_event)) dependencies.push_back(point);
    return allocate_pending(pending_work{*identity, std::move(dependencies)});
  });
}

void end_work(pending_work* work, const void* recorded_event, int status) noexcept {
  const std::unique_ptr<pending_work> owned(work);
  if (status != CUDA_SUCCESS) return;
  if (work == nullptr) return forget_event(recorded_event);
  get_tracker().with_ledger([&](launch_ledger& ledger) {
    ledger.follow(work->stream, work->dependencies);
    if (recorded_event != nullptr) ledger.record(recorded_event, work->dependencies);
  });
}

void forget_event(const void* event) noexcept {
  if (event == nullptr || !get_tracker().is_active()) return;
  get_tracker().with_ledger([&](launch_ledger& ledger) { ledger.forget(event); });
}

pending_wait* begin_device_wait(void (*start_runtime)()) noexcept {
  if (!get_tracker().is_active()) return nullptr;
  ensure_context(start_runtime);
  const auto context = get_current_context_id();
  if (!context) return nullptr;
  return begin_wait(true, [&](launch_ledger& ledger) { return ledger.of_context(*context); });
}

pending_wait* begin_stream_wait(void* stream, bool blocks, void (*start_runtime)()) noexcept {
  if (!get_tracker().is_active()) return nullptr;
  return begin_wait_for_stream(identify_stream(stream, start_runtime), blocks, false);
}

pending_wait* begin_event_wait(const void* event, bool blocks) noexcept {
  if (!get_tracker().is_active()) return nullptr;
  return begin_wait(blocks, [&](launch_ledger& ledger) { return ledger.of_event(event); });
}

pending_wait* begin_copy(const void* destination, const void* source, void* stream,
                         void (*start_runtime)()) noexcept {
  if (!get_tracker().is_active() || (is_device_only(destination) && is_device_only(source)))
    return nullptr;
  return begin_wait_for_stream(identify_stream(stream, start_runtime), true, true);
}

pending_wait* begin_free(const void* address, void (*start_runtime)()) noexcept {
  if (!get_tracker().is_active() || address == nullptr) return nullptr;
  ensure_context(start_runtime);
  return does_free_synchronize(address) ? begin_device_wait(start_runtime) : nullptr;
}

void after_kernel(void* stream, int status) noexcept {
  if (get_tracker().is_active() && is_launch_blocking_enabled()) {
    end_wait(begin_wait_for_stream(identify_stream(stream), true, false), status);
  }
}

void end_wait(pending_wait* wait, int status) noexcept {
  const std::unique_ptr<pending_wait> owned(wait);
  if (!get_tracker().is_active() || status == CUDA_ERROR_NOT_READY) return;
  const int saved_errno = errno;
  if (status != CUDA_SUCCESS) {
    if (!process::get_instance().is_forked_child()) get_tracker().handle_failed_wait();
  } else if (wait != nullptr) {
    get_tracker().finish_wait(wait->awaited);
  }
  errno = saved_errno;
}

}  // namespace gridlog::detail
