// A stand-in for libcuda.so.1 whose devices are host memory. It shows what one real GPU cannot.
#pragma once

namespace fake_driver {

void select_device(int device);
int get_current_device();
void set_pinning_failure(bool should_fail);
unsigned long long allocate_grid_id();

}  // namespace fake_driver
