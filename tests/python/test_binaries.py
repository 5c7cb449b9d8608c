"""The package's binaries, in a process that has a C++ runtime of its own."""

import importlib.metadata
import re
import shutil
import subprocess
from pathlib import Path

import devices
import gridlog
import pytest

PACKAGE = Path(gridlog.include_dir()).parent
LIBRARY = next(PACKAGE.glob("lib/*.so"))
EXTENSION = next(PACKAGE.glob("_native*.so"))


def get_output(*command):
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


def test_exceptions_and_streams_cross_the_library_boundary(tmp_path):
    devices.compile_for_cpu("boundary.cpp", tmp_path / "boundary")
    assert get_output(tmp_path / "boundary").splitlines() == [
        "file_error: absent.glog",
        "runtime_error: options::fi",
        "callback_error: 7",
        "output_error: cannot writ",
        "ios::failure: basic_ios::",
        "ostringstream: -1 0 1.5",
        "cout: -1 0 ",
        "string: identical: 2 records",
        "uncaught_exceptions: 0",
    ]


def test_only_gridlogs_symbols_are_exported():
    def get_exports(path):
        return get_output("nm", "-DC", "--defined-only", "--format=just-symbols", path).splitlines()

    assert get_exports(EXTENSION) == ["PyInit__native"]
    exports = get_exports(LIBRARY)
    assert "typeinfo for gridlog::file_error" in exports
    assert [name for name in exports if not re.match(r"([a-z ]+ for )?gridlog::", name)] == []


def test_a_manylinux_wheel_needs_only_system_libraries():
    if "manylinux" not in importlib.metadata.distribution("gridlog").read_text("WHEEL"):
        pytest.skip("the package was not built by scripts/build-wheel")
    allowed_pattern = (
        r"(libc|libm|libdl|libpthread|librt|libgcc_s|libstdc\+\+|ld-linux.*|libgridlog.*)\.so.*"
    )
    for path in (LIBRARY, EXTENSION, shutil.which("gridlog")):
        dynamic_section = get_output("readelf", "--dynamic", path)
        needed_libraries = re.findall(r"\(NEEDED\).*\[(.*)\]", dynamic_section)
        assert "libc.so.6" in needed_libraries
        assert [name for name in needed_libraries if not re.fullmatch(allowed_pattern, name)] == []
        assert re.findall(r"\(R(?:UN)?PATH\).*\[(.*)\]", dynamic_section) in ([], ["$ORIGIN/lib"])
        versions = get_output("readelf", "--version-info", path)
        assert set(re.findall(r"Name: ((?:GLIBCXX|CXXABI)\S+)", versions)) == {"CXXABI_1.3"}
    assert not list(PACKAGE.parent.glob("gridlog.libs/*"))
