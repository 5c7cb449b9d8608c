// Built twice: SCENARIO_PATH and PYRAMID_PATH name either the CPU or the GPU executables.
#include <doctest/doctest.h>

#include "support/shell.hpp"
#include "support/text.hpp"

namespace {

shell_result run_scenario(const std::string& arguments, const std::string& environment = "") {
  return run_shell(environment + " timeout 60 " + quote_path(SCENARIO_PATH) + " " + arguments);
}

std::string format_pyramid(unsigned rows) {
  std::string text;
  for (unsigned row = 1; row <= rows; ++row) {
    text.append(rows - row, ' ');
    for (unsigned i = 0; i < row; ++i) text += format_c_style("%u ", row);
    text += '\n';
  }
  return text;
}

}  // namespace

TEST_CASE("the pyramid sample prints exact text, from one block and from many") {
  CHECK(run_shell(quote_path(PYRAMID_PATH)).out ==
        "    1 \n   2 2 \n  3 3 3 \n 4 4 4 4 \n5 5 5 5 5 \n");
  for (const char* flag : {" ", " --shared-rows "}) {
    for (const unsigned rows : {1U, 5U, 300U}) {
      const shell_result result = run_shell(quote_path(PYRAMID_PATH) + flag + std::to_string(rows));
      CHECK(result.status == 0);
      CHECK(describe_difference(result.out, format_pyramid(rows)) == "");
    }
  }
  for (const char* rows : {" 0", " -1", " 5x", " 99999999999"}) {
    CHECK(run_shell(quote_path(PYRAMID_PATH) + rows).stderr_contains("usage"));
  }
}

TEST_CASE("a host call prints immediately, and the destructor prints the pending records") {
  const shell_result result = run_scenario("destructor");
  CHECK(result.out == "host\nkernel\n");
  CHECK(result.err == "");
}

TEST_CASE("exit() prints the pending records once") {
  const shell_result result = run_scenario("exit");
  CHECK(result.out == "host\nkernel\n");
  CHECK(result.status == 3);
}

TEST_CASE("a forked child prints none of its parent's records, and its dump throws") {
  const shell_result result = run_scenario("fork");
  CHECK(result.out == "kernel\n");
  CHECK(result.stderr_contains("forked"));
}

TEST_CASE("exit() during a hang prints the collected records, for a local or static recorder") {
  for (const char* name : {"hang", "hang-static"}) {
    const shell_result result = run_scenario(name);
    CHECK(result.out == "kernel\n");
    CHECK(result.stderr_contains("still running"));
    CHECK(result.status == 3);
  }
}

TEST_CASE("a call without a recorder has no effect except a warning on stderr") {
  for (const char* name : {"no-recorder", "after-recorder"}) {
    const shell_result result = run_scenario(name);
    CHECK(result.status == 0);
    CHECK(result.out == "");
    CHECK(result.stderr_contains("no recorder existed"));
  }
}

TEST_CASE("a closed pipe terminates the process, or throws if SIGPIPE is ignored") {
  const auto pipe_to_head = [](const std::string& name) {
    return run_shell("{ timeout 60 " + quote_path(SCENARIO_PATH) + " " + name +
                     "; echo status $? >&2; } | head -n 1");
  };
  const shell_result killed = pipe_to_head("flood");
  CHECK(killed.out == "0 0\n");
  CHECK(killed.err == "status 141\n");
  const shell_result ignored = pipe_to_head("flood-ignoring-sigpipe");
  CHECK(ignored.stderr_contains("caught: cannot write the text: Broken pipe"));
  CHECK(ignored.stderr_contains("status 1\n"));
}

TEST_CASE("a destructor that cannot write reports the lost records on stderr") {
  CHECK(run_scenario("destructor >/dev/full")
            .stderr_contains("No space left on device; up to 1 records are lost"));
}

TEST_CASE("the number of dropped records is reported on stderr") {
  const shell_result result =
      run_scenario("flood", "GRIDLOG_PLACEMENT=device GRIDLOG_RING_SIZE=512K");
  CHECK(result.status == 2);
  const auto line_count = std::count(result.out.begin(), result.out.end(), '\n');
  CHECK(result.stderr_contains(
      format_c_style("lost %ld records: the ring was full", 64L * 5000 - line_count)));
}

TEST_CASE("the error for an invalid environment variable contains its name and value") {
  CHECK(run_scenario("flood", "GRIDLOG_RING_SIZE=huge")
            .stderr_contains("GRIDLOG_RING_SIZE is \"huge\""));
}

TEST_CASE("a failed assertion terminates the kernel, and its message bypasses filters") {
  const shell_result result =
      run_scenario("insist", "ulimit -c 0; GRIDLOG_LEVEL=off GRIDLOG_FILTER='thread 0'");
  CHECK(result.status != 0);
  CHECK(result.out.find("[error] launch 0 block 0 thread 99: ") == 0);
  CHECK(result.out.find("assertion failed: threadIdx.x < limit: 99 is too far\n") !=
        std::string::npos);
}

TEST_CASE("one warning is printed if, and only if, the filter excludes every call") {
  const std::string warning =
      "gridlog: warning: the filter excluded every call; GRIDLOG_LEVEL is trace, and "
      "GRIDLOG_FILTER "
      "is \"block 7\"\n";
  for (const char* name : {"flood", "destructor", "exit"}) {
    CHECK(run_scenario(name, "GRIDLOG_FILTER='block 7'").err == warning);
  }
  CHECK(run_scenario("flood", "GRIDLOG_FILTER='thread 7'").err == "");
  CHECK(run_scenario("content", "GRIDLOG_FILTER='block 7'").err == "");
}

TEST_CASE("the tiles sample shows its bug, and shows none with --fixed") {
  const shell_result faulty = run_shell(quote_path(TILES_PATH));
  CHECK(faulty.status == 1);
  CHECK(faulty.out.find("60 NaNs or infinities, the first at [10][0]") != std::string::npos);
  const shell_result fixed = run_shell(quote_path(TILES_PATH) + " --fixed");
  CHECK(fixed.status == 0);
  CHECK(fixed.out.find("\n9 | 90 91 92 93 94 95 96 97 98 99\n") != std::string::npos);
}

#ifdef ON_GPU
namespace {

std::string get_text_before_fault() {
  std::string text;
  for (int thread = 0; thread < 100; ++thread) text += format_c_style("%d\n", thread);
  return text + "last\n";
}

}  // namespace

TEST_CASE("after a fault, dump prints all records and then the error, once") {
  const std::pair<std::string, std::string> faults[] = {{"illegal", "CUDA_ERROR_ILLEGAL_ADDRESS"},
                                                        {"trap", "CUDA_ERROR_LAUNCH_FAILED"},
                                                        {"assert", "CUDA_ERROR_ASSERT"}};
  for (const auto& [name, error] : faults) {
    const shell_result result = run_scenario(name);
    CAPTURE(result.err);
    CHECK(result.status == 2);
    CHECK(result.out == get_text_before_fault());
    CHECK(result.stderr_contains(error));
    CHECK(result.err.find(error) == result.err.rfind(error));
  }
  CHECK(run_scenario("illegal 2>&1").out.rfind(get_text_before_fault() + "gridlog: error: ", 0) ==
        0);
}

TEST_CASE("a fault with a device ring reports that records may be lost") {
  const shell_result result = run_scenario("illegal", "GRIDLOG_PLACEMENT=device");
  CHECK(result.stderr_contains("records may be lost"));
  CHECK(result.stderr_contains("CUDA_ERROR_ILLEGAL_ADDRESS"));
}

TEST_CASE("the records sample prints the output in the manual") {
  CHECK(run_shell(quote_path(RECORDS_PATH)).out ==
        "thread 0 logged 0\nthread 1 logged 1\nthread 0 logged 4\nthread 1 logged 9\n");
}

TEST_CASE("the first_nan sample prints only the first failure") {
  const std::string text = run_shell(quote_path(FIRST_NAN_PATH)).out;
  CHECK(text.substr(text.find("check failed")) ==
        "check failed: !isnan(next): replay 10000, cell 137, fuel -0.5\n");
}

TEST_CASE("the levels sample prints the output in the manual") {
  CHECK(run_shell(quote_path(LEVELS_PATH)).out ==
        "[info] levels.cu:18 launch 0 block 0 thread 0: moved particle 0 at (0.0, 1.0, 2.0)\n"
        "[info] levels.cu:18 launch 0 block 0 thread 1: moved particle 1 at (0.5, 1.0, 2.0)\n"
        "[warning] levels.cu:19 launch 0 block 0 thread 1: x = 0.500\n");
}

TEST_CASE("the error for no visible GPU contains CUDA_ERROR_NO_DEVICE") {
  CHECK(run_scenario("flood", "CUDA_VISIBLE_DEVICES=").stderr_contains("CUDA_ERROR_NO_DEVICE"));
}
#endif
