#pragma once

#include <iterator>

namespace gridlog::detail {

// `container.append_range(range)`, which GCC 13's standard library lacks.
template <class Container, class Range>
void append_range(Container& container, const Range& range) {
  container.insert(container.end(), std::begin(range), std::end(range));
}

}  // namespace gridlog::detail
