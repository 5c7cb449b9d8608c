"""Shutdown on SIGINT, at exit and after fork. Each test runs in a child process."""

import signal
import time

import pytest

PENDING_OUTPUT = "waiting 0\nwaiting 1\n"
STILL_RUNNING_WARNING = (
    "gridlog: warning: a kernel is still running; what it has logged so far is printed\n"
)


@pytest.fixture
def setup_code(device):
    return f"""
        import os, signal, sys, time
        import devices
        device = devices.{type(device).__name__}()
        recorder = device.attach(gridlog.Recorder())
        """


def start_and_interrupt(start_script, setup_code, body):
    child = start_script(
        setup_code, "device.start_hang(recorder); print('ready', flush=True)", body
    )
    assert child.stdout.readline() == "ready\n", child.stderr.read()
    time.sleep(0.4)
    child.send_signal(signal.SIGINT)
    return child


def read_final_output(child):
    """Terminates `child` after gridlog's exit warning: CuPy's cleanup blocks on a hung kernel."""
    stderr = ""
    while "its later records are lost" not in stderr:
        stderr += (line := child.stderr.readline())
        assert line, stderr
    time.sleep(0.5)
    child.terminate()
    child.wait(timeout=5)
    return child.stdout.read(), stderr + child.stderr.read()


@pytest.mark.parametrize(
    "blocking_statement", ["pass", "recorder.dump()", "recorder.drain()", "time.sleep(60)"]
)
def test_sigint_prints_pending_records_once_and_terminates_the_program(
    start_script, setup_code, blocking_statement
):
    child = start_and_interrupt(start_script, setup_code, f"with recorder: {blocking_statement}")
    stdout, stderr = read_final_output(child)
    assert stdout == PENDING_OUTPUT
    assert stderr.count(STILL_RUNNING_WARNING) == 1
    assert "KeyboardInterrupt" in stderr


@pytest.mark.parametrize("holds_gil", [False, True])
def test_sigint_prints_pending_records_during_an_uninterruptible_synchronization(
    start_script, setup_code, holds_gil
):
    # A notebook reinstalls the default handler like this.
    reset_handler = "signal.signal(signal.SIGINT, signal.default_int_handler)"
    child = start_and_interrupt(
        start_script, setup_code, f"{reset_handler}; device.synchronize(holds_gil={holds_gil})"
    )
    assert child.stdout.readline() + child.stdout.readline() == PENDING_OUTPUT
    assert child.stderr.readline() == STILL_RUNNING_WARNING
    assert child.poll() is None


def test_remaining_records_are_printed_when_an_interrupted_kernel_completes(
    start_script, setup_code
):
    body = """
        try:
            with recorder: pass
        except KeyboardInterrupt:
            device.release_hang()
        with device.attach(gridlog.Recorder()): device.launch("print_ids", 1, 1)
        """
    stdout, _ = start_and_interrupt(start_script, setup_code, body).communicate(timeout=15)
    assert stdout == PENDING_OUTPUT + "released 0\nreleased 1\nblock 0 thread 0\n"


def test_sigint_with_no_running_kernel_preserves_the_records(run_script, setup_code):
    body = """
        device.launch("print_ids", 1, 3)
        signal.signal(signal.SIGINT, lambda *_: print("handled"))
        time.sleep(0.3)
        signal.raise_signal(signal.SIGINT)
        time.sleep(0.8)
        print(len(recorder.drain()))
        """
    assert run_script(setup_code, body) == ("handled\n3\n", "")


def test_custom_sigint_handler_preserves_the_records(start_script, setup_code):
    body = "signal.signal(signal.SIGINT, lambda *_: None); print(len(recorder.drain()))"
    child = start_and_interrupt(
        start_script,
        setup_code,
        f"import threading; threading.Timer(2, device.release_hang).start(); {body}",
    )
    assert child.communicate(timeout=15) == ("4\n", PENDING_OUTPUT)


def test_recorder_finalized_on_the_interrupt_thread_is_closed_later(start_script, setup_code):
    body = """
        def drop_recorder(signal_number, get_handler=signal.getsignal):
            global recorder
            device.release_hang()
            recorder = None
            return get_handler(signal_number)

        signal.signal(signal.SIGINT, signal.default_int_handler)
        signal.getsignal = drop_recorder
        try:
            time.sleep(60)
        except KeyboardInterrupt:
            time.sleep(2)
        """
    child = start_and_interrupt(start_script, setup_code, body)
    stdout, _ = child.communicate(timeout=15)
    assert sorted(stdout.splitlines()) == ["released 0", "released 1", "waiting 0", "waiting 1"]
    assert child.returncode == 0


def test_exit_is_clean_while_a_daemon_thread_reads_a_capture(run_script, setup_code):
    body = """
        import threading
        device.launch("log_loop", 20, 100)
        log = recorder.drain()
        def read_forever():
            while True: log.text()
        threading.Thread(target=read_forever, daemon=True).start()
        time.sleep(0.1)
        """
    assert run_script(setup_code, body) == ("", "")


def test_forked_workers_and_their_parent_do_not_share_spill_blocks(run_script, setup_code):
    body = """
        import multiprocessing
        recorder.close()
        recorder = gridlog.Recorder(memory_limit="512K")
        device.launch("log_loop", 50, 200, 1)
        log = recorder.drain()
        expected = log.text()

        def run_worker(_):
            return log.text() == expected

        with multiprocessing.get_context("fork").Pool(2) as pool:
            results = pool.map_async(run_worker, range(6))
            del log
            device.launch("log_loop", 50, 200, 2)
            later_log = recorder.drain()
            text = later_log.text()
            print(results.get(), later_log.text() == text, len(text.splitlines()))
        """
    assert run_script(setup_code, body)[0] == f"{[True] * 6} True 45000\n"


def test_recorder_left_open_in_a_forked_worker_dumps_at_exit(run_script, device):
    stdout, _ = run_script(f"""
        import multiprocessing, devices
        def run_worker():
            global recorder
            device = devices.{type(device).__name__}()
            recorder = device.attach(gridlog.Recorder())
            device.launch("print_phases", 1, 2)
        multiprocessing.get_context("fork").Process(target=run_worker).start()
        """)
    assert stdout == "a0 a1 b0 b1 "


def test_an_open_recorder_dumps_at_exit(run_script, setup_code):
    assert run_script(setup_code, "device.launch('print_phases', 1, 2); print('end')") == (
        "end\na0 a1 b0 b1 ",
        "",
    )


def test_exit_times_out_on_a_hung_kernel(start_script, setup_code):
    # Imitates CuPy's atexit handler, which blocks on a hung kernel.
    block_at_exit = """
        import atexit
        device.launch("no_op", 1, 1)
        recorder.close()
        atexit.register(os.read, os.pipe()[0], 1)
        recorder = gridlog.Recorder()
        """
    stdout, stderr = read_final_output(
        start_script(setup_code, block_at_exit, "device.start_hang(recorder)")
    )
    assert stdout == PENDING_OUTPUT
    assert stderr.startswith(STILL_RUNNING_WARNING)


def test_forked_worker_reads_captures_and_cannot_use_the_parent_recorder(run_script, setup_code):
    body = """
        import multiprocessing, warnings
        warnings.simplefilter("ignore", DeprecationWarning)
        device.launch("log_loop", 50, 100)
        log = recorder.drain()
        log.save("run.glog")
        device.launch("print_phases", 1, 2)

        def run_worker(_):
            try:
                recorder.dump()
            except gridlog.Error as error:
                row_count = len(gridlog.load("run.glog").columns("odd")["value1"])
                return row_count, log.text().count("odd"), "forked" in str(error)

        with multiprocessing.get_context("fork").Pool(2) as pool:
            print(set(pool.map(run_worker, range(4))), flush=True)
        with recorder:
            if os.fork() == 0:
                sys.exit()
            assert os.wait()[1] == 0
            device.launch("print_phases", 1, 1)
        """
    stdout, stderr = run_script(setup_code, body)
    assert stdout == "{(7500, 7500, True)}\na0 a1 b0 b1 a0 b0 "
    assert "gridlog" not in stderr  # CuPy prints its own errors in a child


def test_import_has_no_side_effects_and_a_missing_attach_warns(run_script):
    stdout, stderr = run_script("""
        import os, sys
        print(len(os.listdir("/proc/self/task")), "numpy" in sys.modules)
        with gridlog.Recorder(): pass
        print("libcuda" in open("/proc/self/maps").read())
        """)
    assert stdout == "1 False\nFalse\n"
    assert "call recorder.attach(module)" in stderr
