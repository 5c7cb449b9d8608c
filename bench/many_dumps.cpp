// Logs one record and dumps it in each step, on a CPU thread. usage: gridlog_bench_dumps STEP_COUNT
#include <gridlog/cpu.hpp>
#include <string>

namespace {

void log_loss(int step) { GRIDLOG_PRINTF("step %d: loss %f\n", step, 100.0 / (step + 1)); }

}  // namespace

int main(int argc, char** argv) {
  if (argc != 2) return 2;
  gridlog::recorder recorder;
  for (int step = 0, step_count = std::stoi(argv[1]); step < step_count; ++step) {
    gridlog::cpu::launch(log_loss, 1, 1, step);
    recorder.dump();
  }
}
