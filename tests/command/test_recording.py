"""The capture file that a running program writes."""

import re
import resource
import signal
from pathlib import Path

import pytest
from conftest import HANG_STATUS_FRAGMENTS


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"collapse": "on", "prefix": "{file}"},
        {"keep": "last 2 per site", "table": "on"},
        {"keep": "first 5 per site", "tile_cells": 4},
        {"filter": "block 0 lane 0-3", "level": "info"},
    ],
)
def test_cat_reproduces_the_run_output_across_dumps_and_recorders(
    gridlog, record_capture, settings
):
    run_output = record_capture("run.glog", "everything", **settings)
    result = gridlog("cat", "run.glog", prefix="ignored", filter="block 9")
    assert run_output.count(b"\n") > 20
    assert (result.stdout, result.returncode, result.stderr_text) == (run_output, 0, "")


def test_text_off_suppresses_output_and_requires_a_capture_file(gridlog, runs, record_capture):
    assert record_capture("run.glog", "lines", text="Off ") == b""
    assert gridlog("cat", "run.glog").stdout == runs("lines").stdout
    assert "GRIDLOG_CAPTURE names no file" in runs("lines", text="off").stderr_text


def test_exit_completes_the_file_and_a_new_run_replaces_it(gridlog, record_capture):
    record_capture("run.glog", "lines")
    run_output = record_capture("run.glog", "exit")
    result = gridlog("cat", "run.glog")
    assert (result.stdout, result.returncode) == (run_output, 0)


def test_saved_capture_preserves_launch_numbers(gridlog, runs):
    run_output = runs("saved").stdout
    assert run_output.startswith(b"[info] launch 1 block 0 thread 0: start\n")
    assert gridlog("cat", "saved.glog").stdout == run_output


@pytest.mark.parametrize("variable", ["OMPI_COMM_WORLD_RANK", "SLURM_PROCID", "RANK"])
def test_each_rank_writes_its_own_file_and_cat_sorts_by_rank(gridlog, record_capture, variable):
    outputs = {
        rank: record_capture("run.{rank}.glog", "steps", rank % 4, **{variable: rank})
        for rank in (2, 11)
    }
    assert gridlog("cat", "run.11.glog", "run.2.glog").stdout == outputs[2] + outputs[11]


def test_capture_path_tolerates_quotes_whitespace_tilde_and_placeholder_case(
    record_capture, tmp_path
):
    record_capture(
        ' "~/My Run.{ Rank }.{PID}.glog"\r', "steps", HOME=tmp_path, RANK=" 3", SLURM_PROCID=0
    )
    assert [re.sub(r"\.\d\d+\.", ".PID.", path.name) for path in tmp_path.glob("*.glog")] == [
        "My Run.3.PID.glog"
    ]


@pytest.mark.parametrize(
    ("path", "expected_error"),
    [
        ("run.%p.glog", "%p is not expanded"),
        ("run.${RANK}.glog", "${RANK} is not expanded"),
        ("run.{node}.glog", "{node} is not rank, pid or host"),
        ("1", "not a switch"),
        ("-", "cannot be written to stdout"),
        ("absent/run.glog", "absent/run.glog: No such file or directory"),
        (".", "Is a directory"),
        ("/dev/null", "must be a regular file"),
        ("kernel.cu", "kernel.cu: it is not a capture file, so it is not replaced"),
    ],
)
def test_invalid_capture_path_is_rejected_and_no_file_is_overwritten(runs, path, expected_error):
    Path("kernel.cu").write_text("int")
    result = runs("steps", capture=path)
    assert (result.returncode, result.stdout) == (1, b"")
    assert expected_error in result.stderr_text
    assert Path("kernel.cu").read_text() == "int"


def test_a_file_has_one_writer_and_is_incomplete_after_a_kill(gridlog, runs, start_hung_program):
    process = start_hung_program(runs, ["hang"], *HANG_STATUS_FRAGMENTS)
    assert "already writing it" in runs("steps", capture="run.glog").stderr_text
    assert "still running" in gridlog("cat", "run.glog").stderr_text
    process.kill()
    process.wait()
    result = gridlog("cat", "run.glog")
    assert result.stdout_text.count("stuck") == 16
    assert result.returncode == 1
    assert "run.glog: incomplete: its program did not exit normally" in result.stderr_text


def test_full_disk_leaves_complete_records_and_reenables_text(gridlog, runs):
    def limit_file_size():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (100_001, 100_001))

    expected_output = runs("flood", 100).stdout
    result = runs("flood", 100, capture="run.glog", text="off", preexec_fn=limit_file_size)
    assert (result.stdout, result.returncode) == (expected_output, 2)
    assert result.stderr_text.count("run.glog: File too large; the capture is incomplete") == 1
    cat_result = gridlog("cat", "run.glog")
    assert 1000 < cat_result.stdout_text.count("\n") < 25_600
    assert set(cat_result.stdout.splitlines()) < set(expected_output.splitlines())
    assert cat_result.returncode == 1
    assert "incomplete" in cat_result.stderr_text


def test_spilled_log_has_the_same_output_and_leaves_no_temporary_file(
    gridlog, runs, record_capture, tmp_path
):
    (spill_directory := tmp_path / "spill").mkdir()
    spill_settings = {"memory_limit": "512K", "spill_folder": spill_directory}
    expected_output = runs("flood", 500).stdout
    assert record_capture("run.glog", "flood", 500, **spill_settings) == expected_output
    assert gridlog("cat", "run.glog", **spill_settings).stdout == expected_output
    assert (
        gridlog("diff", "run.glog", "run.glog", **spill_settings).stdout_text
        == "identical: 128000 records\n"
    )
    assert list(spill_directory.iterdir()) == []


def test_failed_spill_counts_lost_records_and_the_capture_is_complete(gridlog, runs):
    result = runs("flood", 500, capture="run.glog", memory_limit="512K", TMPDIR="absent")
    lost_count = int(
        re.search(
            r"lost (\d+) records: memory_limit and disk_limit were reached", result.stderr_text
        )[1]
    )
    assert "cannot spill to a temporary file in absent: No such file" in result.stderr_text
    assert result.stdout_text.count("\n") + lost_count == 128_000
    cat_result = gridlog("cat", "run.glog")
    assert (cat_result.stdout_text.count("\n"), cat_result.returncode) == (128_000, 0)


def test_forked_child_does_not_lock_the_file_against_the_next_recorder(gridlog, record_capture):
    run_output = record_capture("run.glog", "fork")
    assert gridlog("cat", "run.glog").stdout == run_output != b""


def test_misspelled_variable_warns_with_a_suggestion(runs):
    result = runs("flood", 1, filtre="thread 0", root="/opt")
    assert result.stderr_text == (
        "gridlog: warning: GRIDLOG_FILTRE is not a setting, and is ignored; "
        "did you mean GRIDLOG_FILTER?\n"
    )
