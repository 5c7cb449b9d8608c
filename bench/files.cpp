// Times capture files, the command, and logs that spill. docs/performance.md describes the method.
// An optional argument selects one section: command or spill.
#include <sys/resource.h>
#include <sys/wait.h>

#include <gridlog/recorder.hpp>

#include "file_kernels.hpp"
#include "print.hpp"
#include "printing.hpp"

namespace {

namespace fs = std::filesystem;

constexpr unsigned ten_million = 10'000'128;

struct pattern_case {
  const char* name;
  log_pattern pattern;
};

constexpr pattern_case pattern_cases[] = {
    {"One record from each thread", log_pattern::one_per_thread},
    {"A grid-stride loop", log_pattern::grid_stride},
    {"The same, with keys", log_pattern::keyed},
    {"One lane of each warp", log_pattern::one_lane}};

// Each run redirects stdout to a new file.
double measure_shell_ms(const std::string& command_line, int expected_status = 0,
                        int run_count = 3) {
  return measure_median(run_count, [&] {
    fs::remove("out");
    int status = 0;
    const double ms =
        measure_wall_ms([&] { status = std::system(("(" + command_line + ") > out").c_str()); });
    if (WEXITSTATUS(status) != expected_status) throw std::runtime_error("failed: " + command_line);
    return ms;
  });
}

// Measures from the launch until `text_path` and `capture_path` are written.
template <class Launch>
double measure_recording_ms(Launch launch, long record_count, const char* capture_path,
                            const char* text_path) {
  fs::remove(text_path);
  fs::remove(capture_path);
  gridlog::options settings;
  settings.capture = capture_path;
  gridlog::recorder recorder(settings);
  std::ofstream out(text_path);
  return measure_wall_ms([&] {
    launch();
    require_line_count(static_cast<long>(recorder.dump(out).records), record_count);
  });
}

double measure_recording_ms(log_pattern pattern, unsigned record_count, unsigned ulp_offset,
                            const char* capture_path, const char* text_path) {
  return measure_median(pattern == log_pattern::one_lane || ulp_offset != 0 ? 1 : 3, [&] {
    return measure_recording_ms([&] { log_records(pattern, record_count, ulp_offset); },
                                record_count, capture_path, text_path);
  });
}

std::string build_command_line(const char* arguments) {
  return "'" COMMAND_PATH "' " + std::string(arguments);
}

void measure_command(const pattern_case& test_case, unsigned record_count) {
  const double text_only_ms = measure_recording_ms(test_case.pattern, record_count, 0, "", "a.txt");
  const double with_capture_ms =
      measure_recording_ms(test_case.pattern, record_count, 0, "a.glog", "a.txt");
  measure_recording_ms(test_case.pattern, record_count, 1 << 14, "b.glog", "b.txt");
  const double copy_ms = measure_shell_ms("cat a.txt");
  const double cat_ms = measure_shell_ms(build_command_line("cat a.glog"));
  measure_shell_ms(build_command_line("cat a.glog | cmp - a.txt"), 0, 1);
  const double sort_and_diff_ms = measure_shell_ms(
      "export LC_ALL=C; sort a.txt > a.sorted; sort b.txt > b.sorted; diff a.sorted b.sorted", 1,
      1);
  const double diff_ms = measure_shell_ms(build_command_line("diff a.glog b.glog"), 1);
  print_line(
      stdout,
      "| {} | {} | {:.3g} | {:.3g} | {:.3g} | {:.3g} | {:.2f}x | {:.5g} | {:.3g} | {:.0f}x | "
      "{:.3g} | {:.4g} | {:.4g} |",
      test_case.name, record_count, text_only_ms, with_capture_ms, copy_ms, cat_ms,
      cat_ms / copy_ms, sort_and_diff_ms, diff_ms, sort_and_diff_ms / diff_ms,
      measure_shell_ms(build_command_line("status a.glog"), 0, 1),
      measure_shell_ms(build_command_line("export a.glog"), 0, 1),
      measure_shell_ms(build_command_line("export --format csv a.glog"), 0, 1));
  std::fflush(stdout);
}

void measure_commands() {
  std::puts(
      "| Log | Records | Run | With a capture | Copy | `cat` | Ratio | `sort` and `diff` | `diff` "
      "| Ratio "
      "| `status` | JSON Lines | CSV |\n|---|--:|--:|--:|--:|--:|--:|--:|--:|--:|--:|--:|--:|");
  measure_command(pattern_cases[0], 10'240);
  for (const pattern_case& test_case : pattern_cases) measure_command(test_case, ten_million);
}

void measure_extra_cases() {
  std::puts(
      "\n| Work | Records | Run with a capture | Copy | `cat` | `diff` | `status` | JSON Lines | "
      "CSV |\n|---|--:|--:|--:|--:|--:|--:|--:|--:|");
  for (const print_case& test_case : extra_cases) {
    const auto launch = [&] {
      logged_kernels.launch_workload(test_case.kind, test_case.line_count);
    };
    measure_recording_ms(launch, test_case.line_count, "b.glog", "b.txt");
    print_text(stdout, "| {} | {} | {:.3g} |", test_case.name, test_case.line_count,
               measure_recording_ms(launch, test_case.line_count, "a.glog", "a.txt"));
    for (const std::string& command_line :
         {std::string("cat a.txt"), build_command_line("cat a.glog"),
          build_command_line("diff a.glog b.glog"), build_command_line("status a.glog"),
          build_command_line("export a.glog"), build_command_line("export --format csv a.glog")}) {
      print_text(stdout, " {:.3g} |", measure_shell_ms(command_line));
    }
    std::puts("");
  }
}

// Runs in a child process, to measure its peak resident memory separately.
void measure_spill(const pattern_case& test_case, unsigned record_count) {
  std::fflush(stdout);
  if (const pid_t child = fork(); child != 0) {
    int status = 0;
    if (waitpid(child, &status, 0) != child || status != 0)
      throw std::runtime_error("a run failed");
    return;
  }
  gridlog::recorder recorder;
  const double kernel_ms = measure_wall_ms([&] {
    log_records(test_case.pattern, record_count, 0);
    check_cuda(cudaDeviceSynchronize());
  });
  std::FILE* const null_output = std::fopen("/dev/null", "w");
  gridlog::report report;
  const double dump_ms = measure_wall_ms([&] { report = recorder.dump(null_output); });
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  print_line(stdout, "| {} | {} | {:.3g} | {:.3g} | {:.1f} | {} |", test_case.name, record_count,
             kernel_ms / 1000, dump_ms / 1000, (kernel_ms + dump_ms) * 1e6 / record_count,
             usage.ru_maxrss >> 10);
  std::fflush(stdout);
  _exit(report.ok() && report.records == record_count ? 0 : 1);
}

void measure_spills() {
  std::puts(
      "| Log | Records | Kernel, s | Dump, s | ns a record | Peak MiB "
      "|\n|---|--:|--:|--:|--:|--:|");
  for (const pattern_case& test_case : pattern_cases) {
    const unsigned max_record_count =
        test_case.pattern == log_pattern::one_lane ? 100'000'000 : 1'000'000'000;
    measure_spill(test_case, max_record_count / 2560 * 256);
    measure_spill(test_case, max_record_count);
  }
}

}  // namespace

int main(int argc, char** argv) {
  const std::string section = argc > 1 ? argv[1] : "";
  const fs::path working_directory = fs::absolute("gridlog-bench-" + std::to_string(getpid()));
  int status = 0;
  try {
    fs::create_directory(working_directory);
    fs::current_path(working_directory);
    // Must be first: a forked child cannot use CUDA once its parent has initialized it.
    if (section != "command") measure_spills();
    if (section != "spill") {
      measure_commands();
      measure_extra_cases();
    }
  } catch (const std::exception& error) {
    print_line(stderr, "{}", error.what());
    status = 1;
  }
  fs::remove_all(working_directory);
  return status;
}
