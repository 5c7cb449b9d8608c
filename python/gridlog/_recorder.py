import os
import weakref
from types import TracebackType
from typing import SupportsFloat, TypeVar

from gridlog import _handles
from gridlog._capture import Capture
from gridlog._errors import OptionError
from gridlog._native import Report
from gridlog._output import OutputTarget, create_output
from gridlog._session import Session

Code = TypeVar("Code")


def _encode_setting(name: str, value: object) -> bytes:
    if isinstance(value, str | os.PathLike):
        return os.fsencode(value)
    if isinstance(value, SupportsFloat):
        return str(value).encode()
    raise OptionError(f"{name} is {value!r}, but must be a string, a number, a bool or a path")


class Recorder:
    """Collects kernel records until it is closed. A process has at most one at a time.

    Text is written to `out`: a text file, a logger, or by default sys.stdout as of each dump.
    Settings have the names and values of the GRIDLOG_* variables, which override them, as in
    `Recorder(ring_size="64MiB", table=True)`.
    """

    def __init__(
        self, out: OutputTarget | None = None, **settings: str | int | os.PathLike[str] | None
    ) -> None:
        if out is not None:
            create_output(out)  # raises TypeError now if `out` is invalid
        encoded_settings = {
            name: _encode_setting(name, value)
            for name, value in settings.items()
            if value is not None
        }
        self._session = Session(out, encoded_settings)
        weakref.finalize(self, self._session.close_with_timeout).atexit = False

    def attach(self, code: Code, *, library: bool = False) -> Code:
        """Attaches `code` to this recorder and all later ones, and returns `code`.

        `code` is a CuPy RawModule or RawKernel, a PyCUDA SourceModule, a CUmodule or a CUlibrary.
        Its context must be current. A plain integer is a CUmodule, unless `library` is true.
        """
        _handles.attach_code(self._session.native, code, library=library)
        self._session.retain_code(code)
        return code

    def dump(self, out: OutputTarget | None = None) -> Report:
        """Waits for all kernels, then writes the text. A kernel fault is returned in the report."""
        output = create_output(self._session.out if out is None else out)
        self._session.synchronize()
        report = self._session.dump(output)
        if self._session.is_closing:
            self.close()
        return report

    def drain(self) -> Capture:
        """Waits for all kernels, then returns the records instead of writing them."""
        self._session.synchronize()
        return Capture(self._session.native.drain())

    def snapshot(self) -> Capture:
        """Returns a copy of the records collected so far, even while a kernel hangs."""
        return Capture(self._session.native.snapshot())

    def check_failed(self) -> bool:
        """Returns whether a GRIDLOG_CHECK or GRIDLOG_ASSERT has failed, without synchronizing."""
        return self._session.native.check_failed()

    def mark(self, stream: object = None, label: str = "") -> None:
        """Queues or captures a mark on `stream` to separate graph launches. `label` is printed."""
        self._session.native.mark(_handles.get_stream_handle(stream), label)

    def close(self) -> None:
        """Dumps the remaining records and stops collecting."""
        self._session.close()

    def __enter__(self) -> "Recorder":
        return self

    def __exit__(
        self,
        exception_type: type[BaseException] | None,
        exception: BaseException | None,
        traceback: TracebackType | None,
    ) -> None:
        if isinstance(exception, KeyboardInterrupt):
            self._session.shorten_timeout()
        if exception is None:
            self.close()
        else:
            self._session.close_with_timeout()
