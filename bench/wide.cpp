// Times the workloads, outputs, core counts and sizes that main.cpp omits. It is built for the
// macro, and with DROP_IN for unchanged printf. docs/performance.md describes the method.
#include <sched.h>

#include <functional>
#include <gridlog/recorder.hpp>
#include <iostream>

#include "outputs.hpp"
#include "print.hpp"
#include "printing.hpp"

namespace {

#ifdef DROP_IN
struct output_flusher {
  void operator()() { check_cuda(cudaDeviceSynchronize()); }
};
#else
struct output_flusher {
  void operator()() { recorder.dump(); }
  gridlog::recorder recorder;
};
#endif

void compare_outputs(std::FILE* out, const file_stdout& file) {
  output_flusher flush_output;
  for (const print_case& test_case : extra_cases)
    print_row(out, file, test_case, std::ref(flush_output));
  for (const int line_count : {10, million / 4}) {
    print_row(out, pipe_stdout(false), {"to a pipe", workload::integers, line_count},
              std::ref(flush_output));
    print_row(out, pipe_stdout(true), {"to a terminal", workload::integers, line_count},
              std::ref(flush_output));
  }
}

#ifndef DROP_IN
void compare_sinks(std::FILE* out, const file_stdout& file) {
  gridlog::recorder recorder;
  const auto measure_row = [&](const char* name, gridlog::sink sink) {
    print_row(out, file, {name, workload::integers, million / 4}, [&] {
      recorder.dump(sink);
      std::fflush(stdout);
    });
  };
  measure_row("to std::cout", std::cout);
  measure_row("to a callable, by line", [](const gridlog::text_line& line) {
    std::fwrite(line.text.data(), 1, line.text.size(), stdout);
    std::fputc('\n', stdout);
  });
}

void compare_on_two_cores(std::FILE* out, const file_stdout& file) {
  cpu_set_t all_cores{};
  sched_getaffinity(0, sizeof all_cores, &all_cores);
  cpu_set_t two_cores{};
  for (std::size_t core = 0; core < CPU_SETSIZE && CPU_COUNT(&two_cores) < 2; ++core) {
    if (CPU_ISSET(core, &all_cores)) CPU_SET(core, &two_cores);
  }
  sched_setaffinity(0, sizeof two_cores, &two_cores);
  for (const print_case& test_case :
       {print_case{"2 cores, three integers", workload::integers, 10},
        {"2 cores, three integers", workload::integers, million},
        {"2 cores, `%f %e %g`", workload::floats, million},
        {"2 cores, one lane of each warp", workload::one_lane, million / 4}}) {
    output_flusher flush_output;
    print_row(out, file, test_case, std::ref(flush_output));
  }
  sched_setaffinity(0, sizeof all_cores, &all_cores);
}

double measure_peak_mebibytes(const std::function<void()>& function) {
  std::ofstream("/proc/self/clear_refs") << 5;  // resets VmHWM
  const double baseline_bytes = get_resident_bytes();
  function();
  std::ifstream status("/proc/self/status");
  double kibibytes = 0;
  for (std::string token; status >> token;) {
    if (token == "VmHWM:") status >> kibibytes;
  }
  return (kibibytes * 1024 - baseline_bytes) / million;
}

void measure_scaling(std::FILE* out) {
  std::fputs(
      "\n| Work | 1 million: ms | MiB | 10 million: ms | MiB | 100 million: ms | MiB "
      "| With no spill: ms | MiB |\n|---|--:|--:|--:|--:|--:|--:|--:|--:|\n",
      out);
  for (const print_case& test_case : print_cases) {
    if (test_case.line_count != million) continue;
    print_text(out, "| {} |", test_case.name);
    for (const auto& [millions, gibibytes] : {std::pair(1, 0U), {10, 0U}, {100, 0U}, {100, 8U}}) {
      const int line_count = millions * million;
      gridlog::options settings;
      settings.memory_limit = std::uint64_t{gibibytes} << 30;
      redirect_stdout("/dev/null");
      double ms = 0;
      const double peak_mebibytes = measure_peak_mebibytes([&] {
        gridlog::recorder recorder(settings);
        ms = measure_median(3, [&] {
          return measure_wall_ms([&] {
            logged_kernels.launch_workload(test_case.kind, line_count);
            require_line_count(static_cast<long>(recorder.dump().records), line_count);
          });
        });
      });
      print_text(out, " {:.0f} | {:.0f} |", ms, peak_mebibytes);
    }
    std::fputc('\n', out);
  }
}

// Uses several launches, because the printf FIFO cannot hold all lines at once.
void time_printf_in_launches(std::FILE* out) {
  redirect_stdout("/dev/null");
  const double ms = measure_wall_ms([] {
    for (int launch = 0; launch < 25; ++launch) {
      native_kernels.launch_workload(full_warps.kind, 4 * million);
      check_cuda(native_kernels.synchronize_stream(nullptr));
    }
    std::fflush(stdout);
  });
  print_line(out, "\nCUDA's printf, 100 million lines of {}: {:.0f} ms", full_warps.name, ms);
}

// The lower bound on the cost of logging: the packet's bytes, one atomic and one fence.
void compare_lower_bound(std::FILE* out) {
  minimal_ring ring{nullptr, allocate_device_array<unsigned>(1)};
  check_cuda(cudaMallocHost(reinterpret_cast<void**>(&ring.words), std::size_t{32} << 20));
  const auto reset_head = [&] { check_cuda(cudaMemset(ring.head, 0, sizeof(unsigned))); };
  reset_head();
  std::fputs("\n| Work | Bare packets | gridlog | Ratio |\n|---|--:|--:|--:|\n", out);
  gridlog::recorder recorder;
  for (const print_case& test_case : {full_warps, single_lanes, single_thread}) {
    const double minimal_ms = measure_kernel_ms(
        [&] { store_minimal_packets(ring, test_case.kind, test_case.line_count); }, reset_head);
    const double logged_ms = measure_kernel_ms(
        [&] { logged_kernels.launch_workload(test_case.kind, test_case.line_count); },
        [&] { static_cast<void>(recorder.drain()); });
    print_line(out, "| {} | {:.3g} | {:.3g} | {:.2f}x |", test_case.name, minimal_ms, logged_ms,
               logged_ms / minimal_ms);
  }
}
#endif

}  // namespace

int main() {
  return run_benchmark([](std::FILE* out, const file_stdout& file) {
    print_table_header(out);
    compare_outputs(out, file);
#ifndef DROP_IN
    compare_sinks(out, file);
    compare_on_two_cores(out, file);
    compare_lower_bound(out);
    measure_scaling(out);
    time_printf_in_launches(out);
#endif
  });
}
