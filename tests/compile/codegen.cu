// Kernels whose generated code is inspected. WITHOUT_GRIDLOG builds the baseline with no logging.
#ifdef WITHOUT_GRIDLOG
#define GRIDLOG_PRINTF(...) void()
#elif defined(WITH_PRINTF)
#include <cstdio>
#define GRIDLOG_PRINTF printf
#else
#include <gridlog/gridlog.cuh>
#endif

extern "C" __global__ void log_across_barriers(float* values, [[maybe_unused]] const char* name) {
  const float value = values[threadIdx.x];
  GRIDLOG_PRINTF("%s: %u has %f\n", name, threadIdx.x, value);
  __syncthreads();
  values[threadIdx.x + 1] = value;
  __syncwarp();
  GRIDLOG_PRINTF("%p %llu\n", values, 1ULL << 40);
}

#if !defined(WITHOUT_GRIDLOG) && !defined(WITH_PRINTF)
struct cell {
  int id;
  float2 position;
};

__host__ __device__ auto gridlog_format_as(const cell& value) {
  return GRIDLOG_FORMAT("{} at {}", value.id, value.position);
}
#define TYPED(call) call
#else
#define TYPED(call)
#endif

extern "C" __global__ void log_typed(float* __restrict__ values, [[maybe_unused]] int count) {
  const float locals[4] = {values[0], values[1], values[2], values[threadIdx.x]};
  TYPED(GRIDLOG_CHECK(count > 0, "{} of {}", locals[3], count));
  TYPED(GRIDLOG_ASSERT(count < 1000));
  TYPED(GRIDLOG_TRACE("{:.3f} {} {}", locals, "text", true, gridlog::key(count)));
  TYPED(
      GRIDLOG_DUMP(values, threadIdx, (cell{count, {locals[0], 1}}), gridlog::span(values, count)));
  TYPED(GRIDLOG_TILE("held", threadIdx.y, threadIdx.x, locals[3]));
  values[threadIdx.x] = locals[0] + locals[3];
}

#ifdef __CUDACC_RTC__
static_assert(gridlog::detail::has_no_names("") && gridlog::detail::has_no_names("(0xFFFFffffU)"));
static_assert(!gridlog::detail::has_no_names("1 | __activemask()"));
#endif

#ifdef __CUDA_ARCH_FEAT_SM90_ALL
extern "C" __global__ void run_wgmma_loop(float* out, unsigned long long tiles, int steps) {
  float sum[4] = {};
  for (int step = 0; step < steps; ++step) {
    asm volatile("wgmma.fence.sync.aligned;" ::: "memory");
    for (int slice = 0; slice < 2; ++slice) {
      asm volatile(
          "wgmma.mma_async.sync.aligned.m64n8k16.f32.f16.f16 {%0, %1, %2, %3}, %4, %4, 1, 1, 1, 0, "
          "0;"
          : "+f"(sum[0]), "+f"(sum[1]), "+f"(sum[2]), "+f"(sum[3])
          : "l"(tiles + step + slice));
    }
    asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory");
    if (out[step] < 0) GRIDLOG_PRINTF("step %d of %s\n", step, "the loop");
    TYPED(GRIDLOG_CHECK(out[step] < 9, "step {}", step));
    asm volatile("wgmma.wait_group.sync.aligned 1;" ::: "memory");
    __syncthreads();
  }
  asm volatile("wgmma.wait_group.sync.aligned 0;" ::: "memory");
  for (int i = 0; i < 4; ++i) out[threadIdx.x * 4 + i] = sum[i];
}
#endif
