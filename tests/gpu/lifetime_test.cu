// Contexts, device resets, stream captures, hangs and high record counts.
#include <cuda.h>
#include <doctest/doctest.h>

#include <chrono>
#include <thread>

#include "support/driver_call.hpp"
#include "support/kernel.hpp"
#include "support/text.hpp"

namespace {

__global__ void log_tag(int tag) { GRIDLOG_PRINTF("%d ", tag); }

__global__ void hang_until_released(const volatile int* released) {
  GRIDLOG_PRINTF("%u ", threadIdx.x);
  const long long start = clock64();
  while (*released == 0 && clock64() - start < 20'000'000'000LL) {
  }
}

__global__ void count_until_stopped(volatile int* state) {
  const long long start = clock64();
  for (int i = 0; *state != 2 && clock64() - start < 20'000'000'000LL; ++i) {
    GRIDLOG_PRINTF("%d\n", i);
    if (i == 0) *state = 1;
    state[2] = i + 1;
  }
}

int count_devices() {
  int count = 0;
  return cudaGetDeviceCount(&count) == cudaSuccess ? count : 0;
}

__global__ void log_indices() {
  GRIDLOG_PRINTF("%u %u %u\n", blockIdx.x, threadIdx.x, blockIdx.x ^ threadIdx.x);
}

}  // namespace

TEST_CASE("a hung kernel's records can be read while another thread is blocked in drain") {
  gridlog::recorder recorder;
  int* released = nullptr;
  check_cuda(cudaHostAlloc(&released, sizeof(int), cudaHostAllocMapped));
  *released = 0;
  launch(hang_until_released, 1, 40, released);
  std::string drained_text;
  std::thread drain_thread([&] { drained_text = recorder.drain().text(); });
  std::string expected;
  for (int i = 0; i < 40; ++i) expected += format_c_style("%d ", i);
  for (int i = 0; i < 500 && recorder.snapshot().size() < 40; ++i) {
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  CHECK(recorder.snapshot().text() == expected);
  CHECK(cudaStreamQuery(nullptr) == cudaErrorNotReady);
  *static_cast<volatile int*>(released) = 1;
  drain_thread.join();
  CHECK(drained_text == expected);
  check_cuda(cudaFreeHost(released));
}

TEST_CASE("records survive a device reset, and kernels after the reset are recorded") {
  for (const auto placement : {gridlog::ring_placement::host, gridlog::ring_placement::device}) {
    gridlog::recorder recorder(make_ring_options(min_ring_size, placement));
    launch(log_tag, 1, 1, 1);
    check_cuda(cudaDeviceReset());
    launch(log_tag, 1, 1, 2);
    check_cuda(cudaDeviceReset());
    const gridlog::capture log = recorder.drain();
    CHECK(log.text() == "1 2 ");
    CHECK(log.report().ok());
  }
}

TEST_CASE("a context that is created after the recorder gets its own ring") {
  gridlog::recorder recorder;
  launch(log_tag, 1, 1, 1);
  CUcontext second = nullptr;
  REQUIRE(get_driver_function<CUresult(CUcontext*, unsigned, CUdevice)>("cuCtxCreate")(&second, 0,
                                                                                       0) == 0);
  launch(log_tag, 1, 1, 3);
  check_cuda(cudaSetDevice(0));
  launch(log_tag, 1, 1, 2);
  CHECK(recorder.drain().text() == "1 2 3 ");
}

TEST_CASE("a user-created context remains current and recorded after a device reset") {
  check_cuda(cudaDeviceReset());
  CUcontext user_context = nullptr;
  REQUIRE(get_driver_function<CUresult(CUcontext*, unsigned, CUdevice)>("cuCtxCreate")(
              &user_context, 0, 0) == 0);
  gridlog::recorder recorder;
  launch(log_tag, 1, 1, 1);
  check_cuda(cudaDeviceReset());
  launch(log_tag, 1, 1, 2);
  CUcontext current = nullptr;
  get_driver_function<CUresult(CUcontext*)>("cuCtxGetCurrent", 4000)(&current);
  CHECK(current == user_context);
  CHECK(recorder.drain().text() == "1 2 ");
  check_cuda(cudaSetDevice(0));
}

TEST_CASE("a recorder created while a kernel runs collects a gapless suffix of its records") {
  {
    const gridlog::recorder larger_recorder;
  }
  int* state = nullptr;
  check_cuda(cudaHostAlloc(&state, 3 * sizeof(int), cudaHostAllocMapped));
  state[0] = 0;
  state[1] = 2;
  launch(count_until_stopped, 1, 1, state);
  while (*static_cast<volatile int*>(state) != 1) std::this_thread::yield();
  gridlog::recorder recorder(make_ring_options(min_ring_size));
  cudaStream_t other_stream = nullptr;
  check_cuda(cudaStreamCreateWithFlags(&other_stream, cudaStreamNonBlocking));
  // Exits immediately, and may refresh the constant cache.
  count_until_stopped<<<4096, 256, 0, other_stream>>>(state + 1);
  std::this_thread::sleep_for(std::chrono::milliseconds(200));  // many ring wraparounds
  *static_cast<volatile int*>(state) = 2;
  const gridlog::capture log = recorder.drain();
  CHECK(log.report().ok());
  REQUIRE(log.size() > min_ring_size / 64);  // the ring has wrapped around
  std::int64_t next = (*log.begin())[0].as_int();
  CHECK(next > 0);
  CHECK(std::all_of(log.begin(), log.end(),
                    [&](auto record) { return record[0].as_int() == next++; }));
  CHECK(next == state[2]);
  check_cuda(cudaFreeHost(state));
}

TEST_CASE("records of multiple devices are printed in device order" *
          doctest::skip(count_devices() < 2)) {
  const int device_count = count_devices();
  gridlog::recorder recorder;
  std::string expected;
  for (int device = device_count - 1; device >= 0; --device) {
    check_cuda(cudaSetDevice(device));
    launch(log_tag, 1, 1, device);
    expected = format_c_style("%d ", device) + expected;
  }
  CHECK(recorder.drain().text() == expected);
}

TEST_CASE("a recorder can start during a stream capture, and every launch API is recorded") {
  check_cuda(cudaDeviceReset());
  cudaStream_t stream = nullptr;
  check_cuda(cudaStreamCreate(&stream));
  check_cuda(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  gridlog::recorder recorder;
  log_tag<<<1, 1, 0, stream>>>(1);
  cudaGraph_t graph = nullptr;
  check_cuda(cudaStreamEndCapture(stream, &graph));
  cudaGraphExec_t instance = nullptr;
  check_cuda(cudaGraphInstantiate(&instance, graph));
  check_cuda(cudaGraphLaunch(instance, stream));
  CHECK(recorder.drain().text() == "1 ");

  int tag = 2;
  void* arguments[] = {&tag};
  check_cuda(cudaLaunchKernel(log_tag, 1, 1, arguments));
  check_cuda(cudaLaunchCooperativeKernel(log_tag, 1, 1, arguments));
  const cudaLaunchConfig_t config{1, 1, 0, stream, nullptr, 0};
  check_cuda(cudaLaunchKernelEx(&config, log_tag, 3));
  CHECK(recorder.drain().text() == "2 2 3 ");
}

TEST_CASE("100 million records pass through the default ring without loss") {
  gridlog::recorder recorder;
  constexpr std::uint64_t record_count = 100'000'000;
  launch(log_indices, record_count / 256, 256);
  const gridlog::capture log = recorder.drain();
  CHECK(log.report().ok());
  std::uint64_t next = 0;
  for (const gridlog::record record : log) {
    if (record[0].as_uint() != next / 256 || record[1].as_uint() != next % 256) break;
    if (record[2].as_uint() == (next / 256 ^ next % 256)) ++next;
  }
  CHECK(next == record_count);
}
