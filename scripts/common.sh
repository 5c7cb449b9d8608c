# Shared by the scripts. Sourcing it moves to the root of the checkout.
# shellcheck shell=bash
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

# Each argument is PACKAGE:PROOF, where the proof is a command or a file that shows it is present.
# Without apt, CMake fetches the libraries and the rest is left to the user.
require_packages() {
  local missing=() as_root=() entry
  for entry in "$@"; do
    command -v "${entry#*:}" >/dev/null || [[ -e ${entry#*:} ]] || missing+=("${entry%%:*}")
  done
  if ((${#missing[@]} == 0)) || ! command -v apt-get >/dev/null; then return; fi
  echo "installing ${missing[*]}"
  ((EUID == 0)) || as_root=(sudo)
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq "${missing[@]}"
}

require_venv() {
  python3 -c 'import ensurepip' 2>/dev/null || require_packages python3-venv:python3-venv
}

# Installs Python modules into build-python, unless python3 has them, and puts that on the path.
require_python_modules() {
  export PATH=$PWD/build-python/bin:$PATH
  local IFS=,
  if python3 -c "import $*" 2>/dev/null; then return; fi
  unset IFS
  require_venv
  [[ -e build-python ]] || python3 -m venv --system-site-packages build-python
  hash -r
  python3 -m pip install --quiet "$@"
}

require_build_tools() {
  require_packages g++:g++ cmake:cmake ninja-build:ninja git:git pkg-config:pkg-config \
    libspdlog-dev:/usr/include/spdlog doctest-dev:/usr/include/doctest \
    libcli11-dev:/usr/include/CLI nlohmann-json3-dev:/usr/include/nlohmann
}

# usage: require_conda_environment DIRECTORY PACKAGE...
require_conda_environment() {
  if [[ -e $1/packages.txt && $(<"$1/packages.txt") == "${*:2}" ]]; then return; fi
  if ! command -v micromamba >/dev/null; then
    echo "micromamba is not on PATH; it is needed to install ${*:2}" >&2
    return 1
  fi
  rm -rf "$1"
  micromamba create --yes --quiet --prefix "$1" --channel conda-forge "${@:2}"
  echo "${*:2}" >"$1/packages.txt"
}

# Installs that major version of GCC, for glibc 2.28, with the libraries that gridlog needs. Sets
# $toolchain to its prefix, and $toolchain_cxx to the compiler.
require_conda_toolchain() {
  local platform
  platform=$(uname -m | sed s/x86_64/64/)
  toolchain=$PWD/build-tools/gcc-$1
  # shellcheck disable=SC2034
  toolchain_cxx=$toolchain/bin/$(uname -m)-conda-linux-gnu-g++
  require_conda_environment "$toolchain" "gxx_impl_linux-$platform=$1" \
    "sysroot_linux-$platform=2.28" spdlog cli11 nlohmann_json doctest
}

# For the step that the argument names. Only CI must have micromamba.
can_use_conda() {
  if [[ ${CI:-false} == true ]] || command -v micromamba >/dev/null; then return; fi
  echo "skipped, because micromamba is not installed: $1"
  return 1
}

# Installs the Python package from its wheel into a new environment, and puts that on the path.
# Arguments are for `python3 -m venv`.
install_wheel() {
  require_build_tools
  require_venv
  rm -rf build-wheel/env build-wheel/dist
  if can_use_conda "the manylinux wheel; a wheel for this machine is used"; then
    scripts/build-wheel
  else
    require_packages python3-dev:python3-config
    python3 -m pip wheel --quiet --no-deps --wheel-dir build-wheel/dist .
  fi
  python3 -m venv "$@" build-wheel/env
  export PATH=$PWD/build-wheel/env/bin:$PATH
  python3 -m pip install --quiet build-wheel/dist/*.whl
}

# usage: configure PRESET [CMAKE_OPTION...]
configure() {
  require_build_tools
  CMAKE_GENERATOR=Ninja cmake --preset "$@"
}

configure_asan() {
  require_packages clang-22:clang++-22
  require_packages "libclang-rt-22-dev:$(clang++-22 -print-resource-dir)/include/fuzzer"
  configure asan
}

# The sanitizers' memory layouts conflict with the address randomization of recent kernels.
run_without_aslr() { setarch --addr-no-randomize "$@"; }
