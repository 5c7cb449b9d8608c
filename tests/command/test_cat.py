"""The views of `gridlog cat`, and the behavior common to all subcommands."""

import os
import pty
import re
import subprocess
from pathlib import Path

import pytest
from file_format import FIXTURES


@pytest.mark.parametrize(
    "settings",
    [
        {"filter": "block 1 thread 3-40"},
        {"filter": "lane 1,5-9 file runs.cu", "table": "on"},
        {"level": "warn", "collapse": "on"},
        {"keep": "last 1 per thread", "prefix": "{warp}.{lane}"},
    ],
)
def test_view_flags_match_a_run_with_the_same_settings(gridlog, runs, record_capture, settings):
    record_capture("run.glog", "lines")
    flags = [
        f"--{name}" if value == "on" else f"--{name}={value}" for name, value in settings.items()
    ]
    assert gridlog("cat", "run.glog", *flags).stdout == runs("lines", **settings).stdout != b""


def test_flags_override_recorded_view_settings(gridlog, runs, record_capture):
    record_capture("run.glog", "lines", collapse="on", keep="first 1 per site")
    assert (
        gridlog("cat", "run.glog", "--no-collapse", "--keep", "all").stdout == runs("lines").stdout
    )


def test_filter_preserves_launch_numbers_and_warns_if_no_record_matches(gridlog, record_capture):
    record_capture("run.glog", "everything")
    assert gridlog("cat", "run.glog", "--level", "error").stdout_text.startswith(
        "[error] launch 3 block 0"
    )
    assert "excluded every record" in gridlog("cat", "run.glog", "--filter", "block 99").stderr_text


def test_thread_site_and_arrival_orders_permute_the_records(gridlog, record_capture):
    record_capture("run.glog", "sums")

    def get_coordinates(order):
        text = gridlog(
            "cat", "run.glog", "--order", order, "--prefix", "{line} {block} {thread}"
        ).stdout_text
        return [tuple(map(int, line.split()[:3])) for line in text.splitlines()]

    logical = get_coordinates("logical")
    assert len(logical) == 3 * 65
    assert (
        get_coordinates(" Thread") == sorted(logical, key=lambda row: (*row[1:], row[0])) != logical
    )
    assert get_coordinates("site") == sorted(logical) != logical
    assert sorted(get_coordinates("arrival")) == sorted(logical)


def test_site_order_merges_the_dumps_of_a_run(gridlog, record_capture):
    run_output = record_capture("run.glog", "everything")
    output = gridlog(
        "cat", "run.glog", "--order", "site", "--level", "info", "--prefix", "@{line}"
    ).stdout_text
    line_numbers = [int(digits) for digits in re.findall(r"^@(\d+) ", output, re.MULTILINE)]
    assert line_numbers[:-3] == sorted(line_numbers[:-3])
    assert "acc[10][1] = 0.1\n" in output
    assert b"acc: launch 2" in run_output


def test_cat_reads_a_capture_from_a_pipe_on_stdin(gridlog, record_capture):
    run_output = record_capture("run.glog", "flood", 100)
    assert gridlog("cat", "-", stdin=Path("run.glog").read_bytes()).stdout == run_output
    assert (
        gridlog("cat", "-", stdin=run_output).stderr_text
        == "gridlog: error: standard input: it is not a capture file\n"
    )


def test_cat_ignores_a_broken_pipe_and_reports_a_full_disk(gridlog, record_capture):
    record_capture("run.glog", "flood", 200)

    def run_in_shell(redirection):
        command_line = f"trap '' PIPE; '{gridlog.path}' cat run.glog {redirection}"
        return subprocess.run(command_line, shell=True, capture_output=True, check=False)

    assert (run_in_shell("| head -1").stdout, run_in_shell("| head -1").stderr) == (b"0 0 0\n", b"")
    assert run_in_shell("> /dev/full").returncode == 2
    assert b"No space left on device" in run_in_shell("> /dev/full").stderr


def test_color_is_used_only_on_a_terminal(gridlog, record_capture):
    record_capture("a.glog", "sums", 0)
    record_capture("b.glog", "sums", 1)

    def run_on_terminal(**variables):
        master_fd, slave_fd = pty.openpty()
        subprocess.run(
            [gridlog.path, "diff", "a.glog", "b.glog"],
            stdout=slave_fd,
            env=os.environ | variables,
            check=False,
        )
        return os.read(master_fd, 4096)

    assert b"\x1b[31m< " in run_on_terminal(TERM="xterm", NO_COLOR="")
    assert b"\x1b" not in run_on_terminal(TERM="xterm", NO_COLOR="1")
    assert "\x1b" not in gridlog("diff", "a.glog", "b.glog").stdout_text


@pytest.mark.parametrize("command", [[], ["cat"], ["diff"], ["status"], ["export"]])
def test_help_has_examples(gridlog, command):
    result = gridlog(*command, "--help")
    assert result.returncode == 0
    assert re.search(r"Examples:\n\$ \S", result.stdout_text)


def test_argument_parsing_tolerates_case_whitespace_and_float_suffixes(gridlog, record_capture):
    record_capture("run.glog", "everything")
    assert "launch 1:" in gridlog("Status", "run.glog", "--launch", " 01\r").stdout_text
    assert gridlog("diff", "run.glog", "run.glog", "--abs", " 1E-6f").returncode == 0
    assert gridlog("help").stdout_text == gridlog("--help").stdout_text


def test_exceeding_memory_and_disk_limits_is_reported_as_a_capacity_error(gridlog, record_capture):
    record_capture("run.glog", "flood", 200)
    result = gridlog("diff", "run.glog", "run.glog", memory_limit="512K", disk_limit=1)
    assert (result.returncode, result.stdout_text) == (2, "")
    assert "its records exceed memory_limit" in result.stderr_text


def test_version_flag_prints_the_version(gridlog):
    assert re.fullmatch(r"gridlog \d+\.\d+\.\d+\n", gridlog("--version").stdout_text)


@pytest.mark.parametrize(
    ("arguments", "expected_error"),
    [
        (["cat"], "FILE is required"),
        (["stat", "run.glog"], "stat is not cat, diff, status or export"),
        (["export", "run.glog", "-o", "run.tsv"], "does not end in .jsonl or .csv"),
        (
            ["diff", "run.glog", "run.glog", "--rel", "1%"],
            '--rel is "1%", but must be a number such as',
        ),
        (
            ["cat", "run.glog", "--filter", "blok 1"],
            '--filter is "blok 1", but must be a filter such as',
        ),
        (["cat", "run.glog", "--order", "time"], "one of logical, thread, site, arrival"),
        (["cat", "run.glog", "--order", "site", "--collapse"], "remove --order"),
        (["diff", "run.glog", "run.glog", "--ulps", "-1"], "must be an integer"),
        (["diff", "run.glog", "run.glog", "--abs", "nan"], "must be 0 or more"),
        (["diff", "-", "-"], "only once"),
        (["status", "run.glog", "--launch", "7"], "it has no launch 7"),
        (["export", "run.glog", "--format", "npy"], "needs an output directory"),
        (
            ["export", "run.glog", "--format", "csv", "-o", "run.glog"],
            "it is a capture file, so it is not replaced",
        ),
    ],
)
def test_usage_error_prints_one_line_and_exits_with_status_2(
    gridlog, record_capture, arguments, expected_error
):
    record_capture("run.glog", "steps")
    result = gridlog(*arguments)
    assert (result.returncode, result.stdout, result.stderr_text.count("\n")) == (2, b"", 1)
    assert expected_error in result.stderr_text


@pytest.mark.parametrize(
    ("terms", "line_count"),
    [("block (1,2) threadIdx.y 3-4", 32), ("blockIdx.x=3 thread 9", 4), ("thread (1,4,3)", 12)],
)
def test_a_coordinate_filter_selects_the_same_records_in_a_file(
    gridlog, record_capture, terms, line_count
):
    expected = record_capture("filtered.glog", "dimensions", filter=terms)
    assert expected.count(b"\n") == line_count
    record_capture("run.glog", "dimensions")
    for path in ("run.glog", "saved.glog"):
        assert gridlog("cat", path, "--filter", terms).stdout == expected


def test_a_coordinate_filter_rejects_a_file_without_launch_dimensions(gridlog):
    result = gridlog("cat", FIXTURES / "version-1.glog", "--filter", "blockIdx.x=1")
    assert (result.returncode, result.stdout_text) == (2, "")
    assert "has no launch dimensions" in result.stderr_text
