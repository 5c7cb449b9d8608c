// A shared library for ctypes that runs the kernels of kernels.cu on CPU threads.
#include <unistd.h>

#include <gridlog/cpu.hpp>

#include "kernels.cu"

extern "C" void launch_kernel(void (*kernel)(volatile int*, int), unsigned block_count,
                              unsigned thread_count, int* flag, int count) {
  gridlog::cpu::launch(kernel, block_count, thread_count, flag, count);
}
