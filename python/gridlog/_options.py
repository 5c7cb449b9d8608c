"""Flags for the compilers that build a program's kernels."""

import functools
import hashlib
from pathlib import Path

from gridlog import _native
from gridlog._errors import CudaError

_PACKAGE_DIRECTORY = Path(_native.__file__).parent


def include_dir() -> str:
    """Returns the directory that contains gridlog/gridlog.cuh."""
    return str(_PACKAGE_DIRECTORY / "include")


@functools.cache
def _compute_headers_digest() -> str:
    paths = sorted(path for path in Path(include_dir()).rglob("*") if path.is_file())
    return hashlib.sha256(b"".join(path.read_bytes() for path in paths)).hexdigest()[:16]


def compile_options(*, printf: bool = False) -> list[str]:
    """Returns the NVRTC or nvcc options that pre-include gridlog's header.

    If `printf` is true, the source's printf calls are also redirected to gridlog.
    """
    headers = ["gridlog.cuh", "printf.cuh"] if printf else ["gridlog.cuh"]
    return [
        "--std=c++17",
        f"-I{include_dir()}",
        *(f"--pre-include={include_dir()}/gridlog/{name}" for name in headers),
        # The cache key of a compiled kernel includes the options, but not the header contents.
        f"-DGRIDLOG_DETAIL_PYTHON=0x{_compute_headers_digest()}",
    ]


def link_options() -> list[str]:
    """Returns the C++ compiler options for linking an extension, such as a PyTorch extension."""
    if not _native.hook_flags:
        raise CudaError("this gridlog was built without CUDA; put nvcc on PATH, and build it again")
    library_directory = _PACKAGE_DIRECTORY / "lib"
    return [
        f"-L{library_directory}",
        f"-Wl,-rpath,{library_directory}",
        f"-Wl,{_native.hook_flags}",
        "-lgridlog_hooks",
        f"-l{_native.library}",
    ]
