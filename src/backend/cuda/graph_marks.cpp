#include "backend/cuda/graph_marks.hpp"

#include <utility>

namespace gridlog::detail {
namespace {

constexpr std::size_t bounds_per_page = 8192;

}  // namespace

graph_marks::graph_marks(std::shared_ptr<cuda_context> context, const helper_kernels& kernels)
    : context_(std::move(context)), kernels_(kernels) {
  check_status(get_driver().cuStreamCreate(&stream_, CU_STREAM_NON_BLOCKING),
               "cuStreamCreate failed");
  check_status(get_driver().cuEventCreate(&bounds_written_, CU_EVENT_DISABLE_TIMING),
               "cuEventCreate failed");
  add_page();
}

void graph_marks::add_page() {
  pages_.push_back(context_->allocate_zeroed(bounds_per_page * sizeof(u64)));
  used_bound_count_ = 0;
}

u64* graph_marks::begin_instantiation() {
  const std::scoped_lock lock(mutex_);
  if (used_bound_count_ == bounds_per_page) add_page();
  u64* const bounds = static_cast<u64*>(pages_.back().get()) + used_bound_count_;
  used_bound_count_ += 2;
  kernels_.launch_probe(stream_, bounds);
  return bounds;
}

void graph_marks::end_instantiation(u64* bounds, const void* graph) {
  const std::scoped_lock lock(mutex_);
  kernels_.launch_probe(stream_, bounds + 1);
  check_status(get_driver().cuEventRecord(bounds_written_, stream_), "cuEventRecord failed");
  graphs_[graph] = {bounds, std::nullopt};
}

void graph_marks::mark_replay(const void* graph, CUstream stream) {
  u64 stream_id = 0;
  check_status(get_driver().cuStreamGetId(stream, &stream_id), "cuStreamGetId failed");
  std::unique_lock lock(mutex_);
  const auto it = graphs_.find(graph);
  if (it == graphs_.end()) return;
  const graph_info info = std::exchange(it->second, {it->second.bounds, stream_id});
  lock.unlock();  // a launch blocks while its stream's queue is full
  if (info.synchronized_stream_id != stream_id) {
    check_status(get_driver().cuStreamWaitEvent(stream, bounds_written_, 0),
                 "cuStreamWaitEvent failed");
  }
  kernels_.launch_replay_mark(stream, info.bounds);
}

}  // namespace gridlog::detail
