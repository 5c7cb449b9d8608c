"""Parses each export format with the standard library, NumPy and pandas."""

import csv
import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from file_format import FIXTURES


@pytest.fixture(autouse=True)
def capture_file(record_capture):
    record_capture("run.glog", "everything")


def export_json_rows(gridlog, path, *flags):
    result = gridlog("export", path, *flags)
    assert (result.returncode, result.stderr_text) == (0, "")
    return [
        json.loads(line, parse_constant=pytest.fail) for line in result.stdout.decode().splitlines()
    ]


def export_csv_rows(gridlog, *flags):
    assert gridlog("export", "run.glog", "-o", "run.csv", *flags).returncode == 0
    with open("run.csv", newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file, strict=True))


def test_json_has_each_record_with_its_coordinates(gridlog):
    rows = export_json_rows(gridlog, "run.glog", "--filter", "block 1 thread 2")
    assert [(row["launch"], row["sequence"], row.get("key")) for row in rows] == [
        *[(0, sequence, None) for sequence in range(4)],
        (1, 0, 15),
    ]
    del rows[1]["file"], rows[1]["line"], rows[1]["device"]
    assert rows[1] == {
        "rank": 0,
        "recorder": 0,
        "launch": 0,
        "block": 1,
        "thread": 2,
        "sequence": 1,
        "level": "info",
        "format": "i, half",
        "names": ["i", "half"],
        "types": ["uint32", "float32"],
        "values": [42, 21.0],
        "message": "i=42 half=21",
    }


def test_json_preserves_every_value_exactly(gridlog):
    values = [row["values"] for row in export_json_rows(gridlog, "run.glog") if row["launch"] == 3]
    assert values[0] == [str(-(2**63)), str(2**64 - 1), 2**52, str(2**128 - 1)]
    assert repr(values[1]) == repr([float(np.float32(0.1)), 1.0, -0.0, "NaN", "-Infinity"])
    assert values[2] == ['café "a,b"\n', {"hex": "ff5c"}, "", None]
    assert values[3] == [True, "c", [1, -2, 3], [7, 0.5], "0x1000"]
    assert values[6] == ["π", 0, 3, 4]


def test_json_exports_cuda_specific_types(gridlog):
    row = [
        json_row
        for json_row in export_json_rows(gridlog, FIXTURES / "version-1.glog")
        if json_row["launch"] == 3
    ][-1]
    assert row["values"] == [1.5, -3, 448, 0.25, [1, 2], [1, -2]]
    assert row["types"] == [
        "float16",
        "bfloat16",
        "float8_e4m3",
        "float8_e5m2",
        "vector<int32>",
        "complex<float32>",
    ]


def test_csv_has_the_same_records_as_json_with_a_column_for_each_name(gridlog):
    rows = export_csv_rows(gridlog)
    coordinate_columns = ["recorder", "launch", "block", "thread", "sequence"]
    assert [[int(row[name]) for name in coordinate_columns] for row in rows] == [
        [row[name] for name in coordinate_columns] for row in export_json_rows(gridlog, "run.glog")
    ]
    assert len({tuple(row[name] for name in coordinate_columns) for row in rows}) == len(rows)
    assert all(None not in row and None not in row.values() for row in rows)
    dump_values = np.array([[row["i"], row["half"]] for row in rows if row["i"]], dtype=float)
    assert dump_values[:60].tolist() == [[i, i / 2] for i in range(0, 120, 2)]


def test_csv_preserves_numbers_and_escapes_formulas(gridlog):
    rows = [row for row in export_csv_rows(gridlog) if row["launch"] == "3"]
    values = [[row[f"value{i}"] for i in range(1, 6)] for row in rows]
    assert values[0] == [f"'{-(2**63)}", f"'{2**64 - 1}", str(2**52), f"'{2**128 - 1}", ""]
    assert repr(list(map(float, values[1]))) == repr(
        [float(np.float32(0.1)), 1.0, -0.0, np.nan, -np.inf]
    )
    assert values[2][:2] == ['café "a,b"\n', r"\xff\x5c"]
    assert values[4] == ["'=1+1", "'+2", "'-3", "' @x", "''y"]
    assert rows[4]["message"].startswith("'=1+1")
    assert (rows[5]["'-triple[0]"], rows[5]["triple[1]"]) == ("-1", "-2")


def test_pandas_rounds_no_integer_in_a_sparse_csv_column(gridlog, record_capture):
    record_capture("run.glog", "large-integers")
    assert gridlog("export", "run.glog", "-o", "run.csv").returncode == 0
    frame = pd.read_csv("run.csv")
    for name in ("large", "key"):
        assert [int(cell.removeprefix("'")) for cell in frame[name].dropna()] == [2**53 + 1] * 2


def test_a_csv_file_for_each_site_round_trips_through_pandas(gridlog, record_capture):
    assert record_capture("run.glog", "large-integers").splitlines()[1] == b"-1"
    result = gridlog("export", "run.glog", "run.glog", "--by-site", "-o", "out/tables")
    assert (result.returncode, result.stderr_text) == (0, "")
    paths = [line.partition(": ")[0] for line in result.stdout_text.splitlines()]
    assert sorted(paths) == sorted(map(str, Path("out/tables").iterdir()))
    info_frame, printf_frame, dump_frame = map(pd.read_csv, paths)
    assert dump_frame["large"].tolist() == dump_frame["key"].tolist() == [2**53 + 1] * 4
    assert info_frame[["value1", "value2"]].dtypes.tolist() == [np.uint64, np.float64]
    assert info_frame["value1"].tolist() == [2**64 - 1] * 4
    assert printf_frame["value1"].tolist() == [2**32 - 1, 0] * 2
    assert printf_frame["thread"].tolist() == [0, 1] * 2


def test_by_site_requires_an_output_directory(gridlog):
    result = gridlog("export", "run.glog", "--by-site")
    assert (result.returncode, result.stdout_text) == (2, "")
    assert "into a directory" in result.stderr_text


def test_npy_export_preserves_the_element_type_of_tiles(gridlog):
    result = gridlog("export", "run.glog", "--format", "NPY", "-o", "out/tiles")
    assert result.returncode == 0
    assert (
        result.stdout_text.splitlines()[0]
        == "out/tiles/acc_launch_2_block_0_step_0.npy: acc, 3 x 4 from [10][0]"
    )
    arrays = {
        path.name.replace("_launch_2_block_0_step_0", ""): np.load(path)
        for path in Path("out").rglob("*.npy")
    }
    assert sorted(arrays) == [
        "_ids.holes.npy",
        "_ids.npy",
        "acc.npy",
        "clash.conflicts.npy",
        "clash.npy",
    ]
    np.testing.assert_array_equal(
        arrays["acc.npy"], np.arange(12, dtype="f4").reshape(3, 4) / 10, strict=True
    )
    ids = np.ma.array(arrays["_ids.npy"], mask=arrays["_ids.holes.npy"])
    assert ids.ravel().tolist() == [None if i == 5 else 2**63 - 1 - i for i in range(12)]
    assert arrays["clash.conflicts.npy"].tolist() == [[True]]


def test_tiles_with_the_same_name_do_not_overwrite_each_other(gridlog):
    assert (
        gridlog(
            "export", "run.glog", "run.glog", "--format", "npy", "-o", "tiles"
        ).stdout_text.count("\n")
        == 6
    )
    assert len(list(Path("tiles").glob("rank_0_acc*"))) == 2
