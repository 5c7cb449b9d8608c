"""Runs kernels.cu on CPU threads or through CuPy, for the tests and their child processes."""

import ctypes
import os
import subprocess
import threading
import time
from pathlib import Path

import gridlog
import numpy as np

TEST_DIRECTORY = Path(__file__).parent


def compile_for_cpu(source, output, *flags):
    library = next(Path(gridlog.include_dir()).parent.glob("lib/*.so"))
    compiler = [os.environ.get("CXX", "g++"), "-std=c++17", f"-I{gridlog.include_dir()}", *flags]
    libraries = [library, f"-Wl,-rpath,{library.parent}"]
    subprocess.run([*compiler, TEST_DIRECTORY / source, *libraries, "-o", output], check=True)


class Device:
    def start_hang(self, recorder):
        """Returns once both threads have logged."""
        self.flag[0] = 0
        self.launch_async("wait_for_flag", 1, 2)
        while len(recorder.snapshot()) < 2:
            time.sleep(0.01)

    def release_hang(self):
        self.flag[0] = 1


class Cpu(Device):
    def __init__(self):
        self.library = ctypes.CDLL(os.environ["CPU_KERNELS"])
        self.flag = (ctypes.c_int * 1)()

    def attach(self, recorder):
        return recorder

    def launch(self, kernel_name, block_count, thread_count, count=0):
        self.library.launch_kernel(
            getattr(self.library, kernel_name), block_count, thread_count, self.flag, count
        )

    def launch_async(self, *launch_arguments):
        threading.Thread(target=self.launch, args=launch_arguments, daemon=True).start()

    def synchronize(self, *, holds_gil=False):
        """Blocks on an empty launch. Like cuCtxSynchronize, Python cannot interrupt it."""
        library = ctypes.PyDLL(os.environ["CPU_KERNELS"]) if holds_gil else self.library
        library.launch_kernel(library.no_op, 1, 1, self.flag, 0)


class Gpu(Device):
    def __init__(self):
        import cupy

        source = (TEST_DIRECTORY / "kernels.cu").read_text()
        self.module = cupy.RawModule(code=source, options=tuple(gridlog.compile_options()))
        self.device = cupy.cuda.Device()
        self.pinned_memory = cupy.cuda.alloc_pinned_memory(4)
        self.flag = np.frombuffer(self.pinned_memory, np.int32, 1)

    def attach(self, recorder):
        self.device.use()  # a new thread has no context
        recorder.attach(self.module)
        return recorder

    def launch(self, kernel_name, block_count, thread_count, count=0):
        arguments = (np.uintp(self.pinned_memory.ptr), np.int32(count))
        self.module.get_function(kernel_name)((block_count,), (thread_count,), arguments)

    launch_async = launch

    def synchronize(self, *, holds_gil=False):
        (ctypes.PyDLL if holds_gil else ctypes.CDLL)("libcuda.so.1").cuCtxSynchronize()


def has_gpu():
    try:
        return ctypes.CDLL("libcuda.so.1").cuInit(0) == 0
    except OSError:
        return False
