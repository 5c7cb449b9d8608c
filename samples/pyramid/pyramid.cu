// Prints a number pyramid with many calls per row. The output is deterministic.
// nvcc builds it for a GPU; a C++ compiler builds the same kernels for CPU threads.
#ifdef __CUDACC__
#include <gridlog/gridlog.cuh>
#else
#include <gridlog/cpu.hpp>
#endif

#include <sysexits.h>

#include <charconv>
#include <cstdio>
#include <gridlog/error.hpp>
#include <string_view>

namespace {

constexpr unsigned threads_per_block = 64;
constexpr unsigned max_rows = 5000;

// Each thread prints one row, with no synchronization.
__global__ void print_row_per_thread(unsigned row_count) {
  const unsigned row = blockIdx.x * blockDim.x + threadIdx.x + 1;
  if (row > row_count) return;
  for (unsigned i = row; i < row_count; ++i) GRIDLOG_PRINTF(" ");
  for (unsigned i = 0; i < row; ++i) GRIDLOG_PRINTF("%u ", row);
  GRIDLOG_PRINTF("\n");
}

// The threads of a block print each row together. Only the barriers order its fragments.
__global__ void print_shared_rows(unsigned row_count, unsigned rows_per_block) {
  const unsigned first_row = blockIdx.x * rows_per_block + 1;
  for (unsigned row = first_row; row < first_row + rows_per_block && row <= row_count; ++row) {
    for (unsigned i = threadIdx.x; i < row_count - row; i += blockDim.x) GRIDLOG_PRINTF(" ");
    __syncthreads();
    for (unsigned i = threadIdx.x; i < row; i += blockDim.x) GRIDLOG_PRINTF("%u ", row);
    __syncthreads();
    if (threadIdx.x == 0) GRIDLOG_PRINTF("\n");
    __syncthreads();
  }
}

template <class... Arguments>
void launch(void (*kernel)(Arguments...), unsigned block_count, Arguments... arguments) {
#ifdef __CUDACC__
  kernel<<<block_count, threads_per_block>>>(arguments...);
  const cudaError_t status = cudaGetLastError();
  if (status != cudaSuccess) throw gridlog::cuda_error(cudaGetErrorString(status));
#else
  std::fputs("pyramid: running the kernel on CPU threads\n", stderr);
  gridlog::cpu::launch(kernel, block_count, threads_per_block, arguments...);
#endif
}

bool parse_row_count(std::string_view text, unsigned& row_count) {
  const auto [end, error_code] = std::from_chars(text.begin(), text.end(), row_count);
  return error_code == std::errc{} && end == text.end() && row_count >= 1 && row_count <= max_rows;
}

}  // namespace

int main(int argc, char** argv) {
  unsigned row_count = 5;
  bool use_shared_rows = false;
  for (int i = 1; i < argc; ++i) {
    const std::string_view argument = argv[i];
    if (argument == "--shared-rows") {
      use_shared_rows = true;
    } else if (!parse_row_count(argument, row_count)) {
      const bool is_help = argument == "--help";
      std::fprintf(is_help ? stdout : stderr,
                   "usage: pyramid [--shared-rows] [ROWS]\nROWS is an integer from 1 to %u\n",
                   max_rows);
      return is_help ? EX_OK : EX_USAGE;
    }
  }

  try {
    gridlog::recorder recorder;
    const unsigned block_count = (row_count + threads_per_block - 1) / threads_per_block;
    if (use_shared_rows) {
      launch(print_shared_rows, block_count, row_count, threads_per_block);
    } else {
      launch(print_row_per_thread, block_count, row_count);
    }
    return recorder.dump().ok() ? EX_OK : EX_SOFTWARE;
  } catch (const gridlog::cuda_error& error) {
    std::fprintf(stderr, "pyramid: no usable GPU: %s\n", error.what());
    return EX_UNAVAILABLE;
  } catch (const gridlog::error& error) {
    std::fprintf(stderr, "pyramid: %s\n", error.what());
    return EX_SOFTWARE;
  }
}
