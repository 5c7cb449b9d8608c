// Floating-point addition is not associative, so a sum by atomicAdd depends on the order of the
// blocks. Two captures show where the runs diverge:
//
//   GRIDLOG_CAPTURE=a.glog GRIDLOG_TEXT=off ./reduction
//   GRIDLOG_CAPTURE=b.glog GRIDLOG_TEXT=off ./reduction
//   gridlog diff a.glog b.glog
#include <gridlog/gridlog.cuh>

namespace {

constexpr int row_count = 16;
constexpr int blocks_per_row = 1024;

__device__ float totals[row_count];

__global__ void add_rows() {
  const int column = blockIdx.x * blockDim.x + threadIdx.x;
  float sum = sinf(column * 0.001F + blockIdx.y) + 1;
  for (int step = warpSize / 2; step != 0; step /= 2) sum += __shfl_down_sync(~0U, sum, step);
  if (threadIdx.x != 0) return;
  GRIDLOG_INFO("a block's share of row {} is {}", blockIdx.y, sum);
  atomicAdd(&totals[blockIdx.y], sum);
}

__global__ void log_totals() {
  GRIDLOG_INFO("row {} adds up to {}", threadIdx.x, totals[threadIdx.x]);
}

}  // namespace

int main() {
  gridlog::recorder recorder;
  add_rows<<<dim3(blocks_per_row, row_count), 32>>>();
  log_totals<<<1, row_count>>>();
  return recorder.dump().ok() ? 0 : 1;
}
