"""Reads and writes the entries of a capture as docs/file-format.md describes them."""

import struct
from pathlib import Path

HEADER = b"\x89GLOG\r\n\x1a" + struct.pack("<II", 1, 0xFFFFFFFE)
RUN, SITE, PACKET, FLUSH, END = range(1, 6)
FIXTURES = Path(__file__).parent.parent / "fixtures"


def compute_checksum(words):
    total = 0
    for index, word in enumerate(words):
        product = (word + index * 0x9E3779B1) % 2**32 * 0x85EBCA6B
        total += product % 2**32 ^ product >> 32
    return total % 2**32


def encode_entry(kind, payload):
    header_words = (0x4C47E7 | kind << 24, len(payload) // 4)
    words = struct.unpack(f"<{header_words[1]}I", payload)
    return struct.pack("<III", *header_words, compute_checksum(header_words + words)) + payload


def parse_entries(data):
    """Returns (offset, kind, payload) for each entry in `data`."""
    entries = []
    offset = len(HEADER)
    while offset < len(data):
        tag, word_count = struct.unpack_from("<II", data, offset)
        entries.append((offset, tag >> 24, data[offset + 12 : offset + 12 + 4 * word_count]))
        offset += 12 + 4 * word_count
    return entries


def count_records(packet):
    return struct.unpack_from("<I", packet, 28)[0].bit_count()
