"""Files with one record in each dump, as a training loop writes them."""

import struct
from pathlib import Path

import pytest
from file_format import END, FLUSH, HEADER, PACKET, RUN, SITE, encode_entry, parse_entries

DUMP_COUNT = 30_000
# Far less than the dumps would need if a reader retained them.
LIMITS = {"memory_limit": "512K", "disk_limit": 1}


@pytest.fixture
def write_dumps(record_capture):
    """Writes a dump for each (device, launch, value), from a recorded `%u %u %u` packet."""
    record_capture("template.glog", "flood", 1, filter="block 0 thread 0")
    template_payloads = {
        kind: payload for _, kind, payload in parse_entries(Path("template.glog").read_bytes())
    }

    def write_file(path, dumps):
        data = [
            HEADER,
            encode_entry(RUN, template_payloads[RUN]),
            encode_entry(SITE, template_payloads[SITE]),
        ]
        for device, launch, value in dumps:
            packet = bytearray(template_payloads[PACKET])
            struct.pack_into("<Q", packet, 0, launch)
            struct.pack_into("<Ih", packet, 40, device, device)
            struct.pack_into("<I", packet, 56, value)
            data += [
                encode_entry(PACKET, packet),
                encode_entry(FLUSH, struct.pack("<Q24xI4x", launch, device)),
            ]
        Path(path).write_bytes(b"".join([*data, encode_entry(END, struct.pack("<Q", len(dumps)))]))

    return write_file


@pytest.mark.parametrize("device_count", [1, 2])
def test_diff_and_export_do_not_retain_earlier_dumps(gridlog, write_dumps, device_count):
    dumps = [(step % device_count, step, step) for step in range(DUMP_COUNT)]
    write_dumps("a.glog", dumps)
    # The same run on the next devices, with one value changed.
    write_dumps("b.glog", [(device + 1, step, step + (step == 2001)) for device, step, _ in dumps])
    result = gridlog("diff", "a.glog", "b.glog", **LIMITS)
    assert (result.returncode, result.stderr_text) == (1, "")
    assert f"launch {2001 // device_count} block 0" in result.stdout_text.splitlines()[0]
    assert (
        "1 changed, 0 only in a.glog, 0 only in b.glog; 30000 records compared"
        in result.stdout_text
    )

    result = gridlog("export", "a.glog", "--format", "csv", **LIMITS)
    assert (result.returncode, result.stderr_text) == (0, "")
    rows = [line.split(",") for line in result.stdout_text.splitlines()[1:]]
    assert [(int(row[2]), int(row[3]), int(row[-1])) for row in rows] == [
        (device, step // device_count, step) for device, step, _ in dumps
    ]


def test_a_launch_that_spans_two_dumps_gets_two_numbers(gridlog, write_dumps):
    write_dumps("run.glog", [(0, 5, 0), (0, 6, 1), (0, 6, 2), (0, 4, 3), (0, 7, 4)])
    rows = gridlog("export", "run.glog", "--format", "csv").stdout_text.splitlines()[1:]
    assert [(row.split(",")[3], row[-1]) for row in rows] == [(str(i), str(i)) for i in range(5)]


def test_keep_last_applies_per_dump_and_keep_first_per_run(gridlog, write_dumps):
    write_dumps("run.glog", [(0, step, step) for step in range(3)])
    assert (
        gridlog("cat", "run.glog", "--keep", "last 1 per site").stdout_text
        == "0 0 0\n0 0 1\n0 0 2\n"
    )
    assert gridlog("cat", "run.glog", "--keep", "first 1 per site").stdout_text == "0 0 0\n"
