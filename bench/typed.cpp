// Times the typed macros, their filters and their views. docs/performance.md describes the method.
#include <spdlog/sinks/basic_file_sink.h>

#include <gridlog/recorder.hpp>
#include <gridlog/spdlog.hpp>
#include <optional>

#include "print.hpp"
#include "printing.hpp"
#include "typed_workloads.hpp"

namespace {

struct typed_case {
  const char* name;
  typed_workload kind;
  int line_count = million;
};

constexpr typed_case typed_cases[] = {
    {"`GRIDLOG_INFO`, two integers", typed_workload::integers, 8},
    {"`GRIDLOG_INFO`, two integers", typed_workload::integers, 10'240},
    {"`GRIDLOG_INFO`, two integers", typed_workload::integers},
    {"`GRIDLOG_WARN`, `{:.3f}` and `{:12.4e}`", typed_workload::fixed_floats},
    {"`GRIDLOG_DEBUG`, a string and `{}` of a float", typed_workload::shortest_floats},
    {"`GRIDLOG_DUMP`", typed_workload::dump},
    {"`GRIDLOG_TRACE`, a half, an `int3` and a span", typed_workload::compound},
    {"`GRIDLOG_CHECK` that fails", typed_workload::failed_check},
    {"`GRIDLOG_ERROR`, shuffled keys", typed_workload::keyed},
};

void compare_lines(std::FILE* out, const file_stdout& file) {
  print_table_header(out);
  for (const typed_case& test_case : typed_cases) {
    gridlog::recorder recorder;
    for (int i = 0; i < warmup_launch_count; ++i)
      logged_typed_kernels.launch_workload(typed_workload::integers, 1);
    recorder.dump([](std::string_view /*text*/) {});
    print_row(
        out, file, test_case.name, test_case.line_count,
        [&] { native_typed_kernels.launch_workload(test_case.kind, test_case.line_count); },
        [&] { logged_typed_kernels.launch_workload(test_case.kind, test_case.line_count); },
        [&] { recorder.dump(); });
  }
}

template <class Modifier>
gridlog::options make_options(Modifier modify) {
  gridlog::options settings;
  modify(settings);
  return settings;
}

void measure_views(std::FILE* out, const file_stdout& file) {
  std::fputs("| A million records | Ordering | Text | Launch to last byte |\n|---|--:|--:|--:|\n",
             out);
  const auto measure_row = [&](const char* name, typed_workload kind,
                               const gridlog::options& settings, gridlog::sink output = stdout) {
    gridlog::recorder recorder(settings);
    std::vector<double> ordering_ms;
    std::vector<double> writing_ms;
    const double total_ms = measure_median(7, [&] {
      file.reset_output();
      return measure_wall_ms([&] {
        logged_typed_kernels.launch_workload(kind, million);
        check_cuda(cudaDeviceSynchronize());
        std::optional<gridlog::capture> log;
        ordering_ms.push_back(measure_wall_ms([&] { log = recorder.drain(); }));
        writing_ms.push_back(measure_wall_ms([&] { log->write(output); }));
        if (log->empty() || !log->report().ok()) throw std::runtime_error("records are missing");
      });
    });
    print_line(out, "| {} | {:.3g} | {:.3g} | {:.3g} |", name, compute_median(ordering_ms),
               compute_median(writing_ms), total_ms);
  };
  measure_row("A 1024 x 1024 tile from one block", typed_workload::tile_from_one_block, {});
  measure_row("The same from a grid, with a key", typed_workload::tile_from_grid, {});
  measure_row("4,096 tiles of 16 x 16", typed_workload::small_tiles, {});
  measure_row("A table", typed_workload::dump,
              make_options([](auto& options) { options.table = true; }));
  const auto collapsed = make_options([](auto& options) { options.collapse = true; });
  measure_row("Collapsed to 8 lines", typed_workload::equal_lines, collapsed);
  measure_row("Collapsed, with no two equal", typed_workload::integers, collapsed);
  measure_row("The last 10 of the site", typed_workload::integers,
              make_options([](auto& options) { options.keep = "last 10 per site"; }));
  spdlog::logger logger("app", std::make_shared<spdlog::sinks::basic_file_sink_st>("/dev/null"));
  measure_row("Into a spdlog logger that writes to `/dev/null`", typed_workload::integers, {},
              gridlog::to_spdlog(logger));
}

// Returns the kernel time that one additional call adds, in nanoseconds per thread.
double measure_call_ns(const gridlog::options& settings, int block_count, int thread_count,
                       int repeat_count) {
  gridlog::recorder recorder(settings);
  const auto measure_ms = [&](int count) {
    return measure_kernel_ms(
        [&] { logged_typed_kernels.print_repeatedly(block_count, thread_count, count); },
        [&] { static_cast<void>(recorder.drain()); });
  };
  return (measure_ms(repeat_count) - measure_ms(0)) * 1e6 / block_count / thread_count /
         repeat_count;
}

void measure_filters(std::FILE* out) {
  const double grid_ns = measure_call_ns({}, 4096, 256, 1);
  const double single_thread_ns = measure_call_ns({}, 1, 1, 1000);
  print_line(out, "a logged call: {:.3g} ns a thread in a grid, {:.3g} ns alone", grid_ns,
             single_thread_ns);
  const auto measure_row = [&](const char* name, const gridlog::options& settings) {
    print_line(out, "left out by {}: {:.2f}% of that in a grid, {:.1f}% alone", name,
               100 * measure_call_ns(settings, 4096, 256, 64) / grid_ns,
               100 * measure_call_ns(settings, 1, 1, 1000) / single_thread_ns);
  };
  measure_row("level", make_options([](auto& options) { options.level = gridlog::level::warn; }));
  for (const char* filter : {"thread 1000", "block 5000", "file other.cu"}) {
    measure_row(filter, make_options([&](auto& options) { options.filter = filter; }));
  }
}

void measure_passing_check(std::FILE* out) {
  constexpr int count = 256 * million;
  auto* const input = allocate_device_array<float>(count);
  auto* const output = allocate_device_array<float>(count);
  check_cuda(cudaMemset(input, 0, count * sizeof(float)));
  const gridlog::recorder recorder;
  const auto measure_row = [&](const char* name, scale_mode mode) {
    const auto measure_ms = [&](const typed_kernel_set& kernels, bool use_assert) {
      return measure_kernel_ms([&] { kernels.scale_array(input, output, count, mode, use_assert); },
                               [] {});
    };
    const auto measure_overhead_percent = [&](bool use_assert) {
      return measure_median(5, [&] {
        return 100 * (measure_ms(logged_typed_kernels, use_assert) /
                          measure_ms(native_typed_kernels, use_assert) -
                      1);
      });
    };
    print_line(out, "scaling 1 GiB, {}: {:.4g} ms; checked {:+.2f}%, asserted {:+.2f}%", name,
               measure_ms(native_typed_kernels, false), measure_overhead_percent(false),
               measure_overhead_percent(true));
  };
  measure_row("one float a thread", scale_mode::one);
  measure_row("four, unrolled", scale_mode::four_unrolled);
  measure_row("four", scale_mode::four);
}

}  // namespace

int main() {
  return run_benchmark([](std::FILE* out, const file_stdout& file) {
    measure_passing_check(out);
    measure_filters(out);
    measure_views(out, file);
    compare_lines(out, file);
  });
}
