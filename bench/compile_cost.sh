#!/usr/bin/env bash
# Prints the register count and compile time of a kernel with one call. It needs nvcc, but no GPU.
set -euo pipefail
cd "$(dirname "$0")/.."

compile_kernel() {
  nvcc -O3 -arch=sm_90 -Iinclude -Idevice -c bench/compile_cost.cu -o /dev/null "$@"
}

for variant in NOTHING PRINTF GRIDLOG DROP_IN; do
  flags=("-DWITH_$variant")
  [[ $variant != DROP_IN ]] || flags=(-DWITH_PRINTF --pre-include=gridlog/printf.cuh)
  echo -n "$variant: registers with 1, 16, 32 and 64 live values:"
  for count in 1 16 32 64; do
    compile_kernel "${flags[@]}" -DLIVE_VALUE_COUNT=$count -Xptxas -v 2>&1 |
      sed -n 's/.*Used\( [0-9]*\) reg.*/\1/p' | tr -d '\n'
  done
  TIMEFORMAT=%R
  echo "; compiles in $(for _ in 1 2 3 4 5; do
    { time compile_kernel "${flags[@]}" -DLIVE_VALUE_COUNT=1; } 2>&1
  done | sort -n | sed -n 3p) s"
done
