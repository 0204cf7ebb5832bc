"""How large a reply may be, and reading one without ever holding much more."""

from collections.abc import Iterator

import httpx

MOST_RESPONSE_MB = 16  # Decompressed. A stream takes some 300 bytes for each token.
MOST_REPLY_MB = 1  # What is kept of a response: its text and tool calls.
MOST_BATCH_MB = 100  # What is kept of all the responses of a batch.

_ENCODINGS = ("gzip", "deflate", "zstd", "br")
_MOST_LAYERS = 2
_SLICE = 32  # Bytes that expand to at most 33 kB under gzip, and 1 MB under zstd.


class TooLarge(Exception):
    pass


def body_of(response: httpx.Response) -> Iterator[bytes]:
    """httpx expands all that it is handed at once, so each layer of compression gets a slice at a time."""
    named = response.headers.get_list("content-encoding", split_commas=True)
    layers = [name for name in map(str.lower, reversed(named)) if name in _ENCODINGS]
    chunks = _limited(response.iter_raw())
    for encoding in layers[:_MOST_LAYERS]:
        layer = httpx.Response(200, headers={"content-encoding": encoding}, content=_sliced(chunks))
        chunks = _limited(layer.iter_bytes())
    return chunks


def _sliced(chunks: Iterator[bytes]) -> Iterator[bytes]:
    return (chunk[start : start + _SLICE] for chunk in chunks for start in range(0, len(chunk), _SLICE))


def _limited(chunks: Iterator[bytes]) -> Iterator[bytes]:
    size = 0
    for chunk in chunks:
        size += len(chunk)
        if size > MOST_RESPONSE_MB * 1e6:
            raise TooLarge
        yield chunk
