"""Writes text to a stream or a logger."""

import logging
import sys
from collections.abc import Callable
from typing import Protocol, TypeAlias

from gridlog import _native

_LEVELS = {
    "trace": logging.DEBUG - 5,
    "debug": logging.DEBUG,
    "info": logging.INFO,
    "warn": logging.WARNING,
    "error": logging.ERROR,
}


class TextStream(Protocol):
    def write(self, text: str, /) -> object: ...
    def flush(self) -> object: ...


OutputTarget: TypeAlias = TextStream | logging.Logger


def create_output(out: OutputTarget | None) -> _native.Output:
    """Wraps `out` for the extension. None selects the current value of sys.stdout."""
    if isinstance(out, logging.Logger):
        return _native.Output(_create_line_writer(out), True)
    stream = sys.stdout if out is None else out
    if not (hasattr(stream, "write") and hasattr(stream, "flush")):
        raise TypeError(f"out must be an open text file or a logging.Logger, not {stream!r}")
    return _native.Output(stream, False)


def _create_line_writer(logger: logging.Logger) -> Callable[[str, str, int, str], None]:
    def write_line(level: str, file: str, line: int, text: str) -> None:
        level_number = _LEVELS[level]
        if logger.isEnabledFor(level_number):
            logger.handle(logger.makeRecord(logger.name, level_number, file, line, text, (), None))

    return write_line
