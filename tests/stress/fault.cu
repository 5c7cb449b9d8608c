// Usage: fault illegal|trap|assert|kill|read SEED
// The first three modes fault at a point that SEED selects, and validate the collected records.
// `kill` raises SIGKILL while recording to a capture file, and `read` validates that file.
#undef NDEBUG
#include <cassert>
#include <csignal>
#include <cstring>
#include <filesystem>
#include <random>
#include <sstream>
#include <thread>
#include <vector>

#include "support/kernel.hpp"
#include "support/text.hpp"

namespace {

constexpr unsigned block_count = 48;
constexpr unsigned thread_count = block_count * 128;

struct fault_plan {
  char mode;
  unsigned thread;
  unsigned step;
  unsigned step_count;
};

__host__ __device__ unsigned long long get_payload(unsigned thread, unsigned step) {
  return (thread * 0x9e3779b97f4a7c15ULL + step) * 0xbf58476d1ce4e5b9ULL;
}

__host__ __device__ const char* get_string(unsigned thread, unsigned step) {
  return &"some.words.of.uneven.length"[(get_payload(thread, step) >> 40) % 27];
}

// The kernel has no barrier, so other threads are inside logging calls when one thread faults.
__global__ void log_until_fault(fault_plan fault, volatile unsigned* completed_calls,
                                volatile int* null_pointer) {
  const unsigned thread = blockIdx.x * blockDim.x + threadIdx.x;
  for (unsigned step = 0; step < fault.step_count; ++step) {
    if (get_payload(thread, step) >> 62 == 0) {
      GRIDLOG_PRINTF("%u %u %llx %s\n", thread, step, get_payload(thread, step),
                     get_string(thread, step));
    } else {
      GRIDLOG_PRINTF("%u %u %llx\n", thread, step, get_payload(thread, step));
    }
    completed_calls[thread] = step + 1;
    if (thread != fault.thread || step != fault.step) continue;
    if (fault.mode == 'i') *null_pointer = 1;
    if (fault.mode == 't') __trap();
    assert(fault.mode != 'a');
  }
}

void require_true(bool condition, const std::string& message) {
  if (!condition) throw std::runtime_error(message);
}

// Checks that each thread's lines are intact and are a prefix of its expected lines. Returns the
// line count of each thread.
std::vector<unsigned> count_lines(const gridlog::capture& log) {
  std::vector<unsigned> counts(thread_count);
  std::istringstream lines(log.text());
  for (std::string line; std::getline(lines, line);) {
    const unsigned thread = std::stoul(line);
    const unsigned step = counts.at(thread)++;
    std::string expected = format_c_style("%u %u %llx", thread, step, get_payload(thread, step));
    if (get_payload(thread, step) >> 62 == 0)
      expected += std::string(" ") + get_string(thread, step);
    require_true(line == expected, "\"" + line + "\" is not \"" + expected + "\"");
  }
  return counts;
}

std::size_t run_scenario(char mode, unsigned seed) {
  const std::string path = "fault-" + std::to_string(seed) + ".glog";
  if (mode == 'r') {
    const gridlog::capture log = gridlog::load(path);
    std::remove(path.c_str());
    require_true(log.report().incomplete, "report().incomplete is not set for the file");
    count_lines(log);
    return log.size();
  }
  std::mt19937 rng(seed);
  const auto draw_int = [&](unsigned bound) { return static_cast<unsigned>(rng() % bound); };
  const fault_plan fault{mode, draw_int(thread_count), draw_int(40), mode == 'k' ? 2000U : 40U};
  gridlog::options settings = make_ring_options(min_ring_size << 3 * draw_int(3));
  if (mode == 'k') settings.capture = path.c_str();
  gridlog::recorder recorder(settings);
  unsigned* completed_calls = nullptr;
  check_cuda(cudaMallocHost(&completed_calls, thread_count * sizeof(unsigned)));
  std::memset(completed_calls, 0, thread_count * sizeof(unsigned));
  launch(log_until_fault, block_count, thread_count / block_count, fault, completed_calls, nullptr);
  if (mode == 'k') {
    // An idle collector sleeps for milliseconds, and an empty file would not test anything.
    while (std::filesystem::file_size(path) < 1'000'000) std::this_thread::yield();
    std::this_thread::sleep_for(std::chrono::microseconds(draw_int(3000)));
    std::raise(SIGKILL);
  }
  const gridlog::capture log = recorder.drain();
  require_true(!log.report().fault.empty() && log.report().lost() == 0,
               "expected a fault and lost() == 0");
  const std::vector<unsigned> counts = count_lines(log);
  require_true(counts[fault.thread] == fault.step + 1,
               "the faulting thread has a wrong line count");
  for (unsigned thread = 0; thread < thread_count; ++thread) {
    require_true(counts[thread] >= completed_calls[thread],
                 "the record of a completed call is missing");
  }
  return log.size();
}

}  // namespace

int main(int argc, char** argv) {
  try {
    require_true(argc == 3, "usage: fault illegal|trap|assert|kill|read SEED");
    std::printf("valid, with %zu records\n", run_scenario(argv[1][0], std::stoul(argv[2])));
    return 0;
  } catch (const std::exception& error) {
    std::printf("%s\n", error.what());
    return 1;
  }
}
