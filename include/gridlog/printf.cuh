/* Sends every device `printf` that follows through gridlog, and prints the text when the program
   waits for its kernels. gridlog::printf and gridlog-printf put this at the top of each file.
   nvcc does that to C and C++ files too, where it is empty. */
#pragma once

#if defined(__CUDACC__) && !defined(GRIDLOG_DISABLE)
#if __cplusplus < 201703L
#error "gridlog needs C++17 or later; pass -std=c++17"
#endif

#ifndef __CUDACC_RTC__
#include <cstdio> /* before the rename, which must not reach its declarations */
#endif
#include <gridlog/detail/kernel_support.cuh>
#include <gridlog/device/writer/runtime_format_call.hpp>

/* Python waits through libraries that have no hooks, so there a recorder does the printing. */
#if !defined(__CUDACC_RTC__) && !defined(GRIDLOG_DETAIL_PYTHON)
namespace gridlog::detail {
static const bool prints_at_waits = print_at_waits();
}
#endif

/* Host code comes from the other pass of the compiler, so its printf is untouched. This pass still
   checks that code, so the new name has to take whatever the old one did. It is also the other
   spelling of `printf` in a format attribute. */
#ifdef __CUDA_ARCH__

/* Calls with no arguments, function pointers and a program's own declaration all come here. */
extern "C" GRIDLOG_DETAIL_SHARED int __printf__(const char* format, ...) {
  return gridlog::detail::write_printf<gridlog::detail::call_hardware>(format);
}

/* By value, as printf takes them: a kernel cannot refer to a host constant. */
#pragma nv_exec_check_disable
template <class... Arguments>
GRIDLOG_DETAIL_SHARED int __printf__(const char* format, Arguments... arguments) {
  return gridlog::detail::write_printf<gridlog::detail::call_hardware>(
      format, gridlog::detail::printable(arguments)...);
}

namespace std {
using ::__printf__;
}

#define printf __printf__
#endif
#endif
