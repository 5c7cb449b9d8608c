// Launches a graph without synchronization until a check detects a NaN. One cell's `fuel` becomes
// negative at launch 10,000, and its NaN propagates to neighbors. Only the first failure prints.
#include <gridlog/gridlog.cuh>
#include <stdexcept>

namespace {

constexpr int cell_count = 256;
constexpr int max_replays = 1'000'000;

__device__ float heat[cell_count];
__device__ int replay_count;

__global__ void advance_step() {
  const int cell = threadIdx.x;
  const int replay = replay_count + 1;
  const float fuel = (cell == 137 ? 9'999.5F : 2.0F * max_replays) - replay;
  const float next = (heat[cell] + heat[(cell + 1) % cell_count]) / 2 + 1 / sqrtf(fuel);
  GRIDLOG_CHECK(!isnan(next), "replay {}, cell {}, fuel {}", replay, cell, fuel);
  __syncthreads();
  heat[cell] = next;
  if (cell == 0) replay_count = replay;
}

void check_cuda(cudaError_t status) {
  if (status != cudaSuccess) throw std::runtime_error(cudaGetErrorString(status));
}

}  // namespace

int main() {
  gridlog::options settings;
  settings.keep = "first 1 per site";
  gridlog::recorder recorder(settings);

  cudaGraph_t graph = nullptr;
  cudaGraphExec_t graph_exec = nullptr;
  check_cuda(cudaStreamBeginCapture(cudaStreamPerThread, cudaStreamCaptureModeGlobal));
  advance_step<<<1, cell_count, 0, cudaStreamPerThread>>>();
  check_cuda(cudaStreamEndCapture(cudaStreamPerThread, &graph));
  check_cuda(cudaGraphInstantiate(&graph_exec, graph, 0));
  for (int i = 0; i < max_replays && !recorder.check_failed(); ++i) {
    check_cuda(cudaGraphLaunch(graph_exec, cudaStreamPerThread));
  }
  return recorder.dump().ok() && !recorder.check_failed() ? 0 : 1;
}
