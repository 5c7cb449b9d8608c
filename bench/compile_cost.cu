// A kernel with LIVE_VALUE_COUNT values in registers, all of which are live at its one PRINT call.
#ifdef WITH_GRIDLOG
#include <gridlog/gridlog.cuh>
#define PRINT GRIDLOG_PRINTF
#elif defined(WITH_PRINTF)
#include <cstdio>
#define PRINT printf
#else
#define PRINT(...)
#endif

__global__ void compute_recurrence(const float* input, float* output, int step_count) {
  float values[LIVE_VALUE_COUNT];
  const int thread = blockIdx.x * blockDim.x + threadIdx.x;
  for (int i = 0; i < LIVE_VALUE_COUNT; ++i) values[i] = input[thread + i * 1024];
#pragma unroll 1
  for (int step = 0; step < step_count; ++step) {
    for (int i = 0; i < LIVE_VALUE_COUNT; ++i)
      values[i] = values[i] * input[step] + values[(i + 1) % LIVE_VALUE_COUNT];
    PRINT("%d %d %f\n", thread, step, values[0]);
  }
  for (int i = 0; i < LIVE_VALUE_COUNT; ++i) output[thread + i * 1024] = values[i];
}
