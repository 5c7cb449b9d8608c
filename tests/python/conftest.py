"""These tests run against the installed package; scripts/test builds one."""

import os
import signal
import subprocess
import sys
import textwrap

import devices
import gridlog
import pytest

IS_GPU_REQUIRED = os.environ.get("GRIDLOG_REQUIRE_GPU") == "1"


def pytest_configure():
    for name in [name for name in os.environ if name.startswith("GRIDLOG_")]:
        del os.environ[name]
    # A shell's background job ignores SIGINT, and child processes would inherit that disposition.
    signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session")
def gpu():
    if not devices.has_gpu():
        (pytest.fail if IS_GPU_REQUIRED else pytest.skip)("the test requires a GPU")


@pytest.fixture(scope="session")
def cpu_kernels(tmp_path_factory):
    library_path = tmp_path_factory.mktemp("cpu") / "kernels.so"
    devices.compile_for_cpu("on_cpu.cpp", library_path, "-shared", "-fPIC")
    os.environ["CPU_KERNELS"] = str(library_path)


@pytest.fixture(scope="session", params=["Cpu", "Gpu"])
def device(request):
    if request.param == "Gpu":
        request.getfixturevalue("gpu")
        pytest.importorskip("cupy")
    else:
        request.getfixturevalue("cpu_kernels")
    return getattr(devices, request.param)()


@pytest.fixture
def capture_launch(device):
    """Launches one kernel under a new recorder, and returns the capture."""

    def launch_and_drain(*launch_arguments, **settings):
        with device.attach(gridlog.Recorder(**settings)) as recorder:
            device.launch(*launch_arguments)
            return recorder.drain()

    return launch_and_drain


@pytest.fixture
def start_script(tmp_path):
    """Starts the concatenated `fragments` as a Python script in a child process."""
    processes = []

    def start_process(*fragments):
        script = tmp_path / "script.py"
        script.write_text("\n".join(map(textwrap.dedent, ("import gridlog", *fragments))))
        python_path = os.pathsep.join([str(devices.TEST_DIRECTORY), *sys.path])
        processes.append(
            subprocess.Popen(
                [sys.executable, "-B", script],
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                text=True,
                cwd=tmp_path,
                env=os.environ | {"PYTHONPATH": python_path},
            )
        )
        return processes[-1]

    yield start_process
    for process in processes:
        process.kill()
        process.communicate()


@pytest.fixture
def run_script(start_script):
    """Runs a script, asserts that it exits with status 0, and returns its stdout and stderr."""

    def run_to_completion(*fragments):
        child = start_script(*fragments)
        stdout, stderr = child.communicate(timeout=400)
        assert child.returncode == 0, stderr
        return stdout, stderr

    return run_to_completion
