// A module for the fake driver's devices, whose logging calls run on the test's thread.
#pragma once

#include <gridlog/cpu.hpp>
#include <gridlog/detail/cuda_entry.hpp>

#include "fake_driver.hpp"

struct fake_hardware : gridlog::detail::cpu_hardware {
  static inline gridlog::detail::ring_view views[3];
  static inline gridlog::detail::u64 grid_id = 0;
  static const gridlog::detail::ring_view& get_ring() {
    return views[fake_driver::get_current_device()];
  }
  static gridlog::detail::u64 get_grid_id() { return grid_id; }
};

struct loaded_module {
  static gridlog::detail::module_location locate() {
    return {&fake_hardware::views[fake_driver::get_current_device()]};
  }
  loaded_module() { gridlog::detail::add_module(locate); }
  ~loaded_module() { gridlog::detail::remove_module(locate); }
};
