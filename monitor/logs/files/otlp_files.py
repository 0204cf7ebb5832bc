"""Cutting a file of OTLP Protobuf into messages without holding the whole file."""

from collections.abc import Iterator
from typing import BinaryIO

from monitor.logs.encodings.messages import OTLP_START

_LENGTH_BYTES = 4  # The Collector's file exporter puts them before each message, highest first.
_CHUNK = 1 << 20


def is_otlp(head: bytes) -> bool:
    has_length = head[:1] < b"\t"  # No text starts so.
    return bool(OTLP_START.match(head, _LENGTH_BYTES if has_length else 0))


def messages_in(head: bytes, stream: BinaryIO, limit: int) -> Iterator[bytes]:
    """Of a message past the limit only enough is kept to show that it is. Raises EOFError if one is cut."""
    while first := stream.read(1):
        if head.startswith(b"\n"):
            start, length = _field_start(first, stream)
        else:
            start, length = b"", int.from_bytes(first + _exactly(_LENGTH_BYTES - 1, stream))
        message = start + _exactly(min(length, limit + 1), stream)
        for left in range(length - limit - 1, 0, -_CHUNK):
            _exactly(min(left, _CHUNK), stream)
        yield message


def _field_start(tag: bytes, stream: BinaryIO) -> tuple[bytes, int]:
    """With no lengths, a file is a row of resources, and each is a message by itself."""
    start, length = tag, 0
    for shift in range(0, 35, 7):
        start += _exactly(1, stream)
        length |= (start[-1] & 0x7F) << shift
        if start[-1] < 0x80 and tag == b"\n":
            return start, length
    raise EOFError


def _exactly(count: int, stream: BinaryIO) -> bytes:
    if len(data := stream.read(count)) < count:
        raise EOFError
    return data
