"""Calls NVRTC from the CUDA Toolkit that contains the nvcc on PATH."""

import ctypes
import shutil
from pathlib import Path

import pytest


def get_toolkit_directory():
    if (nvcc := shutil.which("nvcc")) is None:
        pytest.skip("the test requires the CUDA Toolkit")
    return Path(nvcc).resolve().parents[1]


def compile_to_ptx(source, options, name="kernel.cu"):
    library = ctypes.CDLL(str(next(get_toolkit_directory().glob("lib*/libnvrtc.so"))))
    program = ctypes.c_void_p()
    library.nvrtcCreateProgram(ctypes.byref(program), source.encode(), name.encode(), 0, None, None)
    flags = [*options, f"-I{get_toolkit_directory()}/include"]
    flag_array = (ctypes.c_char_p * len(flags))(*map(str.encode, flags))
    status = library.nvrtcCompileProgram(program, len(flags), flag_array)

    def get_output(output_name):
        size = ctypes.c_size_t()
        getattr(library, f"nvrtcGet{output_name}Size")(program, ctypes.byref(size))
        text = ctypes.create_string_buffer(size.value)
        getattr(library, f"nvrtcGet{output_name}")(program, text)
        return text.value.decode()

    assert (status, get_output("ProgramLog")) == (0, "")
    return get_output("PTX")
