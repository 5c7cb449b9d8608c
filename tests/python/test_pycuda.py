"""PyCUDA creates its own contexts, so each test runs in a child process."""

import pytest

SETUP_CODE = r"""
    from pycuda import driver
    from pycuda.compiler import DynamicSourceModule, SourceModule
    SOURCE = r'__global__ void print_id() { printf("%d ", threadIdx.x); }'
    OPTIONS = gridlog.compile_options(printf=True)
    """


@pytest.fixture(autouse=True)
def _pycuda(gpu):
    pytest.importorskip("pycuda")


def test_each_module_type_logs_and_is_dumped_at_exit(run_script):
    stdout, stderr = run_script(
        SETUP_CODE,
        """
        recorder = gridlog.Recorder()
        import pycuda.autoinit
        try:
            recorder.attach(SourceModule(SOURCE))
        except gridlog.Error as error:
            print("compile_options()" in str(error))
        stream = driver.Stream()
        for module_type in (SourceModule, DynamicSourceModule):
            module = recorder.attach(module_type(SOURCE, options=OPTIONS))
            recorder.mark(stream, module_type.__name__)
            module.get_function("print_id")(block=(3, 1, 1), grid=(1, 1), stream=stream)
        """,
    )
    assert (stdout, stderr) == ("True\nSourceModule\n0 1 2 DynamicSourceModule\n0 1 2 ", "")


def test_contexts_can_be_created_and_destroyed_while_recording(run_script):
    stdout, stderr = run_script(
        SETUP_CODE,
        """
        driver.init()

        def launch_in_new_context(recorder):
            context = driver.Device(0).make_context()
            module = recorder.attach(SourceModule(SOURCE, options=OPTIONS))
            module.get_function("print_id")(block=(2, 1, 1))
            context.synchronize()
            context.detach()

        for _ in range(3):
            with gridlog.Recorder() as recorder:
                launch_in_new_context(recorder)
                launch_in_new_context(recorder)
        """,
    )
    assert (stdout, stderr) == ("0 1 " * 6, "")
