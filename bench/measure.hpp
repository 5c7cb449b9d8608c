// Timers, and the output file that both CUDA's printf and gridlog write to.
#pragma once

#include <cuda_runtime_api.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <ctime>
#include <filesystem>
#include <fstream>
#include <stdexcept>
#include <string>
#include <vector>

inline void check_cuda(cudaError_t status) {
  if (status != cudaSuccess) throw std::runtime_error(cudaGetErrorString(status));
}

template <class Function>
double measure_wall_ms(Function function) {
  const auto start = std::chrono::steady_clock::now();
  function();
  return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start)
      .count();
}

inline double compute_median(std::vector<double> samples) {
  std::sort(samples.begin(), samples.end());
  return samples[samples.size() / 2];
}

template <class Sample>
double measure_median(int run_count, Sample sample) {
  std::vector<double> samples(static_cast<std::size_t>(run_count));
  std::generate(samples.begin(), samples.end(), sample);
  return compute_median(samples);
}

class kernel_timer {
 public:
  kernel_timer() {
    check_cuda(cudaEventCreate(&start_));
    check_cuda(cudaEventCreate(&stop_));
  }
  ~kernel_timer() {
    cudaEventDestroy(start_);
    cudaEventDestroy(stop_);
  }
  kernel_timer(const kernel_timer&) = delete;
  kernel_timer& operator=(const kernel_timer&) = delete;

  template <class Launch>
  void time_launch(Launch launch) {
    check_cuda(cudaEventRecord(start_));
    launch();
    check_cuda(cudaEventRecord(stop_));
    check_cuda(cudaGetLastError());
  }

  double get_elapsed_ms() {
    float elapsed = 0;
    check_cuda(cudaEventSynchronize(stop_));
    check_cuda(cudaEventElapsedTime(&elapsed, start_, stop_));
    return elapsed;
  }

 private:
  cudaEvent_t start_ = nullptr;
  cudaEvent_t stop_ = nullptr;
};

template <class T>
T* allocate_device_array(std::size_t count) {
  void* memory = nullptr;
  check_cuda(cudaMalloc(&memory, count * sizeof(T)));
  return static_cast<T*>(memory);
}

// An untimed memset is queued first, so that the host latency of `launch` is not measured.
template <class Launch, class Cleanup>
double measure_kernel_ms(Launch launch, Cleanup cleanup) {
  static void* const padding = allocate_device_array<char>(std::size_t{256} << 20);
  kernel_timer timer;
  return measure_median(9, [&] {
    check_cuda(cudaMemsetAsync(padding, 0, std::size_t{256} << 20));
    timer.time_launch(launch);
    cleanup();
    return timer.get_elapsed_ms();
  });
}

inline void redirect_stdout(const std::string& path) {
  if (std::freopen(path.c_str(), "w", stdout) == nullptr)
    throw std::runtime_error("cannot write " + path);
}

inline void require_line_count(long line_count, long expected) {
  if (line_count == expected) return;
  throw std::runtime_error(std::to_string(line_count) + " lines, not " + std::to_string(expected));
}

// Redirects stdout, the only output of CUDA's printf, to a temporary file in the working directory.
class file_stdout {
 public:
  file_stdout() = default;
  ~file_stdout() { std::remove(path_.c_str()); }
  file_stdout(const file_stdout&) = delete;
  file_stdout& operator=(const file_stdout&) = delete;

  void reset_output() const {
    std::remove(path_.c_str());
    redirect_stdout(path_);
  }

  void expect_line_count(long expected) const {
    std::ifstream file(path_);
    std::vector<char> buffer(std::size_t{1} << 20);
    long line_count = 0;
    while (file.read(buffer.data(), static_cast<long>(buffer.size())).gcount() != 0) {
      line_count += std::count(buffer.begin(), buffer.begin() + file.gcount(), '\n');
    }
    require_line_count(line_count, expected);
  }

  [[nodiscard]] std::uintmax_t get_byte_count() const { return std::filesystem::file_size(path_); }

 private:
  std::string path_ = "gridlog-bench-" + std::to_string(getpid()) + ".txt";
};

inline double get_process_cpu_ms() {
  return 1000.0 * static_cast<double>(std::clock()) / CLOCKS_PER_SEC;
}

inline double get_resident_bytes() {
  double total_pages = 0;
  double resident_pages = 0;
  std::ifstream("/proc/self/statm") >> total_pages >> resident_pages;
  return resident_pages * getpagesize();
}
