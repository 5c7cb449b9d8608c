#include <gridlog/gridlog.cuh>

__global__ void squares(int count) {
  for (int i = threadIdx.x; i < count; i += blockDim.x) {
    GRIDLOG_PRINTF("%d squared is %d\n", i, i * i, gridlog::key(i));
  }
}

int main() {
  gridlog::recorder recorder;
  squares<<<1, 2>>>(4);
  const gridlog::capture log = recorder.drain();
  for (const gridlog::record record : log) {
    std::printf("thread %u logged %ld\n", record.thread(), record[1].as_int());
  }
}
