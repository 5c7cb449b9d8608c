"""Capture files from earlier releases, and truncated, corrupted or invalid files."""

import random
import struct
from pathlib import Path

import pytest
from file_format import (
    END,
    FIXTURES,
    HEADER,
    PACKET,
    SITE,
    count_records,
    encode_entry,
    parse_entries,
)

RELEASED_FILE = FIXTURES / "version-1.glog"
COMMANDS = [["cat"], ["status"], ["export"], ["diff", RELEASED_FILE]]


def export_bytes(gridlog, data):
    Path("run.glog").write_bytes(data)
    return gridlog("export", "run.glog")


@pytest.mark.parametrize(
    ("name", "status"), [("version-1", 0), ("version-1-saved", 1), ("version-1-printf", 0)]
)
def test_released_file_is_read_completely(gridlog, name, status):
    result = gridlog("cat", FIXTURES / f"{name}.glog")
    assert (result.stdout, result.returncode) == ((FIXTURES / f"{name}.txt").read_bytes(), status)
    assert ("CUDA_ERROR_LAUNCH_FAILED" in result.stderr_text) == (status == 1)


def test_new_file_matches_the_documented_format(record_capture):
    run_output = record_capture("run.glog", "lines")
    data = Path("run.glog").read_bytes()
    file_entries = parse_entries(data)
    assert (
        HEADER + b"".join(encode_entry(kind, payload) for _, kind, payload in file_entries) == data
    )
    assert sum(
        count_records(payload) for _, kind, payload in file_entries if kind == PACKET
    ) == run_output.count(b"\n")
    assert file_entries[-1][1:] == (END, struct.pack("<Q", run_output.count(b"\n")))


@pytest.mark.parametrize("command", COMMANDS)
@pytest.mark.parametrize(
    ("content", "expected_error"),
    [
        (None, "No such file or directory"),
        ("directory", "it is a directory, not a capture file"),
        (b"", "it is empty"),
        (b"block 0 thread 0\n", "it is not a capture file"),
        (HEADER[:11], "it is truncated before its first record"),
        (
            HEADER[:8] + struct.pack("<II", 2, 0xFFFFFFFD),
            "it has format version 2, and this gridlog reads up to 1; upgrade it",
        ),
    ],
)
def test_unreadable_file_prints_one_error_line(gridlog, command, content, expected_error):
    if content is not None:
        Path("x.glog").mkdir() if content == "directory" else Path("x.glog").write_bytes(content)
    result = gridlog(*command, "x.glog")
    assert (result.returncode, result.stdout, result.stderr_text) == (
        2,
        b"",
        f"gridlog: error: x.glog: {expected_error}\n",
    )


def test_truncated_file_yields_every_complete_packet(gridlog):
    data = RELEASED_FILE.read_bytes()
    for size in random.Random(1).sample(range(len(HEADER), len(data)), 40):
        result = export_bytes(gridlog, data[:size])
        complete_packets = [
            payload
            for offset, kind, payload in parse_entries(data)
            if kind == PACKET and offset + 12 + len(payload) <= size
        ]
        assert result.stdout_text.count("\n") == sum(map(count_records, complete_packets))
        assert result.returncode == 1
        assert "incomplete" in result.stderr_text


@pytest.mark.parametrize("corruption", ["flip", "insert", "remove"])
def test_corruption_loses_only_the_affected_packet(gridlog, corruption):
    data = RELEASED_FILE.read_bytes()
    record_count = export_bytes(gridlog, data).stdout_text.count("\n")
    rng = random.Random(2)
    for offset, kind, payload in rng.sample(parse_entries(data)[:-1], 40):
        byte_offset = offset + rng.randrange(1, 8 + len(payload) // 2)
        replacements = {
            "flip": bytes([data[byte_offset] ^ 0x10]),
            "insert": b"\xe7G\r" + data[byte_offset : byte_offset + 1],
            "remove": b"",
        }
        result = export_bytes(
            gridlog, data[:byte_offset] + replacements[corruption] + data[byte_offset + 1 :]
        )
        lost_count = count_records(payload) if kind == PACKET else 0
        assert result.stdout_text.count("\n") == record_count - lost_count
        assert result.returncode == 1
        assert f"at offset {offset}\n" in result.stderr_text
        assert (f"lost {lost_count} record" in result.stderr_text) == (lost_count != 0)


def test_removed_packet_entry_is_reported_as_lost_records(gridlog):
    data = RELEASED_FILE.read_bytes()
    offset, _, payload = next(
        file_entry for file_entry in parse_entries(data) if file_entry[1] == PACKET
    )
    result = export_bytes(gridlog, data[:offset] + data[offset + 12 + len(payload) :])
    assert result.returncode == 1
    assert f"lost {count_records(payload)} record" in result.stderr_text


def test_duplicate_entry_and_missing_end_entry_of_an_earlier_recorder_are_reported(gridlog):
    data = RELEASED_FILE.read_bytes()
    offset, _, payload = next(
        file_entry for file_entry in parse_entries(data) if file_entry[1] == PACKET
    )
    duplicated = export_bytes(
        gridlog, data[:offset] + encode_entry(PACKET, payload) + data[offset:]
    )
    assert (duplicated.returncode, "more than were written" in duplicated.stderr_text) == (1, True)
    offset = next(entry_offset for entry_offset, kind, _ in parse_entries(data) if kind == END)
    unterminated = export_bytes(gridlog, data[:offset] + data[offset + 20 :])
    assert (unterminated.returncode, "incomplete" in unterminated.stderr_text) == (1, True)


def test_unknown_optional_entry_kind_is_skipped(gridlog):
    data = RELEASED_FILE.read_bytes()
    result = export_bytes(gridlog, data + encode_entry(200, b"data"))
    assert (result.returncode, result.stdout) == (0, export_bytes(gridlog, data).stdout)


def test_fuzzed_payloads_with_valid_checksums_crash_no_subcommand(gridlog):
    file_entries = parse_entries(RELEASED_FILE.read_bytes())
    rng = random.Random(3)
    for _ in range(30):
        data = HEADER
        for _, kind, payload in file_entries:
            fuzzed_payload = bytearray(payload)
            if rng.random() < 0.2 and kind != SITE:
                value = rng.choice([0, 1, 0xFFFFFFFF, 0x7FFFFFFF, rng.getrandbits(32)])
                struct.pack_into(
                    "<I",
                    fuzzed_payload,
                    4 * rng.randrange(min(len(fuzzed_payload) // 4, 24)),
                    value,
                )
            data += encode_entry(
                kind, bytes(fuzzed_payload[: rng.choice([None] * 50 + [0, 8, -4])])
            )
        Path("run.glog").write_bytes(data)
        for command in COMMANDS:
            result = gridlog(*command, "run.glog")
            assert result.returncode in (0, 1) or result.stdout_text.startswith("undecided")


def test_invalid_entry_lengths_are_skipped(gridlog):
    word_counts = [0xFFFFFFFF, 0x20000, 0x1000] * 100_000
    Path("run.glog").write_bytes(
        HEADER
        + b"".join(struct.pack("<III", 0x034C47E7, word_count, 0) for word_count in word_counts)
    )
    result = gridlog("cat", "run.glog")
    assert (result.returncode, result.stdout) == (1, b"")
    assert "skipped 3600000 " in result.stderr_text
