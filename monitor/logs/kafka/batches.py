"""Unpacks Kafka's record batches a message at a time.

kafka-python would unpack a batch whole, and a compressed megabyte can hold a gigabyte.
"""

import gzip
import io
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, BinaryIO

from kafka import codec
from kafka.record import MemoryRecords

_STREAMS: list[Callable[[bytes], BinaryIO]] = [  # By the codec's number.
    io.BytesIO,
    lambda packed: io.BufferedReader(gzip.GzipFile(fileobj=io.BytesIO(packed))),
    lambda packed: io.BytesIO(codec.snappy_decode(packed)),  # It cannot expand more than 22 times.
    lambda packed: io.BufferedReader(codec.lz4.open(io.BytesIO(packed))),
    lambda packed: codec.zstd.ZstdDecompressor().stream_reader(packed, read_across_frames=True),
]


@dataclass(frozen=True, slots=True, repr=False)
class RecordBatch:
    header: Any
    body: bytes
    committed: bool  # Not a transaction's marker, and not aborted.

    def messages(self, start: int, end: int, limit: int) -> Iterator[tuple[int, int, bytes]]:
        """The offset, timestamp and first `limit` bytes of each message from offset `start` up to `end`."""
        header, base_offset = self.header, self.header.base_offset
        if not self.committed or header.next_offset <= start or base_offset >= end:
            return
        stream = _STREAMS[header.compression_type](self.body)
        for _ in range(header.records_count):
            message_end = _varint(stream) + stream.tell()
            stream.read(1)  # Attributes, of which there are none.
            time_delta, offset = _varint(stream), base_offset + _varint(stream)
            if offset >= end:
                return
            if offset >= start:
                stream.seek(max(_varint(stream), 0), io.SEEK_CUR)  # The key. A null's length is -1.
                value = stream.read(min(max(_varint(stream), 0), limit))
                time = header.max_timestamp if header.timestamp_type else header.first_timestamp + time_delta
                yield offset, time, value
            stream.seek(message_end)


def batches_in(fetched: Any) -> Iterator[RecordBatch]:
    aborted = sorted((it.first_offset, it.producer_id) for it in fetched.aborted_transactions or ())
    aborting, start = set(), 0
    for header in MemoryRecords(fetched.records or b""):
        while aborted and aborted[0][0] <= header.last_offset:
            aborting.add(aborted.pop(0)[1])
        if header.is_control_batch:
            aborting.discard(header.producer_id)
        void = header.is_control_batch or (header.is_transactional and header.producer_id in aborting)
        end = start + header.size_in_bytes
        yield RecordBatch(header, bytes(fetched.records[start + header.HEADER_STRUCT.size : end]), not void)
        start = end


def _varint(stream: BinaryIO) -> int:
    """Seven bits a byte, lowest first, with the sign in the lowest bit."""
    number = shift = 0
    while (byte := stream.read(1)[0]) & 0x80:
        number, shift = number | (byte & 0x7F) << shift, shift + 7
    number |= byte << shift
    return (number >> 1) ^ -(number & 1)
