"""Runs the command and the programs of runs.cu, each test in its own temporary directory."""

import os
import subprocess
import time
from pathlib import Path

import pytest

# Substrings of `gridlog status` for the hang scenario, once all of its records are collected.
HANG_STATUS_FRAGMENTS = ("lanes 16-31)", "lanes 0-15)", "blocks 0-1 warp 0\n", "blocks 0-1 warp 1 ")


def pytest_addoption(parser):
    parser.addoption("--command", required=True)
    parser.addoption("--runs", required=True)
    parser.addoption("--samples", help="the directory of the sample programs, in a GPU build")


def build_environment(settings):
    inherited = {
        name: value
        for name, value in os.environ.items()
        if "GRIDLOG" not in name and "RANK" not in name
    }
    return inherited | {
        name if name.isupper() else f"GRIDLOG_{name.upper()}": str(value)
        for name, value in settings.items()
    }


class Program:
    """A lowercase keyword is a gridlog setting; an uppercase one is an environment variable."""

    def __init__(self, path):
        self.path = str(path)

    def __call__(self, *arguments, stdin=b"", preexec_fn=None, **settings):
        result = subprocess.run(
            [self.path, *map(str, arguments)],
            input=stdin,
            capture_output=True,
            env=build_environment(settings),
            preexec_fn=preexec_fn,
            timeout=120,
            check=False,
        )
        result.stdout_text = result.stdout.decode(errors="replace")
        result.stderr_text = result.stderr.decode()
        return result

    def start(self, *arguments, **settings):
        return subprocess.Popen([self.path, *arguments], env=build_environment(settings))


def pytest_sessionstart(session):
    if (
        "cannot start" in (stderr_text := Program(session.config.option.runs)("none").stderr_text)
        or "no CUDA" in stderr_text
    ):
        status = 1 if os.environ.get("GRIDLOG_REQUIRE_GPU") == "1" else 77
        pytest.exit(f"there is no GPU: {stderr_text}", returncode=status)


@pytest.fixture(autouse=True)
def working_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def gridlog(pytestconfig):
    return Program(pytestconfig.option.command)


@pytest.fixture
def runs(pytestconfig):
    return Program(pytestconfig.option.runs)


@pytest.fixture
def record_capture(runs):
    """Runs a scenario that writes a capture file to `path`, and returns its stdout."""

    def run_scenario(path, *arguments, **settings):
        result = runs(*arguments, capture=path, **settings)
        assert (result.returncode, result.stderr_text) == (0, "")
        return result.stdout

    return run_scenario


@pytest.fixture
def get_sample(pytestconfig):
    if pytestconfig.option.samples is None:
        pytest.skip("the sample needs a GPU")
    return lambda name: Program(Path(pytestconfig.option.samples) / name)


@pytest.fixture
def start_hung_program(gridlog):
    """Starts a program that hangs; returns its process once the status has `expected_fragments`."""
    processes = []

    def start_program(program, arguments, *expected_fragments):
        processes.append(program.start(*arguments, capture="run.glog", text="off"))
        deadline = time.monotonic() + 15
        while not all(
            fragment in (status_text := gridlog("status", "run.glog").stdout_text)
            for fragment in expected_fragments
        ):
            assert time.monotonic() < deadline, status_text
            time.sleep(0.05)
        return processes[-1]

    yield start_program
    for process in processes:
        process.kill()
        process.wait()
