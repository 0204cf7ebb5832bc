"""Unpacks Kafka's record batches a message at a time.

kafka-python would unpack a batch whole, and a compressed megabyte can hold a gigabyte.
"""

import gzip
import io
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from kafka import codec
from kafka.record import MemoryRecords

_CHUNK_BYTES = 1 << 20
_STREAMS: list[Callable[[bytes], Any]] = [  # By the codec's number.
    io.BytesIO,
    lambda packed: gzip.open(io.BytesIO(packed)),  # noqa: SIM115
    lambda packed: io.BytesIO(codec.snappy_decode(packed)),  # It cannot expand more than 22 times.
    lambda packed: codec.lz4.open(io.BytesIO(packed)),
    lambda packed: codec.zstd.ZstdDecompressor().stream_reader(packed, read_across_frames=True),
]


@dataclass(frozen=True, slots=True, repr=False)
class Batch:
    header: Any
    body: bytes
    committed: bool  # Not a transaction's marker, and not aborted.

    def messages(self, start: int, end: int, limit: int) -> Iterator[tuple[int, int, bytes]]:
        """The offset, timestamp and first `limit` bytes of each message from offset `start` up to `end`."""
        header = self.header
        if not self.committed or header.next_offset <= start or header.base_offset >= end:
            return
        stream = io.BufferedReader(_STREAMS[header.compression_type](self.body))
        for _ in range(header.records_count):
            message_end = _varint(stream) + stream.tell()
            stream.read(1)  # Attributes, of which there are none.
            timestamp, offset = header.first_timestamp + _varint(stream), header.base_offset + _varint(stream)
            if offset >= end:
                return
            if offset >= start:
                _skip(stream, _varint(stream))  # The key.
                value = stream.read(min(max(_varint(stream), 0), limit))  # A tombstone's length is -1.
                yield offset, header.max_timestamp if header.timestamp_type else timestamp, value
            _skip(stream, message_end - stream.tell())


def batches_in(fetched: Any) -> Iterator[Batch]:
    aborted = sorted((it.first_offset, it.producer_id) for it in fetched.aborted_transactions or ())
    aborting, start = set(), 0
    for header in MemoryRecords(fetched.records or b""):
        while aborted and aborted[0][0] <= header.last_offset:
            aborting.add(aborted.pop(0)[1])
        if header.is_control_batch:
            aborting.discard(header.producer_id)
        void = header.is_control_batch or (header.is_transactional and header.producer_id in aborting)
        end = start + header.size_in_bytes
        yield Batch(header, bytes(fetched.records[start + header.HEADER_STRUCT.size : end]), not void)
        start = end


def _varint(stream: io.BufferedReader) -> int:
    """Seven bits a byte, lowest first, with the sign in the lowest bit."""
    number = shift = 0
    while (byte := stream.read(1)[0]) & 0x80:
        number, shift = number | (byte & 0x7F) << shift, shift + 7
    number |= byte << shift
    return (number >> 1) ^ -(number & 1)


def _skip(stream: io.BufferedReader, count: int) -> None:
    for left in range(count, 0, -_CHUNK_BYTES):
        stream.read(min(left, _CHUNK_BYTES))
