import re

from conftest import HANG_STATUS_FRAGMENTS


def get_status(gridlog, *flags):
    return re.sub(r"\.cu:\d+", ".cu:N", gridlog("status", "run.glog", *flags).stdout_text)


def test_status_of_a_hang_lists_last_records_and_warps_without_records(
    gridlog, runs, start_hung_program
):
    process = start_hung_program(runs, ["hang"], *HANG_STATUS_FRAGMENTS)
    expected = """launch 0: 5 blocks of 3 warps, by their last record

          1 warp  runs.cu:N: stuck
                  block 1 warp 1 (of a split warp, lanes 16-31)
         2 warps  runs.cu:N: thread 0 has begun
                  blocks 0-1 warp 0
         2 warps  runs.cu:N: thread 32 has begun
                  blocks 0-1 warp 1 (of a split warp, lanes 0-15)

never reported:
         2 warps  blocks 0-1 warp 2
        3 blocks  blocks 2-4
"""
    assert get_status(gridlog) == "run.glog: its program is running\n" + expected
    process.kill()
    process.wait()
    assert get_status(gridlog) == "run.glog: its program did not end normally\n" + expected


def test_status_shows_the_last_launch_or_the_requested_one(gridlog, record_capture):
    record_capture("run.glog", "everything")
    assert get_status(gridlog).startswith(
        "run.glog: its program has ended\nrecorder 1 launch 0: 1 block of 1 warp,"
    )
    assert "launch 1: 2 blocks of 2 warps" in get_status(gridlog, "--launch", 1)
    assert get_status(gridlog).endswith("every warp has reported\n")


def test_different_messages_of_one_site_form_one_group(gridlog, record_capture):
    record_capture("run.glog", "flood", 2, filter="block 1-3")
    text = get_status(gridlog)
    assert "6 warps  runs.cu:N: such as 1 0 1\n                  blocks 1-3 warps 0-1\n" in text
    assert text.endswith("or left out by the run's filter or level:\n         1 block  block 0\n")


def test_group_list_is_truncated_to_one_screen_without_the_all_flag(gridlog, record_capture):
    record_capture("run.glog", "scattered")
    assert get_status(gridlog).count("\n") < 24
    assert "...  5 more groups; --all shows them" in get_status(gridlog)
    assert get_status(gridlog, "--all").count("1 warp  ") == 12


def test_status_reports_a_run_without_records(gridlog, record_capture):
    record_capture("run.glog", "none")
    assert get_status(gridlog) == "run.glog: its program has ended\nno kernel has logged\n"


def test_status_of_the_deadlock_sample_lists_the_blocked_warps(
    gridlog, get_sample, start_hung_program
):
    start_hung_program(get_sample("deadlock"), [], " 8 warps", " 16 warps", "168 warps")
    assert get_status(gridlog) == (
        """run.glog: its program is running
launch 0: 64 blocks of 4 warps, by their last record

         8 warps  deadlock.cu:N: waiting for the producer
                  blocks 5-61 step 8 warp 1
        16 warps  deadlock.cu:N: at the barrier
                  blocks 5-61 step 8 warps 0,2
       168 warps  deadlock.cu:N: done
                  blocks 0-4,6-12,14-20,22-28,30-36,38-44,46-52,54-60,62-63 warps 0-2

never reported:
        64 warps  blocks 0-63 warp 3
"""
    )
