import contextlib
import io
import logging
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import gridlog
import numpy as np
import pytest

EXPECTED_IDS = "".join(f"block {b} thread {t}\n" for b in range(3) for t in range(40))


def test_dump_and_context_exit_write_to_sys_stdout_in_order_with_print(device, capsys):
    with device.attach(gridlog.Recorder()) as recorder:
        print("before")
        device.launch("print_ids", 3, 40)
        report = recorder.dump()
        print("between")
        device.launch("print_phases", 1, 2)
    assert capsys.readouterr() == (f"before\n{EXPECTED_IDS}between\na0 a1 b0 b1 ", "")
    assert (report.records, report.lost, report.ok, report.fault) == (120, 0, True, "")


def test_exception_in_the_with_block_still_dumps(device, capsys):
    def launch_and_raise():
        with device.attach(gridlog.Recorder()):
            device.launch("print_ids", 3, 40)
            raise KeyError

    with pytest.raises(KeyError):
        launch_and_raise()
    assert capsys.readouterr().out == EXPECTED_IDS


def test_finalized_recorder_dumps_and_allows_a_new_recorder(device, capsys):
    recorder = device.attach(gridlog.Recorder())
    device.launch("print_ids", 3, 40)
    with pytest.raises(gridlog.Error, match="already exists"):
        gridlog.Recorder()
    del recorder
    assert capsys.readouterr().out == EXPECTED_IDS
    gridlog.Recorder().close()


def test_methods_of_a_closed_recorder_raise(device):
    recorder = device.attach(gridlog.Recorder())
    recorder.close()
    with device.attach(gridlog.Recorder()) as next_recorder:
        recorder.close()
        for method in (recorder.dump, recorder.drain, recorder.snapshot, recorder.mark):
            with pytest.raises(gridlog.Error, match="closed"):
                method()
        assert next_recorder.dump().ok


def test_logger_receives_each_line_with_its_level_and_source_location(device, caplog):
    caplog.set_level(logging.DEBUG)
    with device.attach(gridlog.Recorder(logging.getLogger("kernels"), prefix="")) as recorder:
        assert not recorder.check_failed()
        device.launch("log_levels", 1, 1, 7)
        recorder.dump()
        assert recorder.check_failed()
    info, error = caplog.records
    assert (info.name, info.levelname, info.getMessage()) == ("kernels", "INFO", "100% of %s")
    assert (error.levelname, error.lineno) == ("ERROR", info.lineno + 1)
    assert error.filename in ("kernel.cu", "kernels.cu")
    assert error.getMessage().endswith("check failed: count == 0: count is 7")


def test_utf8_character_may_span_chunks_and_invalid_bytes_are_escaped(capture_launch):
    log = capture_launch("print_bytes", 1, 1, 100_000)
    log.write(stream := io.StringIO())
    assert stream.getvalue() == log.text() == "€" * 100_000 + r"\xff\xe2\x82"


def test_records_are_preserved_after_a_failed_write(device):
    closed_stream = io.StringIO()
    closed_stream.close()
    with device.attach(gridlog.Recorder()) as recorder:
        device.launch("print_ids", 3, 40)
        with pytest.raises(ValueError, match="closed file"):
            recorder.dump(closed_stream)
        with pytest.raises(TypeError, match="open text file"):
            recorder.dump("out.txt")
        assert recorder.drain().text() == EXPECTED_IDS


def test_failed_write_in_close_falls_back_to_the_process_stdout(device, capfd):
    recorder = device.attach(gridlog.Recorder(io.BytesIO()))
    device.launch("print_ids", 3, 40)
    with pytest.raises(TypeError, match="bytes-like"):
        recorder.close()
    assert capfd.readouterr().out == EXPECTED_IDS


def test_warnings_are_written_to_sys_stderr(capture_launch, capsys):
    assert capture_launch("print_long_string", 1, 1).report.cut_strings == 1
    assert (
        capsys.readouterr().err
        == "gridlog: warning: truncated 1 string at the limit of 4096 bytes\n"
    )


def test_settings_accept_python_values_and_environment_variables_override_them(
    capture_launch, tmp_path, monkeypatch
):
    path = tmp_path / "ü.glog"
    settings = {"ring_size": 1 << 20, "text": np.False_, "capture": path, "keep": None}
    assert len(capture_launch("print_ids", 3, 40, filter="Block 1", **settings)) == 40
    assert len(gridlog.load(path)) == 40
    monkeypatch.setenv("GRIDLOG_FILTER", "thread 0")
    assert len(capture_launch("print_ids", 3, 40, filter="block 1")) == 3


@pytest.mark.parametrize(
    ("settings", "expected_error"),
    [
        ({"ring_size": "tiny"}, 'ring_size is "tiny", but must be a size'),
        ({"ringsize": 1}, 'no setting "ringsize"; there are ring_size, placement'),
        ({"level": "\udcff"}, r'level is "\\xff"'),
        ({"capture": "a\0b"}, "NUL byte"),
        ({"capture": b"a"}, "capture is b'a'"),
    ],
)
def test_invalid_setting_raises_option_error(settings, expected_error):
    with pytest.raises(gridlog.OptionError, match=expected_error) as exception_info:
        gridlog.Recorder(**settings)
    assert isinstance(exception_info.value, ValueError)


def test_other_threads_run_during_synchronization(device):
    with device.attach(gridlog.Recorder()) as recorder:
        device.start_hang(recorder)
        snapshots = []

        def snapshot_and_release():
            time.sleep(0.2)
            snapshots.append(recorder.snapshot().text())
            device.release_hang()

        threading.Thread(target=snapshot_and_release).start()
        assert recorder.drain().text() == "waiting 0\nreleased 0\nwaiting 1\nreleased 1\n"
    assert snapshots == ["waiting 0\nwaiting 1\n"]


def test_concurrent_dumps_lose_no_records(device):
    out = io.StringIO()
    with device.attach(gridlog.Recorder(out)) as recorder:

        def launch_and_dump():
            for _ in range(10):
                device.launch("print_ids", 3, 40)
                recorder.dump()

        workers = [threading.Thread(target=launch_and_dump) for _ in range(4)]
        for worker in workers:
            worker.start()
        for worker in workers:
            worker.join()
    assert out.getvalue() == EXPECTED_IDS * 40


def test_concurrent_open_and_close_are_serialized(device):
    out, close_errors, deadline = io.StringIO(), [], time.monotonic() + 20

    def open_and_close():
        while len(close_errors) < 30 and time.monotonic() < deadline:
            time.sleep(0.001)  # prevents starvation of the other threads
            with contextlib.suppress(gridlog.Error):
                recorder = device.attach(gridlog.Recorder(out, ring_size="512K"))
                device.launch("print_phases", 1, 1)
                with ThreadPoolExecutor() as pool:
                    close_futures = [pool.submit(recorder.close) for _ in range(2)]
                close_errors.append([future.exception() for future in close_futures])

    with ThreadPoolExecutor() as pool:
        for future in [pool.submit(open_and_close) for _ in range(3)]:
            future.result()
    assert close_errors == [[None, None]] * max(len(close_errors), 30)
    assert out.getvalue() == "a0 b0 " * len(close_errors)


def test_close_during_a_write_is_deferred_until_the_write_completes(device):
    class ClosingStream(io.StringIO):
        def flush(self):
            recorder.close()

    recorder = device.attach(gridlog.Recorder(out := ClosingStream()))
    device.launch("print_ids", 3, 40)
    assert recorder.dump().records == 120
    assert out.getvalue() == EXPECTED_IDS
    gridlog.Recorder().close()


def test_keyboard_interrupt_in_a_write_discards_the_remaining_records_and_warns(device, capfd):
    class InterruptedStream(io.StringIO):
        def flush(self):
            raise KeyboardInterrupt

    with device.attach(gridlog.Recorder()) as recorder:
        device.launch("print_ids", 3, 40)
        with pytest.raises(KeyboardInterrupt):
            recorder.dump(InterruptedStream())
    assert capfd.readouterr() == ("", "gridlog: warning: stopped while printing 120 records\n")


def test_attach_and_mark_reject_unsupported_arguments(device):
    with device.attach(gridlog.Recorder()) as recorder:
        for argument in ("source", None, True, -1):
            with pytest.raises(TypeError, match="give a CuPy RawModule"):
                recorder.attach(argument)
        with pytest.raises(TypeError, match="must be a CUDA stream"):
            recorder.mark("a label")
