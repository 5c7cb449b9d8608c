// Runs each build of program.cu in PROGRAM_PATHS. All are built with the drop-in's flags.
#include <doctest/doctest.h>

#include <gridlog/capture.hpp>
#include <set>
#include <vector>

#include "support/shell.hpp"
#include "support/text.hpp"

namespace {

const char* const programs[] = {PROGRAM_PATHS};
const char* const default_build = programs[0];
const char* const debug_rdc_build = programs[1];

shell_result run_scenario(const std::string& name, const std::string& prefix = "",
                          const char* program = default_build) {
  return run_shell("timeout 100 env " + prefix + " " + quote_path(program) + " " + name);
}

void check_all_builds(const std::string& name, const std::string& expected) {
  for (const char* const program : programs) {
    CAPTURE(std::string(program));
    const shell_result result = run_scenario(name, "", program);
    CHECK(describe_difference(result.out, expected) == "");
    CHECK(result.err == "");
    CHECK(result.status == 0);
  }
}

std::string format_launch(int launch, int blocks, int threads) {
  std::string text;
  for (int i = 0; i < blocks * threads; ++i)
    text += format_c_style("%d.%d.%d\n", launch, i / threads, i % threads);
  return text;
}

std::string get_pipeline_text() {
  std::string text;
  for (int launch = 0; launch < 600; ++launch) {
    text += format_c_style("queued %d\n", launch) +
            format_launch(launch, launch % 7 == 0 ? 200 : 1, 64);
  }
  return text;
}

const std::string streams_text = "| a b | c | d | e | f | g | G | end h ";
const std::string graph_text = "a b | p a b a b | p a b ";

doctest::skip skip_unless_installed(const std::string& tool) {
  const bool is_missing = run_shell("command -v " + tool).status != 0;
  if (is_missing) std::printf("skipped: the test with %s, which is not installed\n", tool.c_str());
  return {is_missing};
}

doctest::skip skip_unless_ncu_can_profile() {
  if (run_shell("command -v ncu").status != 0) return skip_unless_installed("ncu");
  const bool is_denied =
      run_scenario("no-wait", "ncu --log-file /dev/stderr").stderr_contains("ERR_NVGPUCTRPERM");
  if (is_denied) std::puts("skipped: ncu has no permission to read this GPU's counters");
  return {is_denied};
}

}  // namespace

TEST_CASE("text is printed at every synchronizing call, and at no other call") {
  std::string expected;
  for (const char* name :
       {"device", "stream", "event", "poll stream", "poll event", "to host", "to device", "managed",
        "to symbol", "from symbol", "2D", "to array", "from array", "3D", "free", "free pinned"}) {
    expected += format_c_style("%s: k | \n", name);
  }
  for (const char* name : {"within device", "empty copy", "free pooled", "other stream"}) {
    expected += format_c_style("%s: | k \n", name);
  }
  check_all_builds("waits", expected + "reset: k | \nafter reset: k | \n");
  check_all_builds("contexts", "w | o | p ");
  CHECK(run_scenario("no-wait").out == "end k ");
  CHECK(run_scenario("no-wait", "CUDA_LAUNCH_BLOCKING=1").out == "k end ");
}

TEST_CASE("output depends on the program's synchronization, not on kernel timing") {
  check_all_builds("streams", streams_text);
  check_all_builds("graph", graph_text);
}

TEST_CASE("each launch is printed when it is synchronized, even if the GPU is never idle") {
  check_all_builds("pipeline", get_pipeline_text());
  CHECK(describe_difference(run_scenario("pipeline", "GRIDLOG_RING_SIZE=512K").out,
                            get_pipeline_text()) == "");
  CHECK(describe_difference(run_scenario("pipeline", "GRIDLOG_WHEN_FULL=drop").out,
                            get_pipeline_text()) == "");
  std::string expected;
  for (int launch = 0; launch < 3000; ++launch)
    expected += format_launch(launch, 1, 2) + "waited\n";
  check_all_builds("events", expected);
}

TEST_CASE("a persistent kernel blocks no synchronization, and pending text goes to stderr") {
  check_all_builds("persistent-last", "a | P end ");
  const shell_result result = run_scenario("persistent-first");
  CHECK(result.out == "| P a end ");
  CHECK(result.stderr_contains("provisional: P a \n"));
}

TEST_CASE("every launch from concurrent host threads is printed contiguously") {
  for (const char* const program : programs) {
    const std::string text = run_scenario("threads", "", program).out;
    std::set<int> seen_launches;
    std::size_t offset = 0;
    while (seen_launches.size() < 1200 && offset < text.size()) {
      const int launch = std::stoi(text.substr(offset, 12));
      const std::string launch_text = format_launch(launch, 3, 40);
      REQUIRE(describe_difference(text.substr(offset, launch_text.size()), launch_text) == "");
      REQUIRE(seen_launches.insert(launch).second);
      offset += launch_text.size();
    }
    CHECK(text.substr(offset) == "k end");
  }
}

TEST_CASE("no thread starts before the program's first use of CUDA") {
  check_all_builds("fork", "1 thread c p ");
}

TEST_CASE("barriers in libraries that are included after the forced header order the text") {
  std::string expected;
  for (int thread = 0; thread < 33; ++thread) expected += format_c_style("a%d ", thread / 32);
  check_all_builds("phases", expected + "b0 b1 ");
}

TEST_CASE("driver API launches and device-side launches are recorded") {
  check_all_builds("driver", format_launch(7, 1, 2) + "end");
  CHECK(run_scenario("child-grid", "", debug_rdc_build).out == "parent c " + streams_text);
}

TEST_CASE("a mismatched format is reported on stderr once") {
  const shell_result result = run_scenario("mismatch");
  const std::string line = "2.5 [gridlog: missing argument]\n";
  CHECK(result.out == line + line + line + line);
  CHECK(result.err ==
        "gridlog: warning: the printf format \"%d %d\\n\" does not match the type of argument 1\n");
}

TEST_CASE("the conversion determines the signedness of an integer") {
  check_all_builds("signedness", "-1 -5 4294967295 -1 ffffffff 4294967295 18446744073709551611");
}

TEST_CASE("the synchronizing call that returns a fault prints the text") {
  CHECK(run_scenario("illegal").out == "last cudaErrorIllegalAddress");
  CHECK(run_scenario("trap").out == "last cudaErrorLaunchFailure");
  CHECK(run_scenario("assert").out == "last cudaErrorAssert");
}

TEST_CASE("settings are read from the environment, and an invalid one loses no text") {
  const shell_result result = run_scenario("streams", "GRIDLOG_RING_SIZE=huge");
  CHECK(result.out == streams_text);
  CHECK(result.stderr_contains("GRIDLOG_RING_SIZE is \"huge\""));
  CHECK(run_scenario("streams", "GRIDLOG_PLACEMENT=device").out ==
        "| a b | | c d | | e f | g | G | end h ");
  CHECK(run_scenario("no-wait >/dev/full")
            .stderr_contains("No space left on device; up to 2 records are lost"));
}

TEST_CASE("compute-sanitizer reports no error under the drop-in" *
          skip_unless_installed("compute-sanitizer")) {
  for (const std::string& tool_and_name :
       std::vector<std::string>{"memcheck waits", "memcheck streams", "memcheck graph",
                                "initcheck phases", "racecheck phases", "synccheck phases"}) {
    const std::string name = tool_and_name.substr(tool_and_name.find(' '));
    const shell_result result =
        run_scenario(name, "compute-sanitizer --error-exitcode 1 --log-file /dev/stderr --tool " +
                               tool_and_name.substr(0, tool_and_name.find(' ')));
    CHECK_MESSAGE(result.status == 0, result.err.substr(0, 2000));
    CHECK(result.out == run_scenario(name).out);
  }
}

TEST_CASE("a kernel that ncu runs in multiple passes prints once" * skip_unless_ncu_can_profile()) {
  const std::string ncu = "ncu --set full --log-file /dev/stderr";
  const shell_result grid = run_scenario("grid", ncu);
  CHECK(grid.stderr_contains("passes"));
  CHECK(describe_difference(grid.out, format_launch(0, 300, 64)) == "");
  const shell_result overflow = run_scenario("large-grid", "GRIDLOG_RING_SIZE=2M " + ncu);
  CHECK(overflow.status == 0);
  CHECK(overflow.stderr_contains("increase GRIDLOG_RING_SIZE"));
  CHECK(run_scenario("graph", "ncu --log-file /dev/stderr").out == graph_text);
}

TEST_CASE("the text is complete after cuda-gdb stops in a kernel" *
          skip_unless_installed("cuda-gdb")) {
  // The 6 s stop is longer than the program's exit timeout.
  const shell_result result = run_shell(
      "timeout 100 cuda-gdb -batch -ex 'set cuda break_on_launch application' "
      "-ex 'run no-wait >debugged.txt' -ex next -ex 'shell sleep 6' "
      "-ex 'set cuda break_on_launch none' -ex continue " +
      quote_path(debug_rdc_build));
  CHECK_MESSAGE(result.out.find("Switching focus to CUDA kernel") != std::string::npos, result.out);
  CHECK_MESSAGE(read_file("debugged.txt") == "end k ", result.err);
  std::filesystem::remove("debugged.txt");
}

TEST_CASE("a capture contains exactly what the kernels printed, and is complete at exit") {
  const std::string path = "drop-in-" + std::to_string(getpid()) + ".glog";
  for (const char* name :
       {"waits", "contexts", "no-wait", "graph", "pipeline", "persistent-last", "illegal"}) {
    CAPTURE(std::string(name));
    const std::string full_text = run_scenario(name).out;
    const std::string from_host =
        run_scenario(name, "GRIDLOG_TEXT=off GRIDLOG_CAPTURE=" + path).out;
    const gridlog::capture log = gridlog::load(path);
    const std::string from_kernels = log.text();
    CHECK_FALSE(log.empty());
    CHECK_FALSE(log.report().incomplete);
    CHECK(from_host.size() + from_kernels.size() == full_text.size());
    std::size_t match_count = 0;
    for (const char character : full_text)
      match_count += from_kernels.c_str()[match_count] == character ? 1U : 0U;
    CHECK(match_count == from_kernels.size());
  }
  std::remove(path.c_str());
}

TEST_CASE("text is printed if the capture file cannot be written, and after a spill") {
  const shell_result result =
      run_scenario("streams", "GRIDLOG_TEXT=off GRIDLOG_CAPTURE=absent/run.glog");
  CHECK(result.out == streams_text);
  CHECK(result.stderr_contains(
      "absent/run.glog: No such file or directory; records are only printed"));
  CHECK(describe_difference(run_scenario("pipeline", "GRIDLOG_MEMORY_LIMIT=512K").out,
                            get_pipeline_text()) == "");
}
