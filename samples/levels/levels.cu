// Forwards kernel records to the application's spdlog logger.
#include <spdlog/spdlog.h>

#include <gridlog/gridlog.cuh>
#include <gridlog/spdlog.hpp>

struct particle {
  int id;
  float3 position;
};

__host__ __device__ auto gridlog_format_as(const particle& p) {
  return GRIDLOG_FORMAT("particle {} at {:.1f}", p.id, p.position);
}

__global__ void advance() {
  const particle p{static_cast<int>(threadIdx.x), {0.5F * threadIdx.x, 1, 2}};
  GRIDLOG_INFO("moved {}", p);
  if (p.position.x > 0) GRIDLOG_WARN("x = {:.3f}", p.position.x);
}

int main() {
  gridlog::recorder recorder;
  advance<<<1, 2>>>();
  spdlog::set_pattern("[%l] %s:%# %v");
  return recorder.dump(gridlog::to_spdlog(*spdlog::default_logger())).ok() ? 0 : 1;
}
