// Scenarios that need their own process: faults, exits and output errors. Run by process_test.cpp.
#undef NDEBUG
#include <sys/wait.h>
#include <unistd.h>

#include <cassert>
#include <csignal>
#include <cstdlib>
#include <string>
#include <thread>

#include "support/kernel.hpp"

namespace {

__host__ __device__ void log_line(const char* text) { GRIDLOG_PRINTF("%s\n", text); }

__global__ void log_once() { log_line("kernel"); }

__global__ void log_flood() {
  for (int i = 0; i < 5000; ++i) GRIDLOG_PRINTF("%u %d\n", threadIdx.x, i);
}

// Hangs for longer than the timeout at exit().
__global__ void log_and_hang() {
  log_line("kernel");
#ifdef __CUDA_ARCH__
  for (const long long start = clock64(); clock64() - start < 16'000'000'000LL;) {
  }
#else
  sleep(8);
#endif
  log_line("too late");
}

[[noreturn]] void exit_during_hang() {
  std::thread([] { launch(log_and_hang, 1, 1); }).detach();
  sleep(1);
  std::exit(3);
}

void log_and_fork(gridlog::recorder& recorder) {
  launch(log_once, 1, 1);
  wait_for_kernels();
  if (fork() == 0) {
    try {
      recorder.dump();
    } catch (const gridlog::error& error) {
      std::fputs(error.what(), stderr);
    }
    std::exit(0);
  }
  wait(nullptr);
}

__global__ void assert_thread_below(unsigned limit) {
  GRIDLOG_ASSERT(threadIdx.x < limit, "{} is too far", threadIdx.x);
}

#ifdef __CUDACC__
__global__ void log_and_fault(char mode, volatile int* null_pointer) {
  GRIDLOG_PRINTF("%u\n", threadIdx.x);
  __syncthreads();
  if (threadIdx.x != 70) return;
  GRIDLOG_PRINTF("last\n");
  if (mode == 'i') *null_pointer = 1;
  if (mode == 't') __trap();
  assert(mode != 'a');
}
#endif

int run_scenario(const std::string& name) {
  if (name == "no-recorder") {
    launch(log_once, 1, 1);
    wait_for_kernels();
    return 0;
  }
  if (name == "after-recorder") {
    {
      const gridlog::recorder temporary_recorder;
    }
    launch(log_once, 1, 1);
    wait_for_kernels();
    return 0;
  }
  if (name == "hang-static") {
    static const gridlog::recorder static_recorder;
    exit_during_hang();
  }
  gridlog::recorder recorder;
  if (name == "destructor" || name == "exit") {
    launch(log_once, 1, 1);
    log_line("host");
    if (name == "exit") std::exit(3);
    return 0;
  }
  if (name == "fork") return log_and_fork(recorder), 0;
  if (name == "insist" || name == "content")
    launch(assert_thread_below, 1, 100, name == "insist" ? 99U : 100U);
  if (name == "hang") exit_during_hang();
  if (name == "flood" || name == "flood-ignoring-sigpipe") {
    std::signal(SIGPIPE, name == "flood" ? SIG_DFL : SIG_IGN);
    launch(log_flood, 1, 64);
  }
#ifdef __CUDACC__
  if (name == "illegal" || name == "trap" || name == "assert") {
    launch(log_and_fault, 1, 100, name[0], nullptr);
  }
#endif
  return recorder.dump().ok() ? 0 : 2;
}

}  // namespace

int main(int argc, char** argv) {
  try {
    return argc == 2 ? run_scenario(argv[1]) : 64;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "caught: %s\n", error.what());
    return 1;
  }
}
