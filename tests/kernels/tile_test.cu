#include <cmath>

#include "support/typed_text.hpp"

namespace {

__global__ void log_tile_with_errors() {
  const unsigned i = threadIdx.x;
  if (i == 1) return;
  const float values[] = {0.5F, 0, -INFINITY, 1e10F, NAN, 7};
  if (i < 6) GRIDLOG_TILE("{m}", i / 3 + 9, static_cast<int>(i % 3) - 1, values[i]);
  if (i == 6) GRIDLOG_TILE("{m}", 10, 1, 7);
  if (i == 7) GRIDLOG_TILE("{m}", 9, -1, 0.25);
}

__global__ void log_tile_steps(bool with_barriers) {
  for (unsigned step = 0; step < 2; ++step) {
    if (threadIdx.x == 0) GRIDLOG_PRINTF("step %u\n", step);
    for (int row = 0; row < 2; ++row) GRIDLOG_TILE("acc", row, threadIdx.x, blockIdx.x * 2 + step);
    if (with_barriers) __syncthreads();
  }
}

__global__ void log_uneven_steps(bool with_barriers) {
  for (char step = 0; step < 2; ++step) {
    if (step == 1 || threadIdx.x == 1) GRIDLOG_TILE("t", 0, threadIdx.x, step);
    if (with_barriers) __syncwarp();
  }
}

__global__ void log_keyed_tile(unsigned elements_per_key) {
  for (unsigned i = blockIdx.x * blockDim.x + threadIdx.x; i < 4; i += gridDim.x * blockDim.x) {
    GRIDLOG_TILE("t", i / 2, i % 2, i, gridlog::key((3 - i) / elements_per_key));
  }
}

__global__ void log_square_tile(unsigned size) {
  for (unsigned i = threadIdx.x; i < size * size; i += blockDim.x) {
    if (i != 500) GRIDLOG_TILE("big", i / size, i % size, i);
  }
}

// Logs the tile column by column, and then again with one value changed.
__global__ void log_tall_tile() {
  for (unsigned i = threadIdx.x; i < 2 * 150'000; i += blockDim.x) {
    const float value = i % 50'000 == 49'999 ? NAN : i == 290'000 ? 1.0F : 0.0F;
    GRIDLOG_TILE("tall", i % 50'000, i / 50'000 % 3, value, gridlog::key(0));
  }
}

template <class Coordinate>
__global__ void log_distant_cells(Coordinate row, Coordinate column) {
  GRIDLOG_TILE("far", threadIdx.x == 0 ? 0 : row, threadIdx.x == 0 ? 0 : column, true);
}

template <class Coordinate>
std::string get_distant_cells_text(Coordinate row, Coordinate column) {
  return get_kernel_text({}, log_distant_cells<Coordinate>, 1, 2, row, column);
}

}  // namespace

TEST_CASE("a tile marks holes, conflicts, NaN and infinity, and equal writes do not conflict") {
  CHECK(get_kernel_text({}, log_tile_with_errors, 1, 8) ==
        "{m}: launch 0 block 0 step 0, 2 x 3\n"
        "   |     -1      0      1\n"
        " 9 |   !0.5      . *-inf*\n"
        "10 |  1e+10  *NaN*      7\n"
        "1 hole, at [9][0]\n"
        "2 NaNs or infinities, the first at [9][1]: thread 2 sent -inf\n"
        "1 conflict, at [9][-1]: thread 0 sent 0.5, and thread 7 sent 0.25\n");
}

TEST_CASE("a tile prints one matrix per block and step, with or without barriers") {
  std::string expected;
  for (int i = 0; i < 4; ++i) {
    expected += format_c_style(
        "step %d\nacc: launch 0 block %d step %d, 2 x 2\n  | 0 1\n0 | %d %d\n1 | %d %d\n", i % 2,
        i / 2, i % 2, i, i, i, i);
  }
  CHECK(get_kernel_text({}, log_tile_steps, 2, 2, true) == expected);
  CHECK(get_kernel_text({}, log_tile_steps, 2, 2, false) == expected);
}

TEST_CASE("a warp barrier starts a tile step, and ambiguous steps are marked") {
  CHECK(get_kernel_text({}, log_uneven_steps, 1, 2, true) ==
        "t: launch 0 block 0 step 0, 1 x 1\n  | 1\n0 | 0\n"
        "t: launch 0 block 0 step 1, 1 x 2\n  | 0 1\n0 | 1 1\n");
  CHECK(get_kernel_text({}, log_uneven_steps, 1, 2, false).find("may be mixed") !=
        std::string::npos);
}

TEST_CASE("a tile prints one matrix per key, or a single matrix if all keys are distinct") {
  for (const unsigned threads : {1U, 3U, 32U}) {
    CHECK(
        get_kernel_text({}, log_keyed_tile, 2, threads, 2U) ==
        "t: launch 0 key 0, 1 x 2\n  | 0 1\n1 | 2 3\nt: launch 0 key 1, 1 x 2\n  | 0 1\n0 | 0 1\n");
    CHECK(get_kernel_text({}, log_keyed_tile, 2, threads, 1U) ==
          "t: launch 0 keys 0 to 3, 2 x 2\n  | 0 1\n0 | 0 1\n1 | 2 3\n");
  }
}

TEST_CASE("a large tile is elided, and holes in the elided cells are counted") {
  CHECK(get_kernel_text({}, log_square_tile, 1, 64, 100U) ==
        "big: launch 0 block 0 step 0, 100 x 100\n"
        "    |    0    1    2  ...   97   98   99\n"
        "  0 |    0    1    2  ...   97   98   99\n"
        "  1 |  100  101  102  ...  197  198  199\n"
        "  2 |  200  201  202  ...  297  298  299\n"
        "... |  ...  ...  ...  ...  ...  ...  ...\n"
        " 97 | 9700 9701 9702  ... 9797 9798 9799\n"
        " 98 | 9800 9801 9802  ... 9897 9898 9899\n"
        " 99 | 9900 9901 9902  ... 9997 9998 9999\n"
        "1 hole, at [5][0]\n");
  gridlog::options settings;
  settings.tile_cells = 10'000;
  const std::string full_text = get_kernel_text(settings, log_square_tile, 1, 64, 100U);
  CHECK(std::count(full_text.begin(), full_text.end(), '\n') == 103);
}

TEST_CASE("a tile's text is independent of the host thread count") {
  gridlog::options settings;
  settings.host_threads = 1;
  const std::string text = get_kernel_text(settings, log_tall_tile, 1, 32);
  CHECK(text.substr(text.find("3 NaNs")) ==
        "3 NaNs or infinities, the first at [49999][0]: block 0 thread 15 sent nan\n"
        "1 conflict, at [40000][2]: block 0 thread 0 sent 0, and block 0 thread 16 sent 1\n");
  settings.host_threads = 7;
  CHECK(get_kernel_text(settings, log_tall_tile, 1, 32) == text);
}

TEST_CASE("a tile over the cell limit is not rendered, and the responsible thread is reported") {
  const std::string error_prefix =
      "far: launch 0 block 0 step 0, not drawn: its coordinates are past the limit of 16777216 "
      "cells; thread 1 sent far";
  CHECK(get_distant_cells_text(2'000'000'000, 3) == error_prefix + "[2000000000][3] = true\n");
  CHECK(get_distant_cells_text(4096, 4095) == error_prefix + "[4096][4095] = true\n");
  CHECK(get_distant_cells_text(1LL << 32, -0x7fffffffffffffffLL - 1) ==
        error_prefix + "[4294967296][-9223372036854775808] = true\n");
  CHECK(get_distant_cells_text(~0ULL, 0ULL) == error_prefix + "[18446744073709551615][0] = true\n");
  CHECK(get_distant_cells_text(4095, 4095).find("\n16777214 holes, the first at [0][1]\n") !=
        std::string::npos);
}
