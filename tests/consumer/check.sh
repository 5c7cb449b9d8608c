#!/usr/bin/env bash
# Builds and runs a user's project against gridlog, in a temporary directory. The fetched build
# uses the compiler $OLDEST_CXX and the libraries in $OLDEST_CXX_PREFIX, if they are set.
# usage: check.sh installed|fetched SOURCE BUILD [NVCC]
set -euo pipefail
mode=$1 source=$2 build=$3 nvcc=${4:-}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
cp "$source/tests/consumer/CMakeLists.txt" "$source/samples/greet/greet.cu" "$source/samples/hello/hello.cu" .
printf '#include <stdio.h>\nint announce(void) { return printf("host"); }\n' | tee host_only.cpp >host_only.c
cp "$source/samples/pyramid/pyramid.cu" pyramid.cpp

skip_gpu_run() {
  echo "skipped running $1 on a GPU"
  [[ ${GRIDLOG_REQUIRE_GPU:-} != 1 ]]
}

# Where there is no GPU, the program must still load, and say what is missing.
check_greet() {
  if "$1" >stdout.txt 2>stderr.txt; then
    diff stdout.txt <(for i in {0..127}; do echo "block $((i / 64)) thread $((i % 64))"; done)
  else
    grep -E "no CUDA driver was found|cannot start CUDA" stderr.txt
    skip_gpu_run "$1"
  fi
}

check_hello() {
  if "$1" >stdout.txt; then
    diff stdout.txt <(for i in {0..5}; do echo "block $((i / 2)) thread $((i % 2)): hello"; done)
  else
    # CUDA's own codes for no driver and no device.
    [[ $? =~ ^(35|100)$ ]]
    skip_gpu_run "$1"
  fi
  grep -q enable_drop_in "$1"
}

if [[ $mode == installed ]]; then
  cmake --install "$build" --prefix "$work/before-moving"
  mv before-moving prefix
  if [[ -e $build/gridlog ]]; then
    prefix/bin/gridlog cat "$source/tests/fixtures/version-1.glog" |
      cmp - "$source/tests/fixtures/version-1.txt"
  fi
  options=("-DCMAKE_PREFIX_PATH=$work/prefix")
else
  mkdir origin
  cp -r "$source"/{CMakeLists.txt,cmake,device,include,src} origin
  git -C origin init -q -b main
  git -C origin add .
  git -C origin -c user.name=test -c user.email=test@example.com commit -q -m Snapshot
  options=("-DGRIDLOG_URL=file://$work/origin" "-DGRIDLOG_WERROR=${CI:-false}")
  if [[ -n ${OLDEST_CXX:-} ]]; then
    options+=("-DCMAKE_CXX_COMPILER=$OLDEST_CXX" "-DCMAKE_PREFIX_PATH=$OLDEST_CXX_PREFIX"
      -DGRIDLOG_COMMAND=ON -DGRIDLOG_PORTABLE=ON)
  fi
fi
cmake -S . -B out "${options[@]}" ${nvcc:+"-DCMAKE_CUDA_COMPILER=$nvcc"}
cmake --build out --parallel "$(nproc)"
diff <(out/pyramid 2) <(printf ' 1 \n2 2 \n')
[[ -n $nvcc ]] || exit 0
check_greet out/greet
check_hello out/hello

if [[ $mode == installed ]]; then
  PKG_CONFIG_PATH=$(dirname "$(find "$work/prefix" -name gridlog.pc)")
  export PKG_CONFIG_PATH
  read -ra flags < <(pkg-config --cflags --libs gridlog)
  "$nvcc" greet.cu "${flags[@]}" -o greet
  check_greet ./greet
  read -ra flags < <(pkg-config --cflags --libs gridlog-printf)
  "$nvcc" hello.cu host_only.c "${flags[@]}" -o hello
  check_hello ./hello

  # A binary whose only CUDA call is a wrapped one still gets its runtime.
  printf '#include <cuda_runtime_api.h>\nint main() { cudaDeviceSynchronize(); }\n' >waits.cpp
  for runtime in static shared; do
    "$nvcc" waits.cpp --cudart=$runtime -Xlinker=--as-needed "${flags[@]}" -o waits
    LD_LIBRARY_PATH=$(dirname "$(realpath "$nvcc")")/../lib64:${LD_LIBRARY_PATH:-} ./waits
  done
fi
