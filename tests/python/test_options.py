"""The compilers accept the options, as CuPy, PyCUDA and PyTorch invoke them."""

import subprocess
from importlib import metadata

import devices
import gridlog
import pytest
from nvrtc import compile_to_ptx, get_toolkit_directory

KERNELS_SOURCE = (devices.TEST_DIRECTORY / "kernels.cu").read_text()
PRINTF_SOURCE = (
    'extern "C" __global__ void kernel(const char* s) { printf("%s %d\\n", s, threadIdx.x); }'
)


def run_nvcc(directory, source, *options):
    (directory / "kernel.cu").write_text(source)
    command = [
        get_toolkit_directory() / "bin/nvcc",
        "-arch=sm_75",
        *options,
        "kernel.cu",
        "-o",
        "output",
    ]
    result = subprocess.run(command, cwd=directory, capture_output=True, text=True)
    assert (result.returncode, result.stderr) == (0, "")
    return directory / "output"


@pytest.mark.parametrize(
    "extra_options", [[], ["-default-device", "-ftz=true"], ["-rdc=true"], ["-G"]]
)
def test_nvrtc_compiles_every_kind_of_call(extra_options):
    ptx = compile_to_ptx(
        KERNELS_SOURCE + PRINTF_SOURCE, gridlog.compile_options(printf=True) + extra_options
    )
    assert " gridlog_ring[" in ptx
    assert "vprintf" not in ptx


def test_printf_is_not_redirected_by_default():
    assert "vprintf" in compile_to_ptx(PRINTF_SOURCE, gridlog.compile_options())


def test_cuda_headers_can_be_included_after_the_gridlog_header():
    headers = "#include <cuda_fp16.h>\n#include <cuda_bf16.h>\n#include <gridlog/gridlog.cuh>\n"
    kernel = "__global__ void kernel(__half2 h, __nv_bfloat16 b) { GRIDLOG_DUMP(h, b); }"
    assert ".entry" in compile_to_ptx(headers + kernel, gridlog.compile_options(printf=True))


@pytest.mark.parametrize(
    ("name", "expected_name"),
    [
        (f"/tmp/x/{'9f' * 20}.cubin.cu", "kernel.cu"),
        (f"{'9f' * 20}.cu", "kernel.cu"),
        (f"/{'9f' * 20}/a.cu", None),
        (f"x{'9f' * 20}.cu", None),
    ],
)
def test_temporary_source_file_name_is_normalized(name, expected_name):
    normalized_name = "gridlog::detail::normalize_file_name(__FILE__)"
    condition = f'gridlog::detail::equals_ignore_case({normalized_name}, "{expected_name or name}")'
    assert compile_to_ptx(f"static_assert({condition});", gridlog.compile_options(), name)


@pytest.mark.parametrize("extra_options", [[], ["-rdc=true"]])
def test_nvcc_compiles_a_source_that_is_wrapped_in_extern_c(tmp_path, extra_options):
    source = f'extern "C" {{\n#include <gridlog/gridlog.cuh>\n{PRINTF_SOURCE}\n}}'
    ptx = run_nvcc(
        tmp_path, source, "--ptx", *gridlog.compile_options(printf=True), *extra_options
    ).read_text()
    assert " gridlog_ring[" in ptx
    assert "vprintf" not in ptx


def test_an_extension_links_and_loads(tmp_path, run_script):
    source = PRINTF_SOURCE + '\nextern "C" void launch_kernel() { kernel<<<1, 1>>>(nullptr); }'
    object_file = run_nvcc(tmp_path, source, "-c", "-Xcompiler=-fPIC", *gridlog.compile_options())
    runtime = next(get_toolkit_directory().glob("lib*/libcudart_static.a"))
    command = [
        "g++",
        "-shared",
        object_file,
        *gridlog.link_options(),
        runtime,
        "-o",
        "extension.so",
    ]
    subprocess.run(command, cwd=tmp_path, check=True)
    script = "import ctypes; print(bool(ctypes.CDLL('./extension.so').launch_kernel))"
    assert run_script(script) == ("True\n", "")


def test_version_matches_the_wheel_metadata():
    assert gridlog.__version__ == metadata.version("gridlog")
