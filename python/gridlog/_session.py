"""Recorder synchronization and shutdown: on Ctrl-C, garbage collection, exit and fork."""

import atexit
import math
import os
import signal
import sys
import threading
from collections.abc import Callable
from typing import TypeVar

from gridlog import _native
from gridlog._output import OutputTarget, create_output

Result = TypeVar("Result")

# In seconds. Finite, because a hung kernel may be the reason that the program exits.
_EXIT_TIMEOUT = 5.0


def _print_warning(message: str) -> None:
    print(f"gridlog: warning: {message}", file=sys.stderr)


class Session:
    """Outlives its Recorder if it is closed while a kernel still runs."""

    current: "Session | None" = None
    lifecycle_lock = threading.RLock()  # held while a session is opened or closed

    def __init__(self, out: OutputTarget | None, settings: dict[str, bytes]) -> None:
        self.out = out
        self.is_closing: bool = False
        self._attached_code: dict[int, object] = {}
        self._close_timeout = _EXIT_TIMEOUT
        self._writer_thread_ids: list[int] = []
        with Session.lifecycle_lock:
            if Session.current is not None and Session.current.is_closing:
                try:
                    Session.current.close()
                except Exception as error:
                    _print_warning(f"the last recorder could not write its text: {error}")
            self.native = _native.Recorder(settings, _handle_interrupt)
            Session.current = self
        _register_exit_handler()
        # A forked worker of multiprocessing runs no atexit handler.
        if (util := sys.modules.get("multiprocessing.util")) and util.process.parent_process():
            util.Finalize(None, _close_at_exit, exitpriority=0)

    def retain_code(self, code: object) -> None:
        """Holds a reference to `code`, because a PyCUDA module keeps its context alive."""
        self._attached_code[id(code)] = code
        _register_exit_handler()

    def synchronize(self, timeout: float = math.inf) -> bool:
        """Waits up to `timeout` seconds for all kernels, and returns whether they completed.

        On timeout or Ctrl-C, writes the records collected so far.
        """
        try:
            is_complete = self.native.wait(timeout)
        except KeyboardInterrupt:
            self.shorten_timeout()
            self.synchronize(self._close_timeout)
            raise
        if is_complete:
            self._close_timeout = _EXIT_TIMEOUT
        else:
            self.dump_collected()
        return is_complete

    def shorten_timeout(self) -> None:
        self._close_timeout = _native.interrupt_timeout

    def dump_collected(self) -> None:
        self.run_write(self.native.dump_collected, create_output(self.out))

    def dump(self, output: _native.Output) -> _native.Report:
        try:
            return self.run_write(self.native.dump, output)
        except KeyboardInterrupt:
            _print_warning(f"stopped while printing {self.native.drain().size()} records")
            raise

    def run_write(
        self, write_function: Callable[[_native.Output], Result], output: _native.Output
    ) -> Result:
        self._writer_thread_ids.append(threading.get_ident())
        try:
            return write_function(output)
        finally:
            self._writer_thread_ids.remove(threading.get_ident())

    def close(self, timeout: float = math.inf) -> None:
        self.is_closing = True
        # A signal handler or a finalizer can run during a write, which must complete first.
        if Session.current is not self or threading.get_ident() in self._writer_thread_ids:
            return
        # Closing joins the interrupt thread, on which garbage collection can also run a finalizer.
        if _native.is_interrupt_thread():
            return
        if not Session.lifecycle_lock.acquire(timeout=min(timeout, threading.TIMEOUT_MAX)):
            return
        try:
            if Session.current is self and self.synchronize(timeout) and Session.current is self:
                self._dump_and_close()
        finally:
            Session.lifecycle_lock.release()

    def close_with_timeout(self) -> None:
        self.close(self._close_timeout)

    def _dump_and_close(self) -> None:
        try:
            self.dump(create_output(self.out))
        finally:
            try:
                self.native.close()  # writes any remaining records to file descriptor 1
            finally:
                Session.current = None
                self._attached_code.clear()


def _handle_interrupt() -> None:
    if (session := Session.current) is None:
        return
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        session.shorten_timeout()
        session.dump_collected()
    else:  # the program may continue, so its records must not be consumed
        session.run_write(session.native.snapshot().write, create_output(sys.stderr))


def _close_at_exit() -> None:
    if (session := Session.current) is None:
        return
    try:
        session.close_with_timeout()
    finally:
        if Session.current is session:
            Session.current = None
            session.native.abandon()
            _print_warning("a kernel is still running as Python exits; its later records are lost")


def _register_exit_handler() -> None:
    """Makes `_close_at_exit` run before the atexit handlers registered so far.

    The handlers of other libraries block on a hung kernel.
    """
    atexit.unregister(_close_at_exit)
    atexit.register(_close_at_exit)


def _reset_after_fork() -> None:
    Session.current = None
    Session.lifecycle_lock = threading.RLock()


os.register_at_fork(after_in_child=_reset_after_fork)
