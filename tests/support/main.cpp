#define DOCTEST_CONFIG_IMPLEMENT
#include <doctest/doctest.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>

// Returns null if a GPU is usable. Defined only in test programs that need a GPU.
[[gnu::weak]] const char* get_no_gpu_reason();

int main(int argc, char** argv) {
  constexpr int exit_skipped = 77;
  if (const char* const reason = get_no_gpu_reason != nullptr ? get_no_gpu_reason() : nullptr) {
    const char* const require_gpu = std::getenv("GRIDLOG_REQUIRE_GPU");
    const bool is_required = require_gpu != nullptr && std::strcmp(require_gpu, "1") == 0;
    std::printf("%s: no usable GPU: %s\n", is_required ? "failed" : "skipped", reason);
    return is_required ? EXIT_FAILURE : exit_skipped;
  }
  return doctest::Context(argc, argv).run();
}
