#include "collect/launch_sequencer.hpp"

#include <doctest/doctest.h>

#include <vector>

TEST_CASE("a graph's kernels are sequenced at its mark, and other launches are unaffected") {
  gridlog::detail::launch_sequencer sequencer;
  std::vector<gridlog::detail::u64> sequence_numbers;
  const auto observe = [&](std::initializer_list<gridlog::detail::u64> launches) {
    for (const auto launch : launches)
      sequence_numbers.push_back(sequencer.get_sequence_number(launch));
  };
  // Two graphs, with kernels 5 and 6, and 10.
  observe({2, 12});
  sequencer.begin_replay(13, 8, 11);
  observe({10});
  sequencer.begin_replay(14, 3, 7);
  observe({5, 6, 15});
  sequencer.begin_replay(16, 3, 7);
  observe({5, 6, 17});
  CHECK(std::adjacent_find(sequence_numbers.begin(), sequence_numbers.end(),
                           std::greater_equal()) == sequence_numbers.end());
  CHECK(sequencer.get_sequence_number(2) == sequence_numbers[0]);
  CHECK(sequencer.get_sequence_number(12) == sequence_numbers[1]);
}

TEST_CASE("marks order unobserved graph launches, whether they are launched or part of the graph") {
  gridlog::detail::launch_sequencer sequencer;
  gridlog::detail::u64 last = 0;
  int out_of_order = 0;
  const auto observe = [&](std::initializer_list<gridlog::detail::u64> launches) {
    for (const auto launch : launches) {
      out_of_order += sequencer.get_sequence_number(launch) > last ? 0 : 1;
      last = sequencer.get_sequence_number(launch);
    }
  };
  sequencer.begin_unknown_replay(20);
  observe({20, 10, 11, 5, 21});
  sequencer.begin_unknown_replay(22);
  observe({5, 10, 11});
  // More graph launches of 30 and 31 than there are sequence numbers between two ids.
  for (int replay = 0; replay < 2'200'000; ++replay) {
    sequencer.begin_unknown_replay(30);
    observe({30, 31});
  }
  observe({32});
  CHECK(out_of_order == 0);
  CHECK(sequencer.get_non_graph_sequence_number(33) > last);
}

TEST_CASE("a launch from the device stays between the host's launches around it") {
  gridlog::detail::launch_sequencer sequencer;
  const auto parent = sequencer.get_sequence_number(7);
  const auto child = sequencer.get_sequence_number(~0ULL);
  CHECK(parent < child);
  CHECK(sequencer.get_sequence_number(~0ULL - 1) > child);
  CHECK(sequencer.get_sequence_number(~0ULL) == child);
  CHECK(sequencer.get_sequence_number(~0ULL - 1) < sequencer.get_non_graph_sequence_number(8));
  const auto next_parent = sequencer.get_sequence_number(8);
  CHECK(sequencer.get_sequence_number(~0ULL) > next_parent);
}
