// Which launches the program has waited for, worked out from its calls alone, so that timing cannot
// change the answer. A context's text is due up to its first launch that was not waited for.
// It knows CUDA's rules for streams and events, but makes no call. The caller does the locking.
//
// Other threads go on while a call is made. So what a call follows is always asked before it, and
// put on the books only once it has succeeded.
#pragma once

#include <deque>
#include <gridlog/device/wire/config.hpp>
#include <map>
#include <optional>
#include <set>
#include <unordered_map>
#include <vector>

namespace gridlog::detail {

enum class stream_kind { legacy, blocking, non_blocking };

struct stream_identity {
  u64 id;  // never reused
  u64 context;
  stream_kind kind;
};

class launch_ledger {
 public:
  // A stream's work up to one operation, and all that this work follows.
  struct point {
    u64 stream;
    u64 operation;
  };
  using frontier = std::vector<point>;

  struct pending_launch {
    stream_identity stream;
    frontier follows;
    u64 operation;
    u64 previous_in_run;
  };

  // So many changes of stream stay apart while none is waited for. Older ones may be merged.
  static constexpr std::size_t max_runs = 1U << 16;

  // Whether a wait could cover the context's last launch without covering a next one in `stream`.
  [[nodiscard]] bool needs_divider(const stream_identity& stream) const;

  // `divider` names what was put between this launch and the last one.
  pending_launch begin_launch(const stream_identity& stream, std::optional<u64> divider);
  void end_launch(const pending_launch& launch, bool succeeded);

  // What new work in `stream` would follow in other streams, by the legacy stream's rules.
  [[nodiscard]] frontier implied_by(const stream_identity& stream) const;

  // `queues_work` is for a call that puts work of its own in the stream.
  [[nodiscard]] frontier of_stream(const stream_identity& stream, bool queues_work) const;
  [[nodiscard]] frontier of_event(const void* event) const;
  [[nodiscard]] frontier of_context(u64 context) const;

  // Work other than a launch has been queued.
  void follow(const stream_identity& stream, const frontier& earlier);

  void record(const void* event, const frontier& earlier) { events_[event] = earlier; }
  void forget(const void* event) { events_.erase(event); }

  // Keeps later launches apart from those in `earlier`, which something may now wait for alone.
  void close_runs(const frontier& earlier);

  void note_waited(frontier ended);

  struct progress {
    bool all = false;            // no launch is left
    std::optional<u64> divider;  // otherwise, the last one that only ended launches come before
    bool moved = false;
  };
  progress advance(u64 context);

  void forget_context(u64 context);

 private:
  struct dependency {
    point end;
    u64 from_operation;
  };

  // Consecutive launches in one stream, which any wait covers together or not at all.
  struct run {
    point end;
    std::optional<u64> divider = {};  // after it
    bool closed = false;
  };

  // Items in order, each with an `end`. Thinning it keeps memory in bounds and only delays text.
  template <class Item>
  struct backlog {
    std::deque<Item> items;
    std::size_t thin_at = 2 * max_runs;
  };

  struct stream_state {
    stream_identity identity;
    u64 waited;
    u64 tail = waited;  // racing launches reach a stream in any order, so this waits for them all
    u64 begun = waited;
    unsigned submitting = 0;
    backlog<dependency> dependencies = {};
  };

  struct context_state {
    backlog<run> runs;
    std::optional<u64> legacy_stream;
    std::set<u64> ahead_of_legacy;  // blocking streams with work that it does not follow yet
  };

  [[nodiscard]] bool is_waited(point end) const;
  void add_tail(frontier& to, u64 stream) const;
  stream_state& begin_operation(const stream_identity& stream);
  void end_operation(stream_state& state, const frontier& earlier);
  template <class Item, class Merge>
  void push(backlog<Item>& to, const Item& added, Merge merged) const;

  std::unordered_map<u64, stream_state> streams_;  // one that is absent has nothing left
  std::unordered_map<const void*, frontier> events_;
  std::map<u64, context_state> contexts_;
  u64 operations_ = 0;
};

}  // namespace gridlog::detail
