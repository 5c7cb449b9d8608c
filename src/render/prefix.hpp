#pragma once

#include "config/prefix_pattern.hpp"
#include "render/thread_set.hpp"

namespace gridlog::detail {

// Appends the prefix of a typed line and a space, or nothing if `pattern` is empty.
// Not inlined, because its callers are flattened and would each take seconds longer to compile.
[[gnu::noinline]] void append_prefix(text_buffer& out, const prefix_pattern& pattern,
                                     const thread_set& threads);

}  // namespace gridlog::detail
