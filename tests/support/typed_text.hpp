#pragma once

#include <doctest/doctest.h>

#include "support/kernel.hpp"
#include "support/text.hpp"

inline gridlog::options make_no_prefix_options() {
  gridlog::options settings;
  settings.prefix = "";
  return settings;
}

template <class Kernel, class... Arguments>
std::string get_kernel_text(const gridlog::options& settings, Kernel kernel, dim3 grid, dim3 block,
                            Arguments... arguments) {
  gridlog::recorder recorder(settings);
  launch(kernel, grid, block, arguments...);
  const gridlog::capture log = recorder.drain();
  CHECK(log.report().ok());
  return log.text();
}

#ifdef __CUDACC__
#define HOST_DEVICE __host__ __device__
#else
#define HOST_DEVICE
#endif
