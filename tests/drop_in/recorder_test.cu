// A program that uses the drop-in and also constructs recorders.
#include <cuda_bf16.h>
#include <cuda_fp8.h>
#include <doctest/doctest.h>

#include "support/kernel.hpp"
#include "support/stdout_capture.hpp"

namespace {

__global__ void print_name(char name) { printf("%c", name); }

template <class Float8>
__global__ void print_extended_types() {
  printf("%u: %.1f %g %d %d\n", threadIdx.x, __nv_bfloat16(1.5F), Float8(448.0F), Float8(0.25F),
         __int128{1} << 64);
}

}  // namespace

TEST_CASE("a recorder owns the log while it exists, and synchronization prints it otherwise") {
  for (const gridlog::options& settings : {gridlog::options{}, make_ring_options(min_ring_size)}) {
    std::string drained;
    const std::string printed = capture_stdout([&] {
      launch(print_name, 1, 1, 'a');
      wait_for_kernels();
      {
        gridlog::recorder recorder(settings);
        CHECK_THROWS_AS(gridlog::recorder{}, gridlog::error);
        launch(print_name, 1, 1, 'b');
        wait_for_kernels();
        const gridlog::capture log = recorder.drain();
        drained = log.text() + std::to_string((*log.begin()).launch());
        launch(print_name, 1, 1, 'c');
      }
      launch(print_name, 1, 1, 'd');
      printf("|");
      wait_for_kernels();
    });
    CHECK(drained == "b0");
    CHECK(printed == "ac|d");
  }
}

TEST_CASE("printf accepts small floats and 128-bit integers, and applies the filter") {
  gridlog::options settings;
  settings.filter = "thread 33";
  gridlog::recorder recorder(settings);
  launch(print_extended_types<__nv_fp8_e4m3>, 1, 64);
  CHECK(recorder.drain().text() == "33: 1.5 448 0.25 18446744073709551616\n");
}

TEST_CASE("records logged before a recorder is constructed are printed first") {
  for (const gridlog::options& settings : {gridlog::options{}, make_ring_options(min_ring_size)}) {
    CHECK(capture_stdout([&] {
            launch(print_name, 1, 1, 'a');
            const gridlog::recorder recorder(settings);
            launch(print_name, 1, 1, 'b');
          }) == "ab");
  }
}
