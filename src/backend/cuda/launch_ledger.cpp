#include "backend/cuda/launch_ledger.hpp"

#include <algorithm>
#include <utility>

namespace gridlog::detail {

// Of the older items, only each stream's last is kept, in the form that `merged` gives it.
template <class Item, class Merge>
void launch_ledger::push(backlog<Item>& to, const Item& added, Merge merged) const {
  if (to.items.size() >= to.thin_at) {
    const auto newer = to.items.end() - max_runs;
    const Item first_kept = *newer;
    std::map<u64, u64> last;
    for (auto each = to.items.begin(); each != newer; ++each) {
      last[each->end.stream] = std::max(last[each->end.stream], each->end.operation);
    }
    to.items.erase(to.items.begin(), newer);
    for (const auto& [stream, operation] : last) {
      if (!is_waited({stream, operation}))
        to.items.push_front(merged({stream, operation}, first_kept));
    }
    to.thin_at = 2 * to.items.size();
  }
  to.items.push_back(added);
}

bool launch_ledger::needs_divider(const stream_identity& stream) const {
  const auto context = contexts_.find(stream.context);
  if (context == contexts_.end() || context->second.runs.items.empty()) return false;
  const run& last = context->second.runs.items.back();
  return last.closed || last.end.stream != stream.id;
}

launch_ledger::pending_launch launch_ledger::begin_launch(const stream_identity& stream,
                                                          std::optional<u64> divider) {
  backlog<run>& runs = contexts_[stream.context].runs;
  if (runs.items.empty() || needs_divider(stream)) {
    if (!runs.items.empty()) runs.items.back().divider = divider;
    push(runs, run{{stream.id, 0}}, [](point end, const run& /*next*/) { return run{end}; });
  }
  const u64 operation = begin_operation(stream).begun;
  return {stream, implied_by(stream), operation,
          std::exchange(runs.items.back().end.operation, operation)};
}

void launch_ledger::end_launch(const pending_launch& launch, bool succeeded) {
  const auto found = streams_.find(launch.stream.id);
  if (found == streams_.end() || found->second.submitting == 0)
    return;  // its context was forgotten
  std::deque<run>& runs = contexts_[launch.stream.context].runs.items;
  if (!succeeded && !runs.empty() && runs.back().end.operation == launch.operation) {
    runs.back().end.operation = launch.previous_in_run;
  }
  end_operation(found->second, succeeded ? launch.follows : frontier{});
}

void launch_ledger::follow(const stream_identity& stream, const frontier& earlier) {
  if (!earlier.empty()) end_operation(begin_operation(stream), earlier);
}

launch_ledger::stream_state& launch_ledger::begin_operation(const stream_identity& stream) {
  if (stream.kind == stream_kind::legacy) contexts_[stream.context].legacy_stream = stream.id;
  auto found = streams_.find(stream.id);
  // Events may still name this stream's earlier work, all of which has ended.
  if (found == streams_.end())
    found = streams_.emplace(stream.id, stream_state{stream, operations_}).first;
  found->second.begun = ++operations_;
  ++found->second.submitting;
  return found->second;
}

void launch_ledger::end_operation(stream_state& state, const frontier& earlier) {
  context_state& context = contexts_[state.identity.context];
  for (const point end : earlier) {
    const auto& known = state.dependencies.items;
    const bool is_repeat = !known.empty() && known.back().end.stream == end.stream &&
                           known.back().end.operation >= end.operation;
    if (end.stream == state.identity.id || is_waited(end)) continue;
    if (!is_repeat) {
      push(
          state.dependencies, dependency{end, state.begun},
          [](point last, const dependency& next) { return dependency{last, next.from_operation}; });
    }
    if (state.identity.kind == stream_kind::legacy &&
        streams_.at(end.stream).tail == end.operation) {
      context.ahead_of_legacy.erase(end.stream);
    }
  }
  if (--state.submitting != 0) return;
  state.tail = state.begun;
  if (state.identity.kind == stream_kind::blocking)
    context.ahead_of_legacy.insert(state.identity.id);
}

// Work in the legacy stream follows that in every blocking stream, and the other way round.
launch_ledger::frontier launch_ledger::implied_by(const stream_identity& stream) const {
  frontier earlier;
  const auto found = contexts_.find(stream.context);
  if (found == contexts_.end()) return earlier;
  const context_state& context = found->second;
  if (stream.kind == stream_kind::legacy) {
    for (const u64 blocking : context.ahead_of_legacy) add_tail(earlier, blocking);
  } else if (stream.kind == stream_kind::blocking && context.legacy_stream) {
    add_tail(earlier, *context.legacy_stream);
  }
  return earlier;
}

launch_ledger::frontier launch_ledger::of_stream(const stream_identity& stream,
                                                 bool queues_work) const {
  frontier earlier;
  if (queues_work || stream.kind == stream_kind::legacy) earlier = implied_by(stream);
  add_tail(earlier, stream.id);
  return earlier;
}

launch_ledger::frontier launch_ledger::of_event(const void* event) const {
  const auto found = events_.find(event);
  return found == events_.end() ? frontier{} : found->second;
}

launch_ledger::frontier launch_ledger::of_context(u64 context) const {
  frontier earlier;
  for (const auto& [id, state] : streams_) {
    if (state.identity.context == context) add_tail(earlier, id);
  }
  return earlier;
}

void launch_ledger::close_runs(const frontier& earlier) {
  for (auto& [id, context] : contexts_) {
    if (context.runs.items.empty()) continue;
    run& last = context.runs.items.back();
    last.closed = last.closed || std::ranges::any_of(earlier, [&](point end) {
                    return end.stream == last.end.stream && end.operation >= last.end.operation;
                  });
  }
}

void launch_ledger::note_waited(frontier ended) {
  close_runs(ended);
  while (!ended.empty()) {
    const point end = ended.back();
    ended.pop_back();
    if (is_waited(end)) continue;
    stream_state& state = streams_.at(end.stream);
    state.waited = end.operation;
    for (auto& left = state.dependencies.items;
         !left.empty() && left.front().from_operation <= end.operation; left.pop_front()) {
      ended.push_back(left.front().end);
    }
    if (state.waited != state.begun) continue;
    contexts_[state.identity.context].ahead_of_legacy.erase(end.stream);
    streams_.erase(end.stream);
  }
}

launch_ledger::progress launch_ledger::advance(u64 context) {
  std::deque<run>& runs = contexts_[context].runs.items;
  progress made;
  for (; !runs.empty() && is_waited(runs.front().end); runs.pop_front()) {
    if (runs.front().divider) made.divider = runs.front().divider;
    made.moved = true;
  }
  made.all = runs.empty();
  return made;
}

void launch_ledger::forget_context(u64 context) {
  contexts_.erase(context);
  std::erase_if(streams_,
                [&](const auto& each) { return each.second.identity.context == context; });
}

bool launch_ledger::is_waited(point end) const {
  const auto found = streams_.find(end.stream);
  return found == streams_.end() || found->second.waited >= end.operation;
}

void launch_ledger::add_tail(frontier& to, u64 stream) const {
  const auto found = streams_.find(stream);
  if (found != streams_.end() && found->second.tail > found->second.waited) {
    to.push_back({stream, found->second.tail});
  }
}

}  // namespace gridlog::detail
