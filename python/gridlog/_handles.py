"""Extracts CUDA handles from other libraries' objects without importing those libraries."""

import ctypes
import sys
from typing import Any

from gridlog import _native


def _has_type(value: object, package: str, class_name: str) -> bool:
    return any(
        base_class.__name__ == class_name and base_class.__module__.partition(".")[0] == package
        for base_class in type(value).__mro__
    )


def _get_raw_handle(value: object) -> int | None:
    if isinstance(value, ctypes.c_void_p):
        return value.value or 0
    return value if type(value) is int and 0 <= value < 1 << 64 else None


def _get_pycuda_view(module: Any) -> tuple[int, int]:  # noqa: ANN401
    try:
        address, size = module.get_global(_native.view_symbol)
    except sys.modules["pycuda.driver"].LogicError as error:
        if "not found" not in str(error):
            raise
        return 0, 0
    return int(address), size


def attach_code(recorder: _native.Recorder, code: Any, *, library: bool) -> None:  # noqa: ANN401
    if _has_type(code, "cupy", "RawModule"):
        recorder.attach_module(code.module.ptr)
    elif _has_type(code, "cupy", "RawKernel"):
        recorder.attach_module(code.kernel.module.ptr)
    elif _has_type(code, "pycuda", "CudaModule") or _has_type(code, "pycuda", "Module"):
        recorder.attach_view(*_get_pycuda_view(code))
    elif _has_type(code, "cuda", "CUmodule"):
        recorder.attach_module(int(code))
    elif _has_type(code, "cuda", "CUlibrary"):
        recorder.attach_library(int(code))
    elif (handle := _get_raw_handle(code)) is not None:
        (recorder.attach_library if library else recorder.attach_module)(handle)
    else:
        raise TypeError(
            f"cannot attach {code!r}; give a CuPy RawModule or RawKernel, a PyCUDA SourceModule, "
            "a CUmodule or a CUlibrary. An extension built with link_options() needs no attach"
        )


def get_stream_handle(stream: Any) -> int:  # noqa: ANN401
    if stream is None:
        return 0
    if _has_type(stream, "cuda", "CUstream") or _has_type(stream, "cuda", "cudaStream_t"):
        return int(stream)
    for attribute in ("cuda_stream", "ptr", "handle"):  # PyTorch, CuPy, PyCUDA
        if "Stream" in type(stream).__name__ and hasattr(stream, attribute):
            return int(getattr(stream, attribute))
    if (handle := _get_raw_handle(stream)) is None:
        raise TypeError(f"the first argument must be a CUDA stream or None, not {stream!r}")
    return handle
