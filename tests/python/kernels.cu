// Compiled by CuPy and for CPU threads. gridlog's header is included before this file.
#define KERNEL(name) \
  extern "C" __global__ void name([[maybe_unused]] volatile int* flag, [[maybe_unused]] int count)

KERNEL(no_op) {}

KERNEL(print_ids) { GRIDLOG_PRINTF("block %d thread %d\n", blockIdx.x, threadIdx.x); }

KERNEL(print_phases) {
  GRIDLOG_PRINTF("a%d ", threadIdx.x);
  __syncthreads();
  GRIDLOG_PRINTF("b%d ", threadIdx.x);
}

KERNEL(log_levels) {
  GRIDLOG_TRACE("fine");
  GRIDLOG_INFO("100% of {}", "%s");
  GRIDLOG_CHECK(count == 0, "count is {}", count);
}

// Prints `count` UTF-8 characters as three records each, an invalid byte, and a truncated
// character.
KERNEL(print_bytes) {
  for (int i = 0; i < 3 * count; ++i) GRIDLOG_PRINTF("%c", "\xe2\x82\xac"[i % 3]);
  GRIDLOG_PRINTF("%s", "\xff\xe2\x82");
}

KERNEL(log_loop) {
  const int thread = blockIdx.x * blockDim.x + threadIdx.x;
  for (int step = 0; step < 3; ++step) {
    const float x = thread + 0.25F * step * count;
    GRIDLOG_DUMP(thread, step, x);
    if (thread % 2 == 1) GRIDLOG_PRINTF("odd %d\n", thread);
  }
}

KERNEL(log_keys) {
  const int thread = threadIdx.x;
  GRIDLOG_DUMP(thread, thread, gridlog::key(-thread));
}

struct point {
  float x, y;
};

struct pair {
  int first;
  const char* second;
};

__device__ auto gridlog_format_as(const pair& value) {
  return GRIDLOG_FORMAT("{}={}", value.first, value.second);
}

KERNEL(log_types) {
  const int thread = threadIdx.x;
  const long long signed_value = -(1LL << 40) - thread;
  const unsigned long long unsigned_value = ~0ULL - thread;
  const double fraction = 1.0 / 3 + thread;
  const bool is_even = thread % 2 == 0;
  const char letter = static_cast<char>('a' + thread);
  const char* const name = thread == 0 ? "zero" : nullptr;
  const point position{1.5F, 2.0F * thread};
  const int matrix[2][2] = {{thread, 1}, {2, 3}};
  const auto row_span = gridlog::span(matrix[1], thread + 1);
  const pair formatted{thread, "b"};
  const void* const null_pointer = nullptr;
  GRIDLOG_DUMP(signed_value, unsigned_value, fraction, is_even, letter, name, position, matrix,
               row_span, formatted, null_pointer);
}

KERNEL(log_tiles) {
  const int row = threadIdx.x / 3;
  const int column = threadIdx.x % 3;
  if (threadIdx.x != 4) GRIDLOG_TILE("acc", row + 10, column, 0.5F * threadIdx.x + blockIdx.x);
  GRIDLOG_TILE("owner", 0, row, threadIdx.x);
}

KERNEL(print_long_string) {
  char text[5000];
  for (char& letter : text) letter = 'x';
  text[4999] = '\0';
  GRIDLOG_PRINTF("%s", text);
}

// Blocks until `*flag` is nonzero, with a timeout of about 30 s.
KERNEL(wait_for_flag) {
  GRIDLOG_PRINTF("waiting %d\n", threadIdx.x);
  for (int i = 0; i < 30000 && *flag == 0; ++i) {
#ifdef __CUDACC__
    __nanosleep(1000000);
#else
    usleep(1000);
#endif
  }
  GRIDLOG_PRINTF("released %d\n", threadIdx.x);
}
