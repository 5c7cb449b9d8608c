// Tests that need a separate process for each run.
#include <doctest/doctest.h>

#include "support/shell.hpp"
#include "support/text.hpp"

TEST_CASE("100 faults at random points corrupt no record, and lose none from a completed call") {
  for (const std::string mode : {"illegal", "trap", "assert", "kill"}) {
    for (int seed = mode[0] * 100; seed < mode[0] * 100 + 25; ++seed) {
      const auto run_fault = [&](const char* run_mode) {
        return run_shell(
            format_c_style("timeout -s KILL 8 '%s' %s %d", FAULT_PATH, run_mode, seed));
      };
      shell_result result = run_fault(mode.c_str());
      if (mode == "kill") result = run_fault("read");
      INFO(mode, " ", seed, ": ", result.out);
      CHECK(result.status == 0);
      CHECK(result.out != "valid, with 0 records\n");
    }
  }
}

TEST_CASE("compute-sanitizer reports no error for a recorder and every macro" *
          doctest::skip(std::system("command -v compute-sanitizer >/dev/null") != 0)) {
  for (const std::string tool : {"memcheck", "racecheck", "synccheck"}) {
    const shell_result result =
        run_shell("timeout -s KILL 60 compute-sanitizer --error-exitcode 9 --tool " + tool + " " +
                  quote_path(STRESS_PATH) + " '-tc=*for the sanitizer'");
    CHECK_MESSAGE(result.status == 0, result.out);
    CHECK_MESSAGE(result.out.find("| 1 passed") != std::string::npos, result.out);
  }
}
