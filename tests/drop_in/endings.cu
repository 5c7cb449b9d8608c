// Hangs, and then receives the signal that endings_test.cpp specifies. The GPU build uses the
// drop-in. In the CPU build, watch_cpu.cpp starts the same watchdog.
#include <pthread.h>
#include <unistd.h>

#include <csetjmp>
#include <csignal>
#include <cstdlib>
#include <string>
#include <thread>

#include "support/kernel.hpp"

#ifdef __CUDACC__
void start_watchdog() { check_cuda(cudaSetDevice(0)); }
#else
void start_watchdog();
#endif

namespace {

// Hangs for about 10 s.
__global__ void count_and_hang(int line_count, bool should_hang) {
  for (int line = 0; line < line_count; ++line) GRIDLOG_PRINTF("%u %d\n", threadIdx.x, line);
  if (!should_hang) return;
#ifdef __CUDA_ARCH__
  for (const long long start = clock64(); clock64() - start < 20'000'000'000LL;) {
  }
#else
  sleep(10);
#endif
}

void print_and_exit(int /*signal_number*/) {
  _exit(write(STDOUT_FILENO, "own handler\n", 12) == 12 ? 7 : 1);
}

void (*previous_handler)(int) = nullptr;

// The usual pattern for a cleanup handler: restore the default action and raise the signal again.
void chain_handler(int signal_number) {
  if (previous_handler != SIG_DFL) print_and_exit(signal_number);
  std::signal(signal_number, SIG_DFL);
  std::raise(signal_number);
}

sigjmp_buf recovery_point;

void abort_and_recover() {
  std::signal(SIGABRT, [](int) { siglongjmp(recovery_point, 1); });
  launch(count_and_hang, 1, 1, 1, false);
  sleep(1);
  if (sigsetjmp(recovery_point, 1) == 0) std::abort();
  launch(count_and_hang, 1, 1, 2, false);
  sleep(2);
}

}  // namespace

// usage: endings SIGNAL SECONDS default|own|own-late|ignored|chained|survive|locked|flood
int main(int argc, char** argv) {
  if (argc != 4) return 64;
  const int signal_number = std::stoi(argv[1]);
  const auto delay_seconds = static_cast<unsigned>(std::stoi(argv[2]));
  const std::string mode = argv[3];
  std::signal(signal_number, mode == "own"       ? print_and_exit
                             : mode == "ignored" ? SIG_IGN
                                                 : SIG_DFL);
  start_watchdog();
  std::printf("host\n");
  if (mode == "survive") return abort_and_recover(), 0;
  if (mode == "locked") flockfile(stdout);
  std::thread([=, main_thread = pthread_self()] {
    sleep(delay_seconds);
    if (mode == "chained") previous_handler = std::signal(signal_number, chain_handler);
    if (mode == "own-late") std::signal(signal_number, print_and_exit);
    if (signal_number == SIGABRT) std::abort();
    pthread_kill(main_thread, signal_number);
    sleep(1);
    if (mode == "ignored") _exit(8);
  }).detach();
  launch(count_and_hang, 1, 2, mode == "flood" ? 50'000 : 2, true);
  wait_for_kernels();
}
