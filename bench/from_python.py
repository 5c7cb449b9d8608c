"""Times the Python package against CUDA's printf from CuPy, as docs/performance.md describes."""

import ctypes
import logging
import os
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import cupy
import gridlog

MILLION = 1 << 20
SOURCE = r"""
extern "C" __global__ void integers() {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  printf("block %d thread %d value %d\n", blockIdx.x, threadIdx.x, i * 7919);
}
extern "C" __global__ void floats() {
  unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  printf("x=%f y=%e z=%g\n", i * 0.37F, 1.0 / (i + 3), sqrtf(i));
}
extern "C" __global__ void strings() {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  printf("%d is %s\n", i, i % 2 == 0 ? "an even number" : "odd");
}
extern "C" __global__ void one_lane() {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i % 32 == 0) printf("warp %d value %d\n", i / 32, i * 7919);
}
extern "C" __global__ void divergent() {
  unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  switch (i * 2654435761U >> 30) {
    case 0: printf("%u went north\n", i); break;
    case 1: printf("%8x went east by %5d\n", i, threadIdx.x); break;
    case 2: printf("%u went south by %.2f\n", i, i * 0.01); break;
    default: printf("%llu went west\n", i * 1000003ULL);
  }
}
extern "C" __global__ void barriers() {
  for (int step = 0; step < 16; ++step) {
    printf("step %d thread %d\n", step, threadIdx.x);
    __syncthreads();
  }
}
extern "C" __global__ void long_strings() {
  static char long_text[] = "LONG_TEXT";
  printf("%s\n", long_text + threadIdx.x % 32);
}
""".replace("LONG_TEXT", "abcdefgh" * 127)
CASES = [
    ("integers", 8, 8),
    ("integers", 10_240, 10_240),
    ("integers", MILLION, MILLION),
    ("floats", MILLION, MILLION),
    ("strings", MILLION, MILLION),
    ("one_lane", 8 * MILLION, MILLION // 4),
    ("barriers", MILLION // 16, MILLION),
    ("long_strings", MILLION // 16, MILLION // 16),
]
MULTI_SITE_CASES = [("divergent", MILLION, MILLION)]


def create_launcher(module: cupy.RawModule, name: str, thread_count: int) -> Callable[[], None]:
    kernel = module.get_function(name)
    return lambda: kernel((max(thread_count // 256, 1),), (min(thread_count, 256),), ())


def measure_ms(function: Callable[[], object]) -> float:
    start = time.perf_counter()
    function()
    return 1000 * (time.perf_counter() - start)


def measure_printing_ms(
    launch: Callable[[], None], flush_output: Callable[[], object], line_count: int, run_count: int
) -> float:
    """Returns the median time from launch to last byte. Each run redirects stdout to a new file."""
    samples = []
    saved_stdout = os.dup(1)
    for _ in range(1 + (201 if line_count < 1000 else run_count)):
        with tempfile.NamedTemporaryFile(dir=".") as file:
            os.dup2(file.fileno(), 1)
            samples.append(measure_ms(lambda: (launch(), flush_output())))
            os.dup2(saved_stdout, 1)
            if (actual_count := Path(file.name).read_bytes().count(b"\n")) != line_count:
                sys.exit(f"{actual_count} lines, not {line_count}")
    os.close(saved_stdout)
    return statistics.median(samples[1:])


def compare_printing(
    native_module: cupy.RawModule, logged_module: cupy.RawModule, recorder: gridlog.Recorder
) -> None:
    flush, synchronize = ctypes.CDLL(None).fflush, cupy.cuda.runtime.deviceSynchronize
    print(
        "| Work | Lines | To last byte: printf | gridlog | Ratio |\n|---|--:|--:|--:|--:|",
        flush=True,
    )
    for name, thread_count, line_count in CASES + MULTI_SITE_CASES:
        native_ms = measure_printing_ms(
            create_launcher(native_module, name, thread_count),
            lambda: (synchronize(), flush(None)),
            line_count,
            3,
        )
        logged_ms = measure_printing_ms(
            create_launcher(logged_module, name, thread_count), recorder.dump, line_count, 9
        )
        speedup = native_ms / logged_ms
        print(
            f"| {name} | {line_count} | {native_ms:.4g} | {logged_ms:.3g} | {speedup:.1f}x |",
            flush=True,
        )


def measure_reading(logged_module: cupy.RawModule, recorder: gridlog.Recorder) -> None:
    accessors: list[Callable[[gridlog.Capture], object]] = [
        gridlog.Capture.columns,
        gridlog.Capture.places,
        gridlog.Capture.text,
        lambda log: sum(len(record.args) for record in log),
    ]
    print("\n| Work | Records | columns | places | text | Each record's args |")
    print("|---|--:|--:|--:|--:|--:|")
    for name, thread_count, line_count in CASES:
        launch = create_launcher(logged_module, name, thread_count)
        times = [
            statistics.median(
                measure_ms(lambda: (launch(), accessor(recorder.drain())))  # noqa: B023
                for _ in range(5)
            )
            for accessor in accessors
        ]
        print(f"| {name} | {line_count} |", *(f"{elapsed_ms:.3g} |" for elapsed_ms in times))


def compare_logging(logged_module: cupy.RawModule, recorder: gridlog.Recorder) -> None:
    line_count = 102_400
    logger = logging.getLogger("kernels")
    logger.setLevel(logging.INFO)
    logger.addHandler(logging.FileHandler(os.devnull))
    launch = create_launcher(logged_module, "integers", line_count)
    dump_ms = measure_ms(lambda: (launch(), recorder.dump(logger)))
    direct_ms = measure_ms(lambda: any(logger.info("value %d", i) for i in range(line_count)))
    print(f"\n{line_count} lines to a logger: {dump_ms:.0f} ms, and {direct_ms:.0f} ms from a loop")


def main() -> None:
    if os.environ.get("PYTHONUNBUFFERED"):
        sys.exit("unset PYTHONUNBUFFERED, which makes CUDA's printf write each line by itself")
    runtime = cupy.cuda.runtime
    runtime.deviceSetLimit(runtime.cudaLimitPrintfFifoSize, 1400 << 20)
    logged_module = cupy.RawModule(code=SOURCE, options=tuple(gridlog.compile_options(printf=True)))
    with gridlog.Recorder() as recorder:
        compare_printing(cupy.RawModule(code=SOURCE), recorder.attach(logged_module), recorder)
        measure_reading(logged_module, recorder)
        compare_logging(logged_module, recorder)


if __name__ == "__main__":
    main()
