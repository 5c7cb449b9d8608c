// The table of printing times that compares one gridlog interface with CUDA's printf.
#pragma once

#include <thread>

#include "measure.hpp"
#include "print.hpp"
#include "workloads.hpp"

constexpr int million = 1 << 20;

struct print_case {
  const char* name;
  workload kind;
  int line_count;
};

constexpr print_case full_warps{"three integers", workload::integers, million};
constexpr print_case single_lanes{"one lane of each warp", workload::one_lane, million / 4};
constexpr print_case single_thread{"one thread in a loop", workload::one_thread, 10'000};

constexpr print_case print_cases[] = {
    full_warps,
    {"`%f %e %g`", workload::floats, million},
    single_lanes,
    single_thread,
    {"three integers", workload::integers, 8},
    {"three integers", workload::integers, 10'240},
    {"three integers", workload::integers, 4 * million},
    {"an integer and a string", workload::strings, million},
    {"four divergent sites", workload::divergent, million},
    {"a barrier after each call", workload::barriers, million},
};

constexpr print_case extra_cases[] = {
    {"three integers", workload::integers, 10},
    {"strings of 1,000 bytes", workload::long_strings, million / 16},
    {"40 arguments", workload::forty_arguments, million / 8},
    {"30 sites", workload::many_sites, million / 4},
#ifdef DROP_IN
    {"10,000 run-time formats", workload::many_formats, million / 4},
#endif
    {"100,000 launches", workload::small_launches, 400'000},
};

constexpr int small_run_threshold = 1000;

struct timings {
  std::vector<double> kernel_ms;
  std::vector<double> total_ms;
  double first_total_ms = 0;
};

// Appends `run_count` samples to `times`, after a warm-up run that is recorded separately.
// `flush_output` returns when the last byte has been written to the operating system.
template <class Launch, class Output, class Flush>
void time_printing(timings& times, int line_count, Launch launch, int run_count, const Output& file,
                   Flush flush_output) {
  kernel_timer timer;
  const auto measure_run = [&](bool with_events) {
    file.reset_output();
    const double total_ms = measure_wall_ms([&] {
      with_events ? timer.time_launch(launch) : launch();
      flush_output();
    });
    file.expect_line_count(line_count);
    return total_ms;
  };
  const double first_ms = measure_run(true);
  if (times.total_ms.empty()) times.first_total_ms = first_ms;
  for (int i = 0; i < run_count; ++i) {
    const double with_events_ms = measure_run(true);
    times.kernel_ms.push_back(timer.get_elapsed_ms());
    // Event overhead is significant in a small run, so its total is measured without events.
    times.total_ms.push_back(line_count < small_run_threshold ? measure_run(false)
                                                              : with_events_ms);
  }
}

template <class Output>
double measure_write_ms(const Output& file, std::size_t byte_count) {
  const std::string chunk(std::size_t{256} << 10, 'x');
  file.reset_output();
  return measure_wall_ms([&] {
    for (std::size_t offset = 0; offset < byte_count; offset += chunk.size()) {
      std::fwrite(chunk.data(), 1, std::min(chunk.size(), byte_count - offset), stdout);
    }
    std::fflush(stdout);
  });
}

inline void print_table_header(std::FILE* out) {
  std::fputs(
      "| Work | Lines | Kernel: printf | gridlog | Ratio | To last byte: printf | gridlog | Ratio "
      "| gridlog, first run | Writing alone |\n|---|--:|--:|--:|--:|--:|--:|--:|--:|--:|\n",
      out);
}

template <class Native, class Logged, class Output, class Flush>
void print_row(std::FILE* out, const Output& file, const char* name, int line_count,
               Native launch_native, Logged launch_logged, Flush flush_output) {
  const auto flush_native = [] {
    check_cuda(native_kernels.synchronize_stream(nullptr));
    std::fflush(stdout);
  };
  timings native;
  timings logged;
  // A small run's time drifts with the state of the host's cores, so the two are interleaved.
  const bool is_small = line_count < small_run_threshold;
  for (int round = 0; round < (is_small ? 21 : 1); ++round) {
    time_printing(native, line_count, launch_native, is_small ? 9 : 3, file, flush_native);
    const auto native_bytes = file.get_byte_count();
    time_printing(logged, line_count, launch_logged, 9, file, flush_output);
    if (file.get_byte_count() != native_bytes)
      throw std::runtime_error("the two texts differ in size");
  }
  const auto byte_count = file.get_byte_count();
  const double kernel_ms[] = {compute_median(native.kernel_ms), compute_median(logged.kernel_ms)};
  const double total_ms[] = {compute_median(native.total_ms), compute_median(logged.total_ms)};
  print_line(
      out, "| {} | {} | {:.4g} | {:.3g} | {:.0f}x | {:.4g} | {:.3g} | {:.1f}x | {:.3g} | {:.3g} |",
      name, line_count, kernel_ms[0], kernel_ms[1], kernel_ms[0] / kernel_ms[1], total_ms[0],
      total_ms[1], total_ms[0] / total_ms[1], logged.first_total_ms,
      measure_median(5, [&] { return measure_write_ms(file, byte_count); }));
}

template <class Output, class Flush>
void print_row(std::FILE* out, const Output& file, const print_case& test_case,
               Flush flush_output) {
  print_row(
      out, file, test_case.name, test_case.line_count,
      [&] { native_kernels.launch_workload(test_case.kind, test_case.line_count); },
      [&] { logged_kernels.launch_workload(test_case.kind, test_case.line_count); }, flush_output);
}

// `measure` receives the original stdout for its results, and the file that replaces it.
template <class Measure>
int run_benchmark(Measure measure) {
  try {
    const int stdout_copy = dup(STDOUT_FILENO);
    std::FILE* const out = stdout_copy < 0 ? nullptr : fdopen(stdout_copy, "w");
    if (out == nullptr) throw std::runtime_error("stdout is not open");
    setlinebuf(out);
    const file_stdout file;
    cudaDeviceProp device{};
    check_cuda(cudaGetDeviceProperties(&device, 0));
    check_cuda(cudaDeviceSetLimit(cudaLimitPrintfFifoSize, std::size_t{1400} << 20));
    print_line(out, "{}, {} host cores; times in ms", device.name,
               std::thread::hardware_concurrency());
    measure(out, file);
    return 0;
  } catch (const std::exception& error) {
    print_line(stderr, "the benchmark failed: {}", error.what());
    return 1;
  }
}
