// In every eighth block, the consumer waits for a flag before the barrier, and the producer sets it
// after. While that hangs, the capture shows where each warp is blocked:
//
//   GRIDLOG_CAPTURE=run.glog GRIDLOG_TEXT=off ./deadlock &
//   gridlog status run.glog
//
// The consumer times out after about 30 s, which frees the GPU.
#include <gridlog/gridlog.cuh>

namespace {

enum role { producer, consumer, helper, unused, role_count };

constexpr long long timeout_cycles = 50'000'000'000;

__global__ void exchange_flag() {
  __shared__ volatile bool is_ready;
  const unsigned warp_role = threadIdx.x / warpSize;
  if (threadIdx.x == 0) is_ready = false;
  __syncthreads();
  if (warp_role == unused) return;

  if (warp_role == consumer && blockIdx.x % 8 == 5) {
    GRIDLOG_INFO("waiting for the producer");
    for (const long long start = clock64(); !is_ready && clock64() - start < timeout_cycles;) {
    }
  }
  GRIDLOG_INFO("at the barrier");
  __syncthreads();
  if (warp_role == producer) is_ready = true;
  GRIDLOG_INFO("done");
}

}  // namespace

int main() {
  gridlog::recorder recorder;
  exchange_flag<<<64, role_count * 32>>>();
  return recorder.dump().ok() ? 0 : 1;
}
