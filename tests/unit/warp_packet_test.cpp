// Tests multi-lane packets, which `cpu_hardware` never writes.
#include <doctest/doctest.h>

#include <array>
#include <barrier>
#include <gridlog/cpu.hpp>
#include <map>
#include <numeric>
#include <random>

#include "support/test_ring.hpp"
#include "support/text.hpp"

namespace {

using namespace gridlog::detail;

// Emulates a warp with one thread per lane. The lanes of a mask exchange values at a barrier.
struct lockstep_hardware : cpu_hardware {
  static inline ring_view view;
  static inline u32 active_mask = 0;
  static inline u64 current_block = 0;
  static inline thread_local u32 current_lane = 0;

  static const ring_view& get_ring() { return view; }
  static u64 get_block_index() { return current_block; }
  static u64 get_block_count() { return u64{1} << 62; }
  static u32 get_lane_index() { return current_lane; }
  static u32 get_lower_lane_mask() { return (1U << current_lane) - 1; }
  static u32 get_active_mask() { return active_mask; }
  // Every other call has launch dimensions, so that both packet layouts are covered.
  static bool is_multidimensional() { return current_block % 2 == 0; }

  static u32 match_any(u32 lane_mask, u64 value) {
    const auto lane_values = exchange_values(lane_mask, value);
    u32 matching_mask = 0;
    for (u32 other_lane = 0; other_lane < warp_lanes; ++other_lane)
      matching_mask |= lane_values[other_lane] == value ? 1U << other_lane : 0;
    return matching_mask & lane_mask;
  }
  static u32 shuffle_from_leader(u32 lane_mask, u32 value) {
    return static_cast<u32>(
        exchange_values(lane_mask, value)[static_cast<u32>(std::countr_zero(lane_mask))]);
  }
  static u32 reduce_add(u32 lane_mask, u32 value) {
    const auto lane_values = exchange_values(lane_mask, value);
    return static_cast<u32>(std::accumulate(lane_values.begin(), lane_values.end(), u64{0}));
  }
  static u32 ballot(u32 lane_mask, bool predicate) {
    return reduce_add(lane_mask, predicate ? 1U << current_lane : 0);
  }
  static void sync_warp(u32 lane_mask) { exchange_values(lane_mask, 0); }

 private:
  using lane_value_array = std::array<u64, warp_lanes>;

  static lane_value_array exchange_values(u32 lane_mask, u64 value) {
    struct exchange_state {
      explicit exchange_state(int lane_count) : barrier(lane_count) {}
      std::barrier<> barrier;
      lane_value_array values{};
    };
    static std::mutex mutex;
    static std::map<u32, exchange_state> states_by_mask;
    std::unique_lock lock(mutex);
    exchange_state& state =
        states_by_mask.try_emplace(lane_mask, std::popcount(lane_mask)).first->second;
    lock.unlock();
    state.values[current_lane] = value;
    state.barrier.arrive_and_wait();
    const lane_value_array lane_values = state.values;
    state.barrier.arrive_and_wait();
    return lane_values;
  }
};

template <class Call, class... Arguments>
void log_in_lockstep(Call /*unused*/, const char* /*format*/, Arguments... arguments) {
  write_call<lockstep_hardware, call_site<Call, Arguments...>>(
      typename make_index_sequence<sizeof...(Arguments)>::type{}, arguments...);
}
#define LOG(...) log_in_lockstep(GRIDLOG_DETAIL_CALL(__VA_ARGS__, ), __VA_ARGS__)

struct lockstep_warp {
  lockstep_warp() {
    static u32 generation = 0;
    lockstep_hardware::view.phases = phases;
    ring->fill_device_view(lockstep_hardware::view, ++generation);
    ring_collector.add_ring(ring);
  }

  // Runs `body` in each lane of `lane_mask`. Returns the concatenated results of
  // `get_expected_text`.
  template <class Body, class Text>
  std::string run_lanes(u32 lane_mask, Body body, Text get_expected_text) {
    lockstep_hardware::active_mask = lane_mask;
    ++lockstep_hardware::current_block;
    std::string expected;
    std::vector<std::jthread> threads;
    for (u32 lane = 0; lane < warp_lanes; ++lane) {
      if ((lane_mask >> lane & 1) == 0) continue;
      expected += get_expected_text(lane);
      threads.emplace_back([=] { body(lockstep_hardware::current_lane = lane); });
    }
    return expected;
  }

  u32 phases[2] = {};
  std::shared_ptr<test_ring> ring = std::make_shared<test_ring>();
  collector ring_collector{resolve_settings({})};
};

const std::string max_length_string(4096, 'x');
const char* get_string_of_length(u32 length) {
  return max_length_string.c_str() + max_length_string.size() - length;
}

}  // namespace

TEST_CASE_FIXTURE(lockstep_warp, "a full-warp packet of three integers uses 14 bytes per record") {
  const auto log_once = [&] {
    return run_lanes(
        ~0U, [](u32 lane) { LOG("%u %d %u\n", lane, -1, lane * 7); },
        [](u32 lane) { return format_c_style("%u -1 %u\n", lane, lane * 7); });
  };
  std::string expected = log_once();
  const u64 head_after_metadata = ring->counters.reserved_head;
  expected += log_once();
  CHECK((ring->counters.reserved_head - head_after_metadata) * sizeof(u32) == 14 * warp_lanes);
  CHECK(drain(ring_collector).text() == expected);
}

TEST_CASE_FIXTURE(lockstep_warp,
                  "packets decode for random lane masks, two call sites and any string length") {
  std::mt19937 rng(1);
  std::string expected;
  for (u32 iteration = 0; iteration < 200; ++iteration) {
    const auto lane_mask =
        static_cast<u32>(rng() & (iteration % 2 == 0 ? rng() : ~0U)) | 1U << iteration % 32;
    const auto first_site_mask = static_cast<u32>(rng());
    const auto body = [=](u32 lane) {
      if ((first_site_mask >> lane & 1) != 0) {
        LOG("%s %llu %s\n", get_string_of_length(lane * iteration * 7 % 4097), (1ULL << 40) + lane,
            get_string_of_length(lane % 5));
      } else {
        LOG("%.2f\n", lane * 0.25);
      }
    };
    expected += run_lanes(lane_mask, body, [=](u32 lane) {
      if ((first_site_mask >> lane & 1) == 0) return format_c_style("%.2f\n", lane * 0.25);
      return format_c_style("%s %llu %s\n", get_string_of_length(lane * iteration * 7 % 4097),
                            (1ULL << 40) + lane, get_string_of_length(lane % 5));
    });
  }
  CHECK(ring->counters.reserved_head > 2 * ring->get_capacity());
  CHECK(describe_difference(drain(ring_collector).text(), expected) == "");
}

TEST_CASE_FIXTURE(lockstep_warp, "lanes with the same string and precision store the string once") {
  const auto log_once = [&] {
    return run_lanes(
        0xfffffff6U,
        [](u32 lane) { LOG("%s %.*s\n", get_string_of_length(1000 + lane % 2), lane % 3, "abc"); },
        [](u32 lane) {
          return format_c_style("%s %.*s\n", get_string_of_length(1000 + lane % 2), lane % 3,
                                "abc");
        });
  };
  std::string expected = log_once();
  const u64 head_after_metadata = ring->counters.reserved_head;
  expected += log_once();
  CHECK((ring->counters.reserved_head - head_after_metadata) * sizeof(u32) < 2500);
  CHECK(describe_difference(drain(ring_collector).text(), expected) == "");
}

TEST_CASE_FIXTURE(lockstep_warp, "lanes whose records exceed one packet write one packet each") {
  const auto body = [](u32 lane) {
    const char* const text = get_string_of_length(4096 - lane);
    LOG("%s%s%s%s%s\n", text, text, text, text, text);
  };
  const std::string expected = run_lanes(
      ~0U, body, [](u32 lane) { return std::string(std::size_t{5} * (4096 - lane), 'x') + "\n"; });
  CHECK(describe_difference(drain(ring_collector).text(), expected) == "");
}

TEST_CASE_FIXTURE(lockstep_warp,
                  "the XOR mask changes the stored word when a value repeats after wraparound") {
  const auto log_zero = [&] { run_lanes(1, [](u32) { LOG("%d", 0); }, [](u32) { return ""; }); };
  const u32& argument_word = ring->get_host_words()[header_words];
  const u32 initial_word = argument_word;
  log_zero();
  const u32 word_before_wraparound = argument_word;
  CHECK(drain(ring_collector).text() == "0");
  ring->counters.reserved_head = ring->get_capacity();
  CHECK(drain(ring_collector).empty());
  log_zero();
  CHECK(drain(ring_collector).text() == "0");
  CHECK(word_before_wraparound != initial_word);
  CHECK(argument_word != word_before_wraparound);
}
