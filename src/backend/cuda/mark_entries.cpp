// Enqueues the marks of marks.hpp: for the graph launches that the hooks report, and for
// `recorder::mark`.

#include <atomic>
#include <gridlog/detail/cuda_entry.hpp>
#include <gridlog/error.hpp>
#include <utility>

#include "backend/cuda/cuda_backend.hpp"
#include "backend/cuda/recorder_calls.hpp"
#include "base/formatting.hpp"

namespace gridlog::detail {
namespace {

constexpr std::string_view replay_order_warning = "graph launches may be printed out of order";

std::atomic<bool> should_mark_captures = false;

// A failure here leaves graph launches out of order, but loses no records.
template <class Action>
void with_graph_marks(bool only_when_recording, Action action) {
  const auto current = find_current_kernels();
  if (!current || (only_when_recording && !current->is_recording)) return;
  try {
    const relaxed_capture_guard capture_guard;
    action(*current->graphs);
  } catch (const cuda_error& failure) {
    log_error_once(failure, replay_order_warning);
  }
}

// Whether `stream` is in an active capture other than the last one that this thread saw here.
bool is_in_new_capture(CUstream stream) {
  static thread_local std::optional<cuuint64_t> last_capture_id;
  CUstreamCaptureStatus status = CU_STREAM_CAPTURE_STATUS_NONE;
  cuuint64_t capture_id = 0;
#if CUDA_VERSION >= 13000
  get_driver().cuStreamGetCaptureInfo(stream, &status, &capture_id, nullptr, nullptr, nullptr,
                                      nullptr);
#else
  get_driver().cuStreamGetCaptureInfo(stream, &status, &capture_id, nullptr, nullptr, nullptr);
#endif
  return status == CU_STREAM_CAPTURE_STATUS_ACTIVE &&
         std::exchange(last_capture_id, capture_id) != capture_id;
}

}  // namespace

void queue_mark(CUstream stream, std::string_view label) {
  mark_label device_label{};
  if (label.size() >= sizeof device_label.text || label.contains('\0')) {
    throw error(format_text("a mark's label has {} bytes, but must have at most {}, and no NUL",
                            label.size(), sizeof device_label.text - 1));
  }
  label.copy(device_label.text, label.size());
  prepare_helper_launch();
  const auto current = find_current_kernels();
  if (!current) throw cuda_error("cannot mark a stream: no CUDA context is current");
  pending_launch* const launch = begin_launch(stream);
  try {
    current->kernels.launch_user_mark(stream, device_label);
  } catch (...) {
    end_launch(launch, CUDA_ERROR_UNKNOWN);
    throw;
  }
  end_launch(launch, CUDA_SUCCESS);
}

void mark_captures() noexcept { should_mark_captures = true; }

void before_kernel(void* stream) noexcept {
  if (!should_mark_captures || !has_driver()) return;
  try {
    auto* const target = static_cast<CUstream>(stream);
    if (is_in_new_capture(target)) queue_mark(target, {});
  } catch (const error& failure) {
    log_error_once(failure, replay_order_warning);
  }
}

u64* before_instantiate() noexcept {
  u64* bounds = nullptr;
  with_graph_marks(false, [&](graph_marks& marks) { bounds = marks.begin_instantiation(); });
  return bounds;
}

void after_instantiate(u64* bounds, const void* graph) noexcept {
  if (bounds == nullptr) return;
  with_graph_marks(false, [&](graph_marks& marks) { marks.end_instantiation(bounds, graph); });
}

void before_replay(const void* graph, void* stream) noexcept {
  with_graph_marks(
      true, [&](graph_marks& marks) { marks.mark_replay(graph, static_cast<CUstream>(stream)); });
}

}  // namespace gridlog::detail
