"""Samples a log file that grows, and is rotated or emptied now and then."""

import glob
import json
import os
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from io import BufferedReader
from pathlib import Path

from detectors.conversation import JsonObject
from monitor.config.source import SourceConfig
from monitor.errors import UserError, file_errors
from monitor.logs.files.exports import is_export, sample_export
from monitor.logs.files.reader import skip_hole
from monitor.logs.sampling import RawRecord, Sample, Stretch, draw, newest

_CHECKSUM_BYTES = 2048
_CHUNK_BYTES = 1 << 16


class FileSource:
    def __init__(self, path: Path, settings: SourceConfig) -> None:
        self._path = path
        self._settings = settings

    def sample(self, position: JsonObject) -> Sample:
        with ExitStack() as stack:
            file = stack.enter_context(self._open())
            if is_export(_bytes_at(file, _start_of_lines(file), _CHUNK_BYTES), self._settings):
                return sample_export(self._path, self._settings, position)
            end = self._end_of_lines(file)
            checksum = _checksum(file, end)
            files, stretches = [], []
            for part, (each, offset) in enumerate(self._unread(file, position, stack)):
                first = _start_of_lines(each)
                start = max(offset, first)
                last = end if each is file else self._end_of_lines(each)
                files.append((each, first))
                stretches.append(Stretch(part, start, max(start, last)))

            def read(stretch: Stretch) -> Iterator[RawRecord]:
                return self._lines(*files[stretch.part], stretch)

            if "offset" not in position:
                stretches = newest(stretches, read, self._settings.sample_size)
            calls, new = draw(stretches, read, self._settings)
            if _checksum(file, end) != checksum:
                return Sample([], position, 0)  # Emptied meanwhile. The next intake reads the copy.
            return Sample(calls, {"offset": end, "mark": checksum}, new)

    def _open(self) -> BufferedReader:
        if self._path.is_fifo():
            raise UserError(f"{self._path} is a pipe, which cannot be sampled; give `source.file` a file")
        with file_errors(f"read {self._path}", "check `source.file`"):
            return self._path.open("rb")

    def _unread(
        self, file: BufferedReader, position: JsonObject, stack: ExitStack
    ) -> list[tuple[BufferedReader, int]]:
        """The files with unread lines, and where these start. Files are known by content, not by inode."""
        if "offset" not in position:
            return [(file, 0)]
        offset, checksum = position["offset"], position["mark"]
        if _checksum(file, offset) == checksum:
            return [(file, offset)]
        for path in self._path.parent.glob(f"{glob.escape(self._path.stem)}[._-]*"):
            with suppress(OSError):
                rotated = stack.enter_context(path.open("rb"))
                if _checksum(rotated, offset) == checksum:
                    return [(rotated, offset), (file, 0)]
        return [(file, 0)]

    def _end_of_lines(self, file: BufferedReader) -> int:
        """Where a half-written last line starts, else the end of the file."""
        first, size = _start_of_lines(file), os.fstat(file.fileno()).st_size
        for reach in (_CHUNK_BYTES, self._settings.longest_record + 1):
            start = min(max(size - reach, first), size)
            _, line_end, last = _bytes_at(file, start, size - start).rpartition(b"\n")
            if line_end or start == first:
                return size if _is_whole(last) else size - len(last)
        return size  # Already too large to be used, however it ends.

    def _lines(self, file: BufferedReader, first: int, stretch: Stretch) -> Iterator[RawRecord]:
        """The lines that start within the stretch, wherever they end."""
        file.seek(max(stretch.start - 1, first))
        if stretch.start > first:
            _skip_line(file, stretch.end)
        while (offset := file.tell()) < stretch.end:
            line = file.readline(self._settings.longest_record + 1)
            if not line:  # Emptied while it was being read.
                return
            if not line.endswith(b"\n"):
                _skip_line(file, stretch.end)
            if not line.isspace():
                yield RawRecord(f"{offset}-{zlib.crc32(line):08x}", line, (stretch.part, offset))


def _start_of_lines(file: BufferedReader) -> int:
    file.seek(0)
    skip_hole(file)
    return file.tell()


def _bytes_at(file: BufferedReader, start: int, count: int) -> bytes:
    """As they are on disk now, whatever has been buffered."""
    return os.pread(file.fileno(), count, start)


def _checksum(file: BufferedReader, offset: int) -> int:
    """The first and last bytes before `offset` tell this file from its successor."""
    count = min(offset, _CHECKSUM_BYTES)
    return zlib.crc32(_bytes_at(file, 0, count) + _bytes_at(file, offset - count, count))


def _skip_line(file: BufferedReader, end: int) -> None:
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
