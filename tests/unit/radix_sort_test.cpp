#include "base/radix_sort.hpp"

#include <doctest/doctest.h>

#include <random>

TEST_CASE("the radix sort agrees with std::stable_sort") {
  using item = std::pair<unsigned long long, std::size_t>;
  std::mt19937_64 random(1);
  gridlog::detail::radix_sorter<item> sorter(3);
  for (const std::size_t count : {0U, 1U, 16U, 17U, 300U, 40000U, 70000U, 100001U}) {
    for (const int bits : {1, 5, 17, 40, 64}) {
      const auto offset = bits == 64 ? 0 : random() >> 1;
      std::vector<item> items;
      items.reserve(count);
      for (std::size_t i = 0; i < count; ++i)
        items.emplace_back(offset + (random() >> (64 - bits) << bits % 4), i);
      std::vector<item> expected = items;
      std::stable_sort(expected.begin(), expected.end(),
                       [](const item& a, const item& b) { return a.first < b.first; });
      const auto key = [](const item& entry) { return entry.first; };
      const bool is_unsorted = items != expected;
      CHECK(sorter.sort(items, key) == is_unsorted);
      CHECK((items == expected));
      CHECK(!sorter.sort(items, key));
    }
  }
}
