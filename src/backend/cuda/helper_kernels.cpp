#include "backend/cuda/helper_kernels.hpp"

#include <bit>

#include "backend/cuda/recorder_calls.hpp"

asm(".pushsection .rodata\n"
    ".balign 64\n"
    "gridlog_own_kernels:\n"
    ".incbin \"" GRIDLOG_HELPER_KERNELS
    "\"\n"
    ".popsection\n");
extern "C" [[gnu::visibility("hidden")]] const char gridlog_own_kernels[];

namespace gridlog::detail {
namespace {

template <class... Arguments>
void launch_one_thread(CUfunction kernel, CUstream stream, Arguments... arguments) {
  void* argument_addresses[] = {&arguments...};
  check_status(
      get_driver().cuLaunchKernel(kernel, 1, 1, 1, 1, 1, 1, 0, stream, argument_addresses, nullptr),
      "cuLaunchKernel failed");
}

}  // namespace

helper_kernels::helper_kernels() {
  constexpr std::string_view action = "cannot load gridlog's helper kernels";
  CUmodule module = nullptr;
  CUdeviceptr view_address = 0;
  check_status(get_driver().cuModuleLoadData(&module, gridlog_own_kernels), action);
  check_status(get_driver().cuModuleGetFunction(&probe_kernel_, module, "gridlog_note_launch"),
               action);
  check_status(
      get_driver().cuModuleGetFunction(&replay_mark_kernel_, module, "gridlog_mark_replay"),
      action);
  check_status(get_driver().cuModuleGetFunction(&user_mark_kernel_, module, "gridlog_mark"),
               action);
  check_status(get_driver().cuModuleGetGlobal(&view_address, nullptr, module, view_symbol), action);
  view_address_ = std::bit_cast<void*>(view_address);
}

void helper_kernels::launch_probe(CUstream stream, u64* result, u64 tag) const {
  launch_one_thread(probe_kernel_, stream, result, tag);
}

void helper_kernels::launch_replay_mark(CUstream stream, const u64* bounds) const {
  launch_one_thread(replay_mark_kernel_, stream, bounds);
}

void helper_kernels::launch_user_mark(CUstream stream, mark_label label) const {
  launch_one_thread(user_mark_kernel_, stream, label);
}

}  // namespace gridlog::detail
