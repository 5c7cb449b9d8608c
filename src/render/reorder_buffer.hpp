// Passes indexed text chunks from the formatting threads to the writing thread, in index order.
#pragma once

#include <functional>
#include <vector>

#include "record/call_site_info.hpp"

namespace gridlog::detail {

struct text_chunk {
  struct record_end {
    std::size_t offset;
    const call_site_info* site;
  };

  // Calls `visit(text, site)` for each of `ends`.
  template <class Visit>
  void for_each_record(Visit visit) const {
    for (std::size_t start = 0; const auto& [end, site] : ends) {
      visit(get_view(text).substr(start, end - start), *site);
      start = end;
    }
  }

  text_buffer text;
  std::vector<record_end> ends;  // filled only if the writer needs record boundaries
};

using chunk_writer = std::function<void(const text_chunk&)>;

// Formats chunk `index` into `chunk`. `flush` writes and empties `chunk`, or returns false to
// cancel.
using chunk_formatter =
    std::function<void(std::size_t index, text_chunk& chunk, const std::function<bool()>& flush)>;

// Formats `chunk_count` chunks on up to `thread_count` workers, and calls `write` with each on this
// thread, in order. Rethrows what either function throws.
void format_in_order(std::size_t chunk_count, unsigned thread_count, const chunk_formatter& format,
                     const chunk_writer& write);

}  // namespace gridlog::detail
