// A tiled matrix product that is correct only if `size` is a multiple of `tile`. The logged tiles
// show why: past column 9, `left` holds the start of the next row, and `right` is read out of
// bounds. With --fixed, the loads are bounds-checked.
#ifdef __CUDACC__
#include <gridlog/gridlog.cuh>
#else
#include <gridlog/cpu.hpp>
#endif

#include <cmath>

namespace {

constexpr unsigned size = 10;
constexpr unsigned tile = 16;

// Each matrix is followed by NaN padding, which simulates uninitialized memory.
__device__ float a[tile * tile];
__device__ float b[tile * tile];

// Each element of `a` equals its index, and `b` is the identity, so the expected product is `a`.
__global__ void fill_matrices() {
  const unsigned i = threadIdx.x;
  a[i] = i < size * size ? static_cast<float>(i) : NAN;
  b[i] = i < size * size ? static_cast<float>(i / size == i % size) : NAN;
}

__global__ void multiply_matrices(bool guarded) {
  __shared__ float left[tile][tile];
  __shared__ float right[tile][tile];
  const unsigned x = threadIdx.x;
  const unsigned y = threadIdx.y;
  const unsigned row = blockIdx.y * tile + y;
  const unsigned column = blockIdx.x * tile + x;
  float sum = 0;
  for (unsigned start = 0; start < size; start += tile) {
    left[y][x] = row < size && (!guarded || start + x < size) ? a[row * size + start + x] : 0;
    right[y][x] =
        column < size && (!guarded || start + y < size) ? b[(start + y) * size + column] : 0;
    GRIDLOG_TILE("left", y, x, left[y][x]);
    GRIDLOG_TILE("right", y, x, right[y][x]);
    __syncthreads();
    for (unsigned k = 0; k < tile; ++k) sum += left[y][k] * right[k][x];
    __syncthreads();
  }
  if (row >= size || column >= size) return;
  GRIDLOG_TILE("product", row, column, sum);
  GRIDLOG_CHECK(sum == a[row * size + column], "[{}][{}] is {}", row, column, sum);
}

}  // namespace

int main(int argc, char** argv) {
  const bool fixed = argc == 2 && std::string_view(argv[1]) == "--fixed";
  if (argc != 1 && !fixed) {
    std::fputs("usage: tiles [--fixed]\n", stderr);
    return 2;
  }
  gridlog::options settings;
  settings.keep = "first 1 per site";
  gridlog::recorder recorder(settings);
#ifdef __CUDACC__
  fill_matrices<<<1, tile * tile>>>();
  multiply_matrices<<<1, dim3(tile, tile)>>>(fixed);
#else
  gridlog::cpu::launch(fill_matrices, 1, tile * tile);
  gridlog::cpu::launch(multiply_matrices, 1, dim3(tile, tile), fixed);
#endif
  return recorder.dump().ok() && !recorder.check_failed() ? 0 : 1;
}
