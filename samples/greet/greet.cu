#include <gridlog/gridlog.cuh>

__global__ void greet() { GRIDLOG_PRINTF("block %d thread %d\n", blockIdx.x, threadIdx.x); }

int main() {
  gridlog::recorder recorder;
  greet<<<2, 64>>>();
  return recorder.dump().ok() ? 0 : 1;  // synchronizes, then prints
}
