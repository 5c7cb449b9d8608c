"""CuPy objects and CUDA driver API handles."""

import ctypes
import gc

import gridlog
import numpy as np
import pytest
from nvrtc import compile_to_ptx

PRINT_TAG_SOURCE = (
    r'extern "C" __global__ void print_tag(int tag) { printf("%d.%d ", tag, threadIdx.x); }'
)
OPTIONS = tuple(gridlog.compile_options(printf=True))


@pytest.fixture
def cupy(gpu):
    module = pytest.importorskip("cupy")
    module.cuda.Device().use()
    return module


@pytest.fixture
def recorder(cupy):
    with gridlog.Recorder() as active_recorder:
        yield active_recorder


def launch_with_tag(kernel, tag):
    kernel((1,), (2,), (np.int32(tag),))


@pytest.mark.parametrize("backend", ["nvrtc", "nvcc"])
@pytest.mark.parametrize("extra_options", [(), ("-G",), ("-dc",)])
def test_raw_kernel_logs_with_each_compiler_backend(cupy, recorder, backend, extra_options):
    kernel = cupy.RawKernel(PRINT_TAG_SOURCE, "print_tag", OPTIONS + extra_options, backend)
    launch_with_tag(recorder.attach(kernel), 7)
    assert recorder.drain().text() == "7.0 7.1 "


def test_templates_cooperative_groups_and_cupy_types_are_supported(cupy, recorder):
    source = """#include <cooperative_groups.h>
        #include <cupy/complex.cuh>
        #include <cuda_fp16.h>
        template <class T> __global__ void dump_values(const T* values) {
          GRIDLOG_DUMP(values[threadIdx.x]);
          cooperative_groups::this_thread_block().sync();
          GRIDLOG_CHECK(threadIdx.x != 0);
        }"""
    names = ["dump_values<__half>", "dump_values<complex<float>>"]
    module = recorder.attach(cupy.RawModule(code=source, options=OPTIONS, name_expressions=names))
    for name, values in zip(names, (np.half([0.5, -2]), np.complex64([1 + 2j, 3])), strict=True):
        module.get_function(name)((1,), (2,), (cupy.asarray(values),))
        log = recorder.drain()
        np.testing.assert_equal(log.columns("values["), {"values[threadIdx.x]": values})
        assert list(log)[2].message == "kernel.cu:7: check failed: threadIdx.x != 0"


def test_attaching_a_module_without_the_header_suggests_compile_options(cupy, recorder):
    with pytest.raises(gridlog.Error, match=r"without gridlog's header.*compile_options\(\)"):
        recorder.attach(cupy.RawModule(code=PRINT_TAG_SOURCE))


def test_module_stays_attached_and_a_launch_without_a_recorder_warns(cupy, run_script):
    stdout, stderr = run_script(f"""
        import cupy
        with gridlog.Recorder() as recorder:
            kernel = recorder.attach(cupy.RawKernel({PRINT_TAG_SOURCE!r}, "print_tag", {OPTIONS!r}))
        kernel((1,), (1,), (1,))
        cupy.cuda.Device().synchronize()
        with gridlog.Recorder():
            kernel((1,), (1,), (2,))
        """)
    assert stdout == "2.0 "
    assert "no recorder existed" in stderr


def test_launch_order_is_preserved_across_streams_and_marks_separate_graph_launches(cupy, recorder):
    kernel = recorder.attach(cupy.RawKernel(PRINT_TAG_SOURCE, "print_tag", OPTIONS))
    streams = [cupy.cuda.Stream(non_blocking=True) for _ in range(2)]
    for tag in range(4):
        with streams[tag % 2]:
            launch_with_tag(kernel, tag)
    assert recorder.drain().text() == "0.0 0.1 1.0 1.1 2.0 2.1 3.0 3.1 "
    with streams[0] as stream:
        stream.begin_capture()
        recorder.mark(stream, "again")
        launch_with_tag(kernel, 5)
        graph = stream.end_capture()
        graph.launch()
        graph.launch()
    assert recorder.drain().text() == "again\n5.0 5.1 " * 2


def test_records_are_preserved_after_a_kernel_fault(cupy, run_script):
    source = (
        r'extern "C" __global__ void cause_fault(int* target) { printf("last\n"); *target = 1; }'
    )
    stdout, stderr = run_script(f"""
        import cupy, numpy
        with gridlog.Recorder() as recorder:
            kernel = recorder.attach(cupy.RawKernel({source!r}, "cause_fault", {OPTIONS!r}))
            kernel((1,), (1,), (numpy.uintp(8),))
            print(recorder.dump().fault)
        """)
    assert stdout.startswith("last\ndevice 0: CUDA_ERROR_ILLEGAL_ADDRESS")
    assert stderr.startswith("gridlog: error: device 0: CUDA_ERROR_ILLEGAL_ADDRESS")


def launch_through_driver(driver, function, tag):
    arguments = (ctypes.POINTER(ctypes.c_int) * 1)(ctypes.pointer(ctypes.c_int(tag)))
    assert driver.cuLaunchKernel(function, 1, 1, 1, 2, 1, 1, 0, None, arguments, None) == 0


def test_raw_handles_attach_and_may_be_unloaded(recorder):
    driver = ctypes.CDLL("libcuda.so.1")
    ptx = compile_to_ptx(PRINT_TAG_SOURCE, OPTIONS).encode()
    module, library, function = (ctypes.c_void_p() for _ in range(3))
    assert driver.cuModuleLoadData(ctypes.byref(module), ptx) == 0
    recorder.attach(module.value)
    driver.cuModuleGetFunction(ctypes.byref(function), module, b"print_tag")
    launch_through_driver(driver, function, 1)
    assert driver.cuLibraryLoadData(ctypes.byref(library), ptx, None, None, 0, None, None, 0) == 0
    recorder.attach(library, library=True)
    driver.cuLibraryGetKernel(ctypes.byref(function), library, b"print_tag")
    launch_through_driver(driver, function, 2)
    assert driver.cuCtxSynchronize() == driver.cuModuleUnload(module) == 0
    assert driver.cuLibraryUnload(library) == 0
    assert recorder.drain().text() == "1.0 1.1 2.0 2.1 "


def test_typed_handles_of_cuda_bindings_attach(recorder):
    driver = pytest.importorskip("cuda.bindings.driver")
    ptx = compile_to_ptx(PRINT_TAG_SOURCE, OPTIONS).encode()
    module = recorder.attach(driver.cuModuleLoadData(ptx)[1])
    library = recorder.attach(driver.cuLibraryLoadData(ptx, [], [], 0, [], [], 0)[1])
    lookup_results = (
        driver.cuModuleGetFunction(module, b"print_tag"),
        driver.cuLibraryGetKernel(library, b"print_tag"),
    )
    for tag, (_, function) in enumerate(lookup_results):
        launch_through_driver(ctypes.CDLL("libcuda.so.1"), ctypes.c_void_p(int(function)), tag)
    assert recorder.drain().text() == "0.0 0.1 1.0 1.1 "


def test_memory_freed_by_an_unloaded_module_is_not_written(cupy):
    ptx = compile_to_ptx(PRINT_TAG_SOURCE, OPTIONS).encode()
    table_source = (
        "__constant__ int table[16] = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16};"
    )
    with gridlog.Recorder() as recorder:
        unloaded_module = cupy.cuda.Module()
        unloaded_module.load(ptx)
        recorder.attach(unloaded_module.ptr)
        del unloaded_module
        gc.collect()
        table_pointer = cupy.RawModule(code=table_source).get_global("table")
    assert cupy.ndarray(16, np.int32, table_pointer).tolist() == list(range(1, 17))
