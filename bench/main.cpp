// Times GRIDLOG_PRINTF against CUDA's printf in one run. docs/performance.md describes the method.
#include <gridlog/recorder.hpp>
#include <optional>
#include <random>
#include <thread>

#include "print.hpp"
#include "printing.hpp"

namespace {

void compare_device_ring(std::FILE* out) {
  const simple_log log{allocate_device_array<unsigned>(1),
                       allocate_device_array<simple_log::entry>(million)};
  const auto reset_count = [&] { check_cuda(cudaMemset(log.count, 0, sizeof(unsigned))); };
  reset_count();
  const double per_record_ms =
      measure_kernel_ms([&] { store_each_record(log, million, false); }, reset_count);
  const double merged_ms =
      measure_kernel_ms([&] { store_each_record(log, million, true); }, reset_count);

  gridlog::options settings;
  settings.placement = gridlog::ring_placement::device;
  gridlog::recorder recorder(settings);
  const double ring_ms =
      measure_kernel_ms([] { logged_kernels.launch_workload(workload::integers, million); },
                        [&] {
                          if (recorder.drain().size() != million)
                            throw std::runtime_error("records are missing");
                        });
  print_line(out,
             "device ring: {:.4f} ms; an atomic for each record: {:.4f} ms ({:.1f}x); with "
             "atomics merged by the compiler: {:.4f} ms ({:.2f}x)",
             ring_ms, per_record_ms, per_record_ms / ring_ms, merged_ms, merged_ms / ring_ms);
}

void compare_barriers(std::FILE* out) {
  constexpr int size = 4096;
  std::vector<float> values(std::size_t{size} * size);
  std::minstd_rand rng;
  for (float& value : values) value = std::uniform_real_distribution<float>()(rng);
  auto* const input = allocate_device_array<float>(values.size());
  auto* const output = allocate_device_array<float>(values.size());
  check_cuda(
      cudaMemcpy(input, values.data(), values.size() * sizeof(float), cudaMemcpyHostToDevice));

  const gridlog::recorder recorder;
  const auto compare_kernel = [&](const char* name, auto launch) {
    const double native_ms = measure_kernel_ms([&] { launch(native_kernels); }, [] {});
    const double tracked_ms = measure_kernel_ms([&] { launch(logged_kernels); }, [] {});
    print_line(out, "{}: {:.4g} ms, with barriers tracked {:.4g} ms ({:+.1f}%)", name, native_ms,
               tracked_ms, 100 * (tracked_ms / native_ms - 1));
  };
  compare_kernel("tiled product", [&](const kernel_set& kernels) {
    kernels.multiply_matrices({input, input, output, size});
  });
  compare_kernel("tree reduction", [&](const kernel_set& kernels) {
    kernels.reduce_values(input, output, size * size);
  });
}

void measure_graph_launches(std::FILE* out) {
  cudaStream_t stream = cudaStreamPerThread;
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t graph_exec = nullptr;
  check_cuda(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  logged_kernels.launch_without_logging(stream);
  check_cuda(cudaStreamEndCapture(stream, &graph));
  check_cuda(cudaGraphInstantiate(&graph_exec, graph, 0));
  const auto measure_launch_us = [&] {
    return measure_median(9, [&] {
      return measure_wall_ms([&] {
        for (int i = 0; i < 1000; ++i) check_cuda(cudaGraphLaunch(graph_exec, stream));
        check_cuda(cudaDeviceSynchronize());
      });
    });
  };
  const double baseline_us = measure_launch_us();
  const gridlog::recorder recorder;
  print_line(out, "a graph's replay: {:.1f} us, with a recorder {:.1f} us", baseline_us,
             measure_launch_us());
}

void measure_overheads(std::FILE* out) {
  const auto measure_idle_percent = [] {
    const double baseline = get_process_cpu_ms();
    const double sleep_ms =
        measure_wall_ms([] { std::this_thread::sleep_for(std::chrono::seconds(2)); });
    return 100 * (get_process_cpu_ms() - baseline) / sleep_ms;
  };
  const double baseline_idle_percent = measure_idle_percent();
  std::optional<gridlog::recorder> recorder;
  print_line(out, "first recorder starts in {:.1f} ms",
             measure_wall_ms([&] { recorder.emplace(); }));
  std::this_thread::sleep_for(std::chrono::seconds(1));  // a new recorder polls more often
  print_line(out, "an idle recorder adds {:.2f}% of a core",
             measure_idle_percent() - baseline_idle_percent);

  constexpr int record_count = 64 * million;
  const double baseline = get_resident_bytes();
  const double ms = measure_wall_ms([&] {
    logged_kernels.launch_workload(workload::integers, record_count);
    check_cuda(cudaDeviceSynchronize());
  });
  const gridlog::capture log = recorder->drain();
  if (log.size() != record_count) throw std::runtime_error("records are missing");
  print_line(out, "{} records: collected at {:.0f} million a second, held in {:.1f} bytes each",
             record_count, record_count / ms / 1000,
             (get_resident_bytes() - baseline) / record_count);
}

}  // namespace

int main() {
  return run_benchmark([](std::FILE* out, const file_stdout& file) {
    measure_overheads(out);
    measure_graph_launches(out);
    compare_barriers(out);
    compare_device_ring(out);
    print_table_header(out);
    for (const print_case& test_case : print_cases) {
      gridlog::recorder recorder;
      print_row(out, file, test_case, [&] { recorder.dump(); });
    }
  });
}
