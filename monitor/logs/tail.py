"""Samples a log file that grows, and is rotated or emptied now and then."""

import glob
import json
import os
import random
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import BinaryIO

from detectors.conversation import JsonObject
from monitor.config.source import Source
from monitor.errors import UserError
from monitor.logs.exports import is_export, sample_export
from monitor.logs.sampling import Record, Sample, Span, draw, newest

_MARK_BYTES = 2048
_CHUNK_BYTES = 1 << 16


class FileSource:
    def __init__(self, path: Path, settings: Source) -> None:
        self._path = path
        self._settings = settings

    def sample(self, position: JsonObject) -> Sample:
        with ExitStack() as stack:
            file = stack.enter_context(self._open())
            if is_export(file.read(_CHUNK_BYTES), self._settings):
                return sample_export(self._path, self._settings, position)
            end = self._end_of_lines(file)
            reached = {"offset": end, "mark": _mark(file, end)}
            stretches = self._unread(file, position, stack) if "offset" in position else [(file, 0)]
            spans = [
                Span(part, start, max(start, end if each is file else self._end_of_lines(each)))
                for part, (each, start) in enumerate(stretches)
            ]

            def read(span: Span) -> Iterator[Record]:
                return self._lines(stretches[span.part][0], span)

            if "offset" in position:
                records, new = draw(spans, read, self._settings.sample_size, random.Random())
                return Sample(records, reached, new)
            records = newest(spans, read, self._settings.sample_size)
            return Sample(records, reached, len(records))

    def _open(self) -> BinaryIO:
        if self._path.is_fifo():
            raise UserError(f"{self._path} is a pipe, which cannot be sampled; give `source.file` a file")
        try:
            return self._path.open("rb")
        except OSError as error:
            raise UserError(f"cannot read {self._path}: {error.strerror}; check `source.file`") from None

    def _unread(self, file: BinaryIO, position: JsonObject, stack: ExitStack) -> list[tuple[BinaryIO, int]]:
        """The files with unread lines, and where these start. Files are known by content, not by inode."""
        offset, mark = position["offset"], position["mark"]
        if _mark(file, offset) == mark:
            return [(file, offset)]
        for path in self._path.parent.glob(f"{glob.escape(self._path.stem)}[._-]*"):
            with suppress(OSError):
                rotated = stack.enter_context(path.open("rb"))
                if _mark(rotated, offset) == mark:
                    return [(rotated, offset), (file, 0)]
        return [(file, 0)]

    def _end_of_lines(self, file: BinaryIO) -> int:
        """Where a half-written last line starts, else the end of the file."""
        size = _size(file)
        for reach in (_CHUNK_BYTES, self._settings.max_record_bytes + 1):
            start = max(size - reach, 0)
            _, line_end, last = _bytes_at(file, start, size - start).rpartition(b"\n")
            if line_end or not start:
                return size if _is_whole(last) else size - len(last)
        return size  # Already too large to be used, however it ends.

    def _lines(self, file: BinaryIO, span: Span) -> Iterator[Record]:
        """The lines that start within the span, wherever they end."""
        file.seek(max(span.start - 1, 0))
        if span.start:
            _skip_line(file, span.end)
        while (offset := file.tell()) < span.end:
            line = file.readline(self._settings.max_record_bytes + 1)
            if not line:  # Emptied while it was being read.
                return
            if not line.endswith(b"\n"):
                _skip_line(file, span.end)
            if not line.isspace():
                yield Record(f"{offset}-{zlib.crc32(line):08x}", line, place=(span.part, offset))


def _size(file: BinaryIO) -> int:
    return os.fstat(file.fileno()).st_size


def _bytes_at(file: BinaryIO, start: int, count: int) -> bytes:
    file.seek(start)
    return file.read(count)


def _mark(file: BinaryIO, offset: int) -> int:
    """A checksum of the first and last bytes before `offset`, which tells this file from its successor."""
    count = min(offset, _MARK_BYTES)
    return zlib.crc32(_bytes_at(file, 0, count) + _bytes_at(file, offset - count, count))


def _skip_line(file: BinaryIO, end: int) -> None:
    while file.tell() < end:
        piece = file.readline(min(end - file.tell(), _CHUNK_BYTES))
        if not piece or piece.endswith(b"\n"):
            return


def _is_whole(line: bytes) -> bool:
    """Many files lack the last line end."""
    try:
        return isinstance(json.loads(line), dict)
    except (ValueError, RecursionError):
        return False
