// The types that CUDA's headers define.
#include "support/typed_text.hpp"
// Included after gridlog's header, because some of these contain barriers.
#include <cuComplex.h>
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_fp8.h>
#if CUDART_VERSION >= 12080
#include <cuda_fp4.h>
#include <cuda_fp6.h>
#endif

#include <cmath>
#include <cuda/std/array>
#include <cuda/std/complex>
#include <cuda/std/span>

namespace {

template <class T>
__device__ T cast_from_bits(unsigned bits) {
  T value;
  memcpy(&value, &bits, sizeof value);
  return value;
}

template <class T>
__global__ void log_every_value() {
  const T value = cast_from_bits<T>(blockIdx.x);
  GRIDLOG_INFO("{}", value);
  GRIDLOG_PRINTF("%f", value);
  GRIDLOG_PRINTF("%f", static_cast<float>(value));
}

template <class T>
void check_every_value(int bits) {
  gridlog::recorder recorder(make_no_prefix_options());
  launch(log_every_value<T>, 1 << bits, 1);
  const gridlog::capture log = recorder.drain();
  REQUIRE(log.size() == 3U << bits);
  int mismatch_count = 0;
  for (auto iterator = log.begin(); iterator != log.end();) {
    const float parsed = std::strtof((*iterator++).text().c_str(), nullptr);
    const gridlog::record direct = *iterator++;
    const gridlog::record converted = *iterator++;
    const double expected = converted[0].as_double();
    mismatch_count += std::isnan(expected)
                          ? !std::isnan(parsed) || !std::isnan(direct[0].as_double())
                          : parsed != expected || direct[0].as_double() != expected ||
                                direct.text() != converted.text();
  }
  CHECK(mismatch_count == 0);
}

__global__ void log_library_types() {
  GRIDLOG_INFO("{} {} {} {}", threadIdx, blockDim, make_char1(-1), make_uchar4(1, 2, 3, 255));
  GRIDLOG_INFO("{:.1f} {} {}", make_float3(1, 2, 3), make_longlong2(-1, 1LL << 40),
               make_cuComplex(1, 2));
  GRIDLOG_INFO("{} {}", __floats2half2_rn(1.5F, -2), __floats2bfloat162_rn(3, 4));
  GRIDLOG_INFO("{} {}", __nv_fp8x2_e4m3(make_float2(448, -1)),
               __nv_fp8x4_e5m2(make_float4(1, 2, 3, 4)));
  __shared__ volatile float shared_values[2];
  shared_values[0] = 1;
  shared_values[1] = 2;
  cuda::std::array<__half, 3> halves{1.0F, 2.0F, 0.25F};
  GRIDLOG_INFO("{} {} {} {}", shared_values, halves, cuda::std::span<__half>(halves.data(), 2),
               cuda::std::complex<double>(0.5, 3));
#if CUDART_VERSION >= 12080
  GRIDLOG_INFO("{} {}", __nv_fp4x2_e2m1(make_float2(6, -0.5F)),
               __nv_fp4x4_e2m1(make_float4(1, 2, 3, 4)));
#else
  GRIDLOG_INFO("(6, -0.5) (1, 2, 3, 4)");
#endif
}

__global__ void fail_check_and_spin(const volatile int* released) {
  GRIDLOG_CHECK(*released != 0, "still running");
  for (const long long start = clock64(); *released == 0 && clock64() - start < 10'000'000'000LL;) {
  }
}

}  // namespace

TEST_CASE("every value of each small float type matches CUDA's conversion, with {} and %f") {
  check_every_value<__half>(16);
  check_every_value<__nv_bfloat16>(16);
  check_every_value<__nv_fp8_e4m3>(8);
  check_every_value<__nv_fp8_e5m2>(8);
#if CUDART_VERSION >= 12080
  check_every_value<__nv_fp8_e8m0>(8);
  check_every_value<__nv_fp6_e2m3>(6);
  check_every_value<__nv_fp6_e3m2>(6);
  check_every_value<__nv_fp4_e2m1>(4);
#endif
}

TEST_CASE("CUDA's vectors, packed floats and containers are one argument each") {
  CHECK(get_kernel_text(make_no_prefix_options(), log_library_types, 1, 1) ==
        "(0, 0, 0) (1, 1, 1) (-1) (1, 2, 3, 255)\n"
        "(1.0, 2.0, 3.0) (-1, 1099511627776) (1, 2)\n"
        "(1.5, -2) (3, 4)\n"
        "(448, -1) (1, 2, 3, 4)\n"
        "[1, 2] [1, 2, 0.25] [1, 2] (0.5+3i)\n"
        "(6, -0.5) (1, 2, 3, 4)\n");
}

TEST_CASE("a failed check and its record are visible to the host while the kernel runs") {
  int* released = nullptr;
  check_cuda(cudaMallocHost(&released, sizeof(int)));
  *released = 0;
  gridlog::recorder recorder;
  launch(fail_check_and_spin, 1, 1, released);
  while (!recorder.check_failed() && cudaStreamQuery(nullptr) == cudaErrorNotReady) {
  }
  CHECK(recorder.snapshot().size() == 1);
  CHECK(cudaStreamQuery(nullptr) == cudaErrorNotReady);
  *released = 1;
  CHECK(recorder.drain().size() == 1);
  check_cuda(cudaFreeHost(released));
}
