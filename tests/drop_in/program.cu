// A CUDA program with no reference to gridlog. drop_in_test.cpp runs one scenario at a time.
#undef NDEBUG
#include <cooperative_groups.h>
#include <cuda.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cassert>
#include <cstdio>
#include <filesystem>
#include <functional>
#include <map>
#include <string>
#include <thread>
#include <vector>

namespace {

void check_cuda(cudaError_t status) {
  if (status != cudaSuccess) throw std::runtime_error(cudaGetErrorName(status));
}

__device__ void spin_cycles(long long cycles) {
  for (const long long start = clock64(); clock64() - start < cycles;) {
  }
}

constexpr long long delay_cycles = 20'000'000;

// Logs one record before the delay and one after it.
__global__ void print_name(char name, long long delay = 0) {
  printf("%c", name);
  spin_cycles(delay);
  printf(" ");
}

__global__ void print_indices(int launch) { printf("%d.%u.%u\n", launch, blockIdx.x, threadIdx.x); }

// Times out after about 20 s.
__global__ void run_persistent(const volatile int* stop) {
  if (blockIdx.x + threadIdx.x == 0) printf("P ");
  for (const long long start = clock64(); *stop == 0 && clock64() - start < 2000 * delay_cycles;) {
    __nanosleep(100'000);
  }
}

__global__ void signal_start(volatile int* started) {
  *started = 1;
  __threadfence_system();
  spin_cycles(delay_cycles);
  printf("a ");
}

__global__ void print_in_phases() {
  printf("a%u ", threadIdx.x / 32);
  cooperative_groups::this_thread_block().sync();
  if (threadIdx.x % 32 == 0) std::printf("b%u ", threadIdx.x / 32);
}

__global__ void print_signedness(int hash, unsigned long long sum) {
  printf("%d %lld %u %d ", threadIdx.x - 1, sum, hash, ~__ballot_sync(1, 0));
  printf("%02x %u %llu", static_cast<signed char>(hash), static_cast<signed char>(hash),
         static_cast<long long>(sum));
}

__global__ void print_mismatch(const char* format) { ::printf(format, 2.5); }

__global__ void print_and_fault(char mode, volatile int* null_pointer) {
  printf("last ");
  if (mode == 'i') *null_pointer = 1;
  if (mode == 't') __trap();
  assert(mode != 'a');
}

#ifdef __CUDACC_RDC__
__global__ void launch_child_grid() {
  printf("parent ");
  print_name<<<1, 1>>>('c');
}
#endif

__device__ int symbol;

cudaStream_t make_stream(unsigned flags = cudaStreamNonBlocking) {
  cudaStream_t stream = nullptr;
  check_cuda(cudaStreamCreateWithFlags(&stream, flags));
  return stream;
}

cudaEvent_t record_event(cudaStream_t stream) {
  cudaEvent_t event = nullptr;
  check_cuda(cudaEventCreate(&event));
  check_cuda(cudaEventRecord(event, stream));
  return event;
}

template <class Allocate>
int* allocate_with(Allocate allocate) {
  void* memory = nullptr;
  check_cuda(allocate(&memory));
  return static_cast<int*>(memory);
}
int* allocate_device() {
  return allocate_with([](void** pointer) { return cudaMalloc(pointer, 1 << 20); });
}
int* allocate_pinned() {
  return allocate_with([](void** pointer) { return cudaMallocHost(pointer, 64); });
}

// Prints a line for each call: its name, then "k " if the call printed the kernel's text.
void run_synchronizing_calls() {
  int host[4] = {};
  int* const device = allocate_device();
  int* const managed = allocate_with([](void** pointer) { return cudaMallocManaged(pointer, 64); });
  const cudaStream_t other_stream = make_stream();
  int* const pooled =
      allocate_with([&](void** pointer) { return cudaMallocAsync(pointer, 64, other_stream); });
  int* const device_to_free = allocate_device();
  int* const pinned_to_free = allocate_pinned();
  const cudaChannelFormatDesc channel_format = cudaCreateChannelDesc<int>();
  cudaArray_t array = nullptr;
  check_cuda(cudaMallocArray(&array, &channel_format, 1, 1));
  cudaMemcpy3DParms copy_3d{};
  copy_3d.srcPtr = {device, 4, 4, 1};
  copy_3d.dstPtr = {host, 4, 4, 1};
  copy_3d.extent = {4, 1, 1};
  copy_3d.kind = cudaMemcpyDefault;
  const auto poll_until_ready = [](auto query) {
    while (query() == cudaErrorNotReady) {
    }
    return query();
  };
  const std::pair<const char*, std::function<cudaError_t()>> calls[] = {
      {"device", [] { return cudaDeviceSynchronize(); }},
      {"stream", [] { return cudaStreamSynchronize(nullptr); }},
      {"event", [] { return cudaEventSynchronize(record_event(nullptr)); }},
      {"poll stream", [&] { return poll_until_ready([] { return cudaStreamQuery(nullptr); }); }},
      {"poll event",
       [&] {
         return poll_until_ready([event = record_event(nullptr)] { return cudaEventQuery(event); });
       }},
      {"to host", [&] { return cudaMemcpy(host, device, 4, cudaMemcpyDeviceToHost); }},
      {"to device", [&] { return cudaMemcpy(device, host, 4, cudaMemcpyDefault); }},
      {"managed", [&] { return cudaMemcpy(device, managed, 4, cudaMemcpyDefault); }},
      {"to symbol", [&] { return cudaMemcpyToSymbol(symbol, host, 4); }},
      {"from symbol", [&] { return cudaMemcpyFromSymbol(host, symbol, 4); }},
      {"2D", [&] { return cudaMemcpy2D(host, 4, device, 4, 4, 1, cudaMemcpyDefault); }},
      {"to array",
       [&] { return cudaMemcpy2DToArray(array, 0, 0, host, 4, 4, 1, cudaMemcpyDefault); }},
      {"from array",
       [&] { return cudaMemcpy2DFromArray(host, 4, array, 0, 0, 4, 1, cudaMemcpyDefault); }},
      {"3D", [&] { return cudaMemcpy3D(&copy_3d); }},
      {"free", [&] { return cudaFree(device_to_free); }},
      {"free pinned", [&] { return cudaFreeHost(pinned_to_free); }},
      {"within device", [&] { return cudaMemcpy(device, device + 1, 4, cudaMemcpyDefault); }},
      {"empty copy", [&] { return cudaMemcpy(host, device, 0, cudaMemcpyDefault); }},
      {"free pooled", [&] { return cudaFree(pooled); }},
      {"other stream", [&] { return cudaStreamSynchronize(other_stream); }},
      {"reset", [] { return cudaDeviceReset(); }},
      {"after reset", [] { return cudaDeviceSynchronize(); }}};
  for (const auto& [name, call] : calls) {
    print_name<<<1, 1>>>('k', delay_cycles);
    printf("%s: ", name);
    check_cuda(call());
    printf("| ");
    check_cuda(cudaDeviceSynchronize());
    printf("\n");
  }
}

void run_streams() {
  const cudaStream_t first_stream = make_stream();
  const cudaStream_t second_stream = make_stream();
  int* const device = allocate_device();
  const auto synchronize_stream = [](cudaStream_t stream) {
    check_cuda(cudaStreamSynchronize(stream));
    printf("| ");
  };
  print_name<<<1, 1, 0, first_stream>>>('a');  // completes first, but is synchronized last
  print_name<<<1, 1, 0, second_stream>>>('b', delay_cycles);
  synchronize_stream(second_stream);
  synchronize_stream(first_stream);

  for (int i = 0; i < 5; ++i)
    check_cuda(cudaMemsetAsync(device, 0, 1 << 20, first_stream));  // CUDA's kernels
  print_name<<<1, 1, 0, first_stream>>>('c', delay_cycles);
  print_name<<<1, 1, 0, second_stream>>>('d');  // completes first
  synchronize_stream(first_stream);
  synchronize_stream(second_stream);

  print_name<<<1, 1, 0, first_stream>>>('e');
  const cudaEvent_t middle_event = record_event(first_stream);
  print_name<<<1, 1, 0, first_stream>>>('f');
  usleep(20'000);
  check_cuda(cudaStreamWaitEvent(second_stream, middle_event));
  synchronize_stream(second_stream);
  synchronize_stream(first_stream);

  print_name<<<1, 1, 0, make_stream(cudaStreamDefault)>>>('g', delay_cycles);
  synchronize_stream(cudaStreamLegacy);
  const cudaStream_t blocking = make_stream(cudaStreamDefault);
  print_name<<<1, 1, 0, cudaStreamLegacy>>>('G', delay_cycles);
  check_cuda(cudaMemcpyAsync(device, device + 1, 4, cudaMemcpyDefault, blocking));
  synchronize_stream(blocking);
  print_name<<<1, 1, 0, first_stream>>>('h', delay_cycles);  // printed at exit
  printf("end ");
}

// Keeps the GPU busy: each launch is synchronized only after the next is queued.
void run_pipeline() {
  const cudaStream_t streams[] = {make_stream(), make_stream()};
  for (int launch = 0; launch < 600; ++launch) {
    print_indices<<<launch % 7 == 0 ? 200 : 1, 64, 0, streams[launch % 2]>>>(launch);
    check_cuda(cudaStreamSynchronize(streams[1 - launch % 2]));
    printf("queued %d\n", launch);
  }
}

void synchronize_events() {
  std::vector<cudaEvent_t> events;
  for (int launch = 0; launch < 3000; ++launch) {
    print_indices<<<1, 2>>>(launch);
    events.push_back(record_event(nullptr));
  }
  for (const cudaEvent_t event : events) {
    check_cuda(cudaEventSynchronize(event));
    printf("waited\n");
  }
}

void run_with_persistent_kernel(bool is_launched_first) {
  const cudaStream_t first_stream = make_stream();
  const cudaStream_t second_stream = make_stream();
  volatile int* const stop = allocate_pinned();
  volatile int* const started = stop + 1;
  *stop = 0;
  *started = 0;
  cudaFuncAttributes attributes{};  // loading a kernel can block on running kernels
  check_cuda(cudaFuncGetAttributes(&attributes, signal_start));
  check_cuda(cudaFuncGetAttributes(&attributes, run_persistent));
  if (is_launched_first) run_persistent<<<1, 1, 0, second_stream>>>(stop);
  signal_start<<<1, 1, 0, first_stream>>>(started);
  while (*started == 0) {  // otherwise the next kernel could starve it
  }
  if (!is_launched_first)
    run_persistent<<<4000, 256, 0, second_stream>>>(stop);  // fully occupies the device
  check_cuda(cudaStreamSynchronize(first_stream));
  printf("| ");
  if (is_launched_first) sleep(5);
  *stop = 1;
  check_cuda(cudaStreamSynchronize(second_stream));
  printf("end ");
}

void run_graph() {
  const cudaStream_t stream = make_stream(cudaStreamDefault);
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t instance = nullptr;
  check_cuda(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  print_name<<<1, 1, 0, stream>>>('a');
  const cudaStream_t branch = make_stream();
  check_cuda(cudaStreamWaitEvent(branch, record_event(stream)));
  print_name<<<1, 1, 0, branch>>>('b');
  check_cuda(cudaStreamWaitEvent(stream, record_event(branch)));
  check_cuda(cudaStreamEndCapture(stream, &graph));
  check_cuda(cudaGraphInstantiate(&instance, graph));
  for (int iteration = 0; iteration < 2; ++iteration) {
    check_cuda(cudaGraphLaunch(instance, stream));
    const cudaEvent_t first_launch_done = record_event(stream);
    print_name<<<1, 1, 0, stream>>>('p');
    check_cuda(cudaGraphLaunch(instance, stream));
    check_cuda(cudaEventSynchronize(first_launch_done));
    printf("| ");
  }
}

void run_host_threads() {
  std::vector<std::thread> threads;
  for (int thread = 0; thread < 4; ++thread) {
    threads.emplace_back([thread] {
      const cudaStream_t stream = thread < 2 ? nullptr : make_stream();
      for (int step = 0; step < 300; ++step) {
        print_indices<<<3, 40, 0, stream>>>(thread * 300 + step);
        check_cuda(step % 50 == 0 ? cudaDeviceSynchronize() : cudaStreamSynchronize(stream));
      }
    });
  }
  for (std::thread& thread : threads) thread.join();
  print_name<<<1, 1>>>('k');
  std::thread([] { check_cuda(cudaDeviceSynchronize()); }).join();  // the thread's first CUDA call
  printf("end");
}

void fork_before_cuda() {
  const auto tasks = std::filesystem::directory_iterator("/proc/self/task");
  printf("%td thread ", std::distance(begin(tasks), end(tasks)));
  fflush(stdout);
  const bool is_child = fork() == 0;
  if (!is_child) wait(nullptr);
  check_cuda(cudaSetDeviceFlags(cudaDeviceScheduleYield));
  check_cuda(cudaSetDevice(0));
  print_name<<<1, 1>>>(is_child ? 'c' : 'p');
}

void launch_with_driver() {
  cudaFunction_t kernel = nullptr;
  check_cuda(cudaGetFuncBySymbol(&kernel, reinterpret_cast<const void*>(print_indices)));
  int launch = 7;
  void* arguments[] = {&launch};
  cuLaunchKernel(kernel, 1, 1, 1, 2, 1, 1, 0, nullptr, arguments, nullptr);
  check_cuda(cudaDeviceSynchronize());
  printf("end");
}

void destroy_contexts() {
  std::thread([] { print_name<<<1, 1>>>('w'); }).join();
  check_cuda(cudaDeviceReset());  // this thread's first CUDA call
  printf("| ");
  CUcontext user_context = nullptr;
#if CUDA_VERSION >= 13000
  assert(cuCtxCreate(&user_context, nullptr, 0, 0) == CUDA_SUCCESS);
#else
  assert(cuCtxCreate(&user_context, 0, 0) == CUDA_SUCCESS);
#endif
  print_name<<<1, 1>>>('o');
  assert(cuCtxDestroy(user_context) == CUDA_SUCCESS);
  printf("| ");
  print_name<<<1, 1>>>('p');
}

void run_mismatches() {
  char* const format = reinterpret_cast<char*>(allocate_pinned());
  snprintf(format, 64, "%s", "%d %d\n");
  for (int iteration = 0; iteration < 2; ++iteration) {
    print_mismatch<<<1, 2>>>(format);
    check_cuda(cudaDeviceSynchronize());
  }
}

void run_fault(char mode) {
  print_and_fault<<<1, 1>>>(mode, nullptr);
  printf("%s", cudaGetErrorName(cudaStreamSynchronize(nullptr)));
}

const std::map<std::string, std::function<void()>> scenarios = {
    {"waits", run_synchronizing_calls},
    {"streams", run_streams},
    {"pipeline", run_pipeline},
    {"events", synchronize_events},
    {"persistent-first", [] { run_with_persistent_kernel(true); }},
    {"persistent-last", [] { run_with_persistent_kernel(false); }},
    {"graph", run_graph},
    {"threads", run_host_threads},
    {"fork", fork_before_cuda},
    {"driver", launch_with_driver},
    {"contexts", destroy_contexts},
    {"mismatch", run_mismatches},
    {"signedness", [] { print_signedness<<<1, 1>>>(-1, 0 - 5ULL); }},
    {"phases", [] { print_in_phases<<<1, 33>>>(); }},
    {"grid", [] { print_indices<<<300, 64>>>(0); }},
    {"large-grid", [] { print_indices<<<6000, 64>>>(0); }},
    {"no-wait", [] { print_name<<<1, 1>>>('k'), printf("end "); }},
#ifdef __CUDACC_RDC__
    {"child-grid",
     [] { launch_child_grid<<<1, 1>>>(), check_cuda(cudaDeviceSynchronize()), run_streams(); }},
#endif
    {"illegal", [] { run_fault('i'); }},
    {"trap", [] { run_fault('t'); }},
    {"assert", [] { run_fault('a'); }}};

}  // namespace

int main(int argc, char** argv) {
  if (argc != 2) return 64;
  scenarios.at(argv[1])();
}
