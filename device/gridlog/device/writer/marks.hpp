// A graph's kernels get their %gridid at instantiation and keep it on every graph launch. The
// library therefore separates graph launches with records written by its helper kernels.
//
// A `site_kind::replay_mark` precedes each graph launch that the library intercepts. Its two
// arguments bound the grid ids of the graph's kernels, and its own grid id orders the graph launch.
//
// A `site_kind::user_mark` is written by `recorder::mark`. Its argument is the label, and it is not
// printed if the label is empty.
#pragma once

namespace gridlog::detail {

inline constexpr const char* mark_file = "<gridlog mark>";

struct mark_label {
  char text[256];
};

}  // namespace gridlog::detail
