// Distinguishes the launches of one context's graphs, as marks.hpp describes. Thread-safe; the
// context must be current. It only enqueues work, and throws `cuda_error` if that fails.
#pragma once

#include <gridlog/device/wire/config.hpp>
#include <mutex>
#include <unordered_map>
#include <vector>

#include "backend/cuda/context.hpp"
#include "backend/cuda/helper_kernels.hpp"

namespace gridlog::detail {

class graph_marks {
 public:
  graph_marks(std::shared_ptr<cuda_context> context, const helper_kernels& kernels);

  // Call before and after a graph instantiation. Each launches a probe kernel, and the two grid ids
  // bound those of the graph's kernels.
  u64* begin_instantiation();
  void end_instantiation(u64* bounds, const void* graph);

  // Does nothing for a graph whose instantiation was not intercepted.
  void mark_replay(const void* graph, CUstream stream);

 private:
  struct graph_info {
    u64* bounds;
    std::optional<u64> synchronized_stream_id;  // ordered after the writes to `bounds`
  };

  void add_page();

  std::shared_ptr<cuda_context> context_;
  helper_kernels kernels_;
  // Destroyed with the context.
  CUstream stream_ = nullptr;
  CUevent bounds_written_ = nullptr;

  std::mutex mutex_;
  std::vector<cuda_context::device_memory> pages_;
  std::size_t used_bound_count_ = 0;
  std::unordered_map<const void*, graph_info> graphs_;
};

}  // namespace gridlog::detail
