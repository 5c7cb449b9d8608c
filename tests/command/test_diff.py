import re
from pathlib import Path

import pytest


@pytest.fixture
def run_diff(gridlog, record_capture):
    """Returns the exit status, and stdout with line numbers and padding normalized."""

    def diff_scenarios(first_scenario, second_scenario, *flags):
        record_capture("a.glog", *first_scenario)
        record_capture("b.glog", *second_scenario)
        result = gridlog("diff", "a.glog", "b.glog", *flags)
        return result.returncode, re.sub(
            r"(?<=\S) +", " ", re.sub(r"runs\.cu:\d+", "runs.cu:N", result.stdout_text)
        )

    return diff_scenarios


def test_pointers_are_compared_only_with_the_pointers_flag(run_diff):
    assert run_diff(["sums"], ["sums"]) == (0, "identical: 195 records\n")
    status, text = run_diff(["sums"], ["sums"], "--pointers")
    assert status == 1
    assert re.search(r"  address: 0x\w+ and 0x\w+\n", text)


def test_the_first_difference_is_the_one_before_the_barrier(run_diff):
    status, text = run_diff(["sums", 0], ["sums", 3])
    assert status == 1
    assert re.sub(r"0x\w+", "P", text) == (
        "first difference: launch 0 block 1 thread 35 sequence 0\n"
        "< runs.cu:N: address=P partial=1\n"
        "> runs.cu:N: address=P partial=1.0000004\n"
        "  partial: 1 and 1.0000004, 3 ULPs apart (3.58e-07)\n"
        "\n"
        "site compared different missing extra most ULPs\n"
        "runs.cu:N 192 1 0 0 3\n"
        "runs.cu:N 3 1 0 0 3\n"
        "\n"
        "different: 2 changed, 0 only in a.glog, 0 only in b.glog; 195 records compared\n"
    )


@pytest.mark.parametrize(
    ("flag", "passing_tolerance", "failing_tolerance"),
    [("--ulps", 3, 2), ("--abs", 3.6e-7, 3.5e-7), ("--rel", 3.6e-7, 3.5e-7)],
)
def test_difference_passes_only_within_the_tolerance(
    run_diff, flag, passing_tolerance, failing_tolerance
):
    expected_text = "within tolerance: 195 records, with 2 numbers not exactly equal\n"
    assert run_diff(["sums", 0], ["sums", 3], flag, passing_tolerance) == (0, expected_text)
    assert run_diff(["sums", 0], ["sums", 3], flag, failing_tolerance)[0] == 1


def test_missing_and_extra_records_are_counted_for_their_site_even_if_it_moved(run_diff):
    assert run_diff(["steps", 1], ["moved", 1]) == (0, "identical: 10 records\n")
    assert run_diff(["steps", 1], ["moved", 3]) == (
        1,
        (
            "first difference: launch 0 block 0 thread 1 sequence 1\n"
            "< runs.cu:N: one more\n"
            "> no record\n"
            "\n"
            "site compared different missing extra most ULPs\n"
            "runs.cu:N 8 0 0 0 -\n"
            "runs.cu:N 0 0 2 2 -\n"
            "\n"
            "different: 0 changed, 2 only in a.glog, 2 only in b.glog; 8 records compared\n"
        ),
    )


def test_keys_align_launches_of_different_shapes(run_diff):
    assert run_diff(["keyed", 2], ["keyed", 5]) == (0, "identical: 100 records\n")
    assert run_diff(["keyed", 2], ["keyed", 5], "--by", "thread")[0] == 1
    assert run_diff(["shared-key", 0], ["shared-key", 2]) == (0, "identical: 2 records\n")


def test_records_without_a_key_are_aligned_by_thread_among_keyed_records(run_diff):
    text = run_diff(["mixed", 3], ["mixed", 5])[1]
    assert text.startswith("first difference: launch 0 block 0 thread 3 sequence 0\n")
    assert text.endswith(
        "different: 0 changed, 1 only in a.glog, 1 only in b.glog; 8 records compared\n"
    )


def test_every_value_type_compares_equal_to_itself(run_diff):
    status, text = run_diff(["everything"], ["everything"])
    assert (status, text[:10]) == (0, "identical:")


def test_records_omitted_from_the_text_are_compared(gridlog, record_capture):
    for ulps in (0, 1):
        assert b"1.0000001" not in record_capture(
            f"{ulps}.glog", "sums", ulps, keep="first 1 per site"
        )
    assert "different: 2 changed" in gridlog("diff", "0.glog", "1.glog").stdout_text


def test_an_incomplete_file_is_never_identical(gridlog, record_capture):
    record_capture("a.glog", "steps")
    Path("b.glog").write_bytes(Path("a.glog").read_bytes()[:-1])
    for paths in (["a.glog", "b.glog"], ["b.glog", "a.glog"]):
        result = gridlog("diff", *paths)
        assert (result.returncode, result.stdout_text) == (
            2,
            "undecided: no difference in 10 records\nb.glog is incomplete\n",
        )


def test_file_with_lost_records_is_never_identical(gridlog, runs):
    runs("flood", 500, capture="a.glog", ring_size="512K", placement="device")
    result = gridlog("diff", "a.glog", "a.glog")
    assert result.returncode == 2
    assert re.match(r"undecided: .*\na.glog lost \d+ records\n", result.stdout_text)


def test_the_reduction_sample_differs_only_in_its_totals(gridlog, get_sample):
    for name in "ab":
        assert get_sample("reduction")(capture=f"{name}.glog", text="off").returncode == 0
    text = gridlog("diff", "a.glog", "b.glog").stdout_text
    assert text.startswith("first difference: launch 1 block 0")
    assert re.search(r"reduction.cu:\d+ +16384 +0 +0 +0 +-\n", text)
    assert gridlog("diff", "a.glog", "b.glog", "--rel", "1e-4").returncode == 0
