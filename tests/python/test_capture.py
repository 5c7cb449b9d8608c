import gc
import subprocess
import sysconfig
from pathlib import Path

import gridlog
import numpy as np
import pytest

FIXTURES = Path(__file__).parents[1] / "fixtures"


@pytest.mark.parametrize("name", ["version-1", "version-1-saved", "version-1-printf"])
def test_package_and_command_read_released_files(name):
    path = FIXTURES / f"{name}.glog"
    expected = path.with_suffix(".txt").read_bytes()
    log = gridlog.load(path)
    assert log.text() == expected.decode(errors="backslashreplace")
    command = Path(sysconfig.get_path("scripts")) / "gridlog"
    assert subprocess.run([command, "cat", path], capture_output=True).stdout == expected


@pytest.mark.parametrize("name", ["version-1", "version-1-printf"])
def test_columns_and_places_match_the_records(name):
    log = gridlog.load(FIXTURES / f"{name}.glog")
    assert sum(len(log.places(site)["thread"]) for site in log.sites) == len(log) > 0
    for site in log.sites:
        records = [record for record in log if record.site == site]
        for index, column in enumerate(log.columns(site).values()):
            for cell, record in zip(column, records, strict=True):
                np.testing.assert_equal(cell, record.args[index])
        for field, column in log.places(site).items():
            assert column.tolist() == [getattr(record, field) for record in records]


def test_record_remains_valid_after_its_capture_is_unreferenced(capture_launch):
    record = list(capture_launch("log_loop", 2, 3, 1))[-2]
    gc.collect()
    assert (record.launch, record.block, record.thread, record.sequence) == (0, 1, 2, 4)
    assert (record.args, record.key, record.message) == ((5, 2, 5.5), 0, "thread=5 step=2 x=5.5")
    assert record.text == "[info] launch 0 block 1 thread 2: thread=5 step=2 x=5.5\n"
    assert (record.site.names, record.site.level) == (["thread", "step", "x"], "info")


@pytest.mark.parametrize("settings", [{}, {"memory_limit": "512KiB"}], ids=["in_memory", "spilled"])
def test_columns_are_in_logical_order(capture_launch, settings):
    log = capture_launch("log_loop", 100, 200, 1, **settings)
    thread, step = np.divmod(np.arange(60_000), 3)
    columns = log.columns("thread, step, x")
    assert [column.dtype for column in columns.values()] == [np.int32, np.int32, np.float32]
    np.testing.assert_equal(columns, {"thread": thread, "step": step, "x": thread + step / 4})
    coordinates = log.places("thread, step, x")
    np.testing.assert_equal(coordinates["block"] * 200 + coordinates["thread"], thread)
    np.testing.assert_equal(coordinates["sequence"], step * (1 + thread % 2))
    np.testing.assert_equal(log.columns("odd"), {"value1": thread[thread % 2 == 1]})


def test_columns_apply_the_keep_setting_and_are_sorted_by_key(capture_launch):
    log = capture_launch("log_keys", 1, 5, keep="first 3 per site")
    np.testing.assert_equal(log.columns(), {"thread": [4, 3, 2], "thread_": [4, 3, 2]})
    assert log.places()["key"].tolist() == [-4, -3, -2]


def test_each_type_has_a_python_value_and_a_column(capture_launch):
    log = capture_launch("log_types", 1, 2)
    first, second = (record.args for record in log)
    assert first[:6] == (-(2**40), 2**64 - 1, 1 / 3, True, "a", "zero")
    assert second[3:] == (False, "b", None, (1.5, 2.0), ((1, 1), (2, 3)), (2, 3), (1, "b"), 0)
    columns = log.columns()
    assert " ".join(column.dtype.str for column in columns.values()) == (
        "<i8 <u8 <f8 |b1 |O |O <f4 <i4 |O |O <u8"
    )
    assert columns["matrix"].shape == (2, 2, 2)
    assert columns["row_span"].tolist() == [(2,), (2, 3)]


def test_site_is_selected_by_format_or_source_location(capture_launch):
    log = capture_launch("log_loop", 1, 2)
    dump_site, printf_site = log.sites
    location = f"{Path(printf_site.file).name}:{printf_site.line}"
    for selector in (
        printf_site,
        "odd %d\n",
        " odd%d",
        "odd",
        location,
        f"{printf_site.file}:{printf_site.line}",
    ):
        assert list(log.columns(selector)) == ["value1"]
    assert list(log.columns(dump_site)) == ["thread", "step", "x"]
    for selector, expected_error in (
        (None, "2 sites have records"),
        ("d", "2 sites match"),
        ("z", "0 sites"),
    ):
        with pytest.raises(LookupError, match=expected_error):
            log.columns(selector)


def test_tiles_are_arrays_in_output_order(capture_launch):
    log = capture_launch("log_tiles", 2, 6)
    headings = [tile.heading for tile in log.tiles()]
    assert headings == sorted(headings, key=log.text().index)
    assert [tile.name for tile in log.tiles()] == ["acc", "owner"] * 2
    tile = log.tiles("acc")[1]
    np.testing.assert_equal(np.asarray(tile), [[1, 1.5, 2], [2.5, np.nan, 3.5]])
    assert (tile.origin, tile.values.dtype, tile.conflicts.any()) == ((10, 0), np.float32, False)
    np.testing.assert_equal(tile.holes, np.isnan(tile.values))
    assert log.tiles("owner")[0].conflicts.tolist() == [[True, True]]


def test_a_saved_capture_is_compared_with_a_later_run(capture_launch, tmp_path):
    capture_launch("log_loop", 1, 4, 1).save(tmp_path / "golden.glog")
    golden = gridlog.load(str(tmp_path / "golden.glog"))
    assert golden.diff(capture_launch("log_loop", 1, 4, 1)).same
    changed = capture_launch("log_loop", 1, 4, 2)
    comparison = golden.diff(changed)
    assert (comparison.compared, comparison.different, comparison.differs) == (18, 8, True)
    assert comparison.text.startswith("first difference: launch 0 block 0 thread 0 sequence 1")
    assert golden.diff(changed, absolute=0.5).same
    with pytest.raises(TypeError, match=r"use \.same"):
        bool(comparison)
    with pytest.raises(gridlog.OptionError):
        golden.diff(changed, relative=-1)


def test_invalid_files_raise_or_warn_with_the_cause(tmp_path, capsys):
    with pytest.raises(OSError, match=r"absent\.glog"):
        gridlog.load(tmp_path / "absent.glog")
    with pytest.raises(gridlog.FileError, match="not a capture file"):
        gridlog.load(FIXTURES / "version-1.txt")
    (tmp_path / "truncated.glog").write_bytes((FIXTURES / "version-1.glog").read_bytes()[:-100])
    assert not gridlog.load(tmp_path / "truncated.glog").report.ok
    assert "truncated.glog: incomplete" in capsys.readouterr().err
