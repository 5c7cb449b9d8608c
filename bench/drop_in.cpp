// Times the drop-in against CUDA's printf in one run. docs/performance.md describes the method.
#include <functional>

#include "print.hpp"
#include "printing.hpp"

namespace {

constexpr print_case runtime_format_cases[] = {
    {"a run-time format", workload::runtime_format, million},
    {"a run-time format, one thread", workload::runtime_format_loop, 10'000},
    {"text from a local buffer", workload::local_text, million},
};

using step_function = std::function<void(const kernel_set& kernels, int index)>;

// The two variants are interleaved, so that a temporary slowdown of the machine affects both.
void compare_calls(std::FILE* out, const char* name, const step_function& run_step) {
  const auto measure_step_us = [&](const kernel_set& kernels) {
    return measure_wall_ms([&] {
      for (int index = 0; index < 1000; ++index) run_step(kernels, index);
      check_cuda(kernels.synchronize_device());
    });
  };
  std::vector<double> native_samples;
  const double logged_us = measure_median(31, [&] {
    native_samples.push_back(measure_step_us(native_kernels));
    return measure_step_us(logged_kernels);
  });
  print_line(out, "| {} | {:.2f} | {:.2f} | {:+.2f} |", name, compute_median(native_samples),
             logged_us, logged_us - compute_median(native_samples));
}

void compare_calls_without_logging(std::FILE* out) {
  cudaStream_t streams[2] = {};
  for (cudaStream_t& stream : streams) check_cuda(cudaStreamCreate(&stream));
  std::fputs("| Nothing is logged, in us | Without | With | Cost |\n|---|--:|--:|--:|\n", out);
  compare_calls(out, "a launch", [&](const kernel_set& kernels, int) {
    kernels.launch_without_logging(streams[0]);
  });
  compare_calls(out, "an idle stream's synchronization", [&](const kernel_set& kernels, int) {
    check_cuda(kernels.synchronize_stream(streams[0]));
  });
  compare_calls(out, "an idle device's synchronization",
                [&](const kernel_set& kernels, int) { check_cuda(kernels.synchronize_device()); });
  compare_calls(out, "a launch and its synchronization", [&](const kernel_set& kernels, int) {
    kernels.launch_without_logging(streams[0]);
    check_cuda(kernels.synchronize_stream(streams[0]));
  });
  compare_calls(out, "a launch that changes stream", [&](const kernel_set& kernels, int index) {
    kernels.launch_without_logging(streams[index % 2]);
  });
  compare_calls(out, "the same, then a wait for the other stream",
                [&](const kernel_set& kernels, int index) {
                  kernels.launch_without_logging(streams[index % 2]);
                  check_cuda(kernels.synchronize_stream(streams[1 - index % 2]));
                });
}

}  // namespace

int main() {
  return run_benchmark([](std::FILE* out, const file_stdout& file) {
    compare_calls_without_logging(out);
    print_table_header(out);
    const auto flush_output = [] { check_cuda(cudaDeviceSynchronize()); };
    for (const print_case& test_case : print_cases) print_row(out, file, test_case, flush_output);
    for (const print_case& test_case : runtime_format_cases)
      print_row(out, file, test_case, flush_output);
    compare_calls_without_logging(out);
  });
}
