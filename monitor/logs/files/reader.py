"""Reads a whole log file from its start, for the commands that take one."""

import csv
import gzip
import io
import json
import os
import sys
import zlib
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import BinaryIO, TextIO

from rich.console import Console
from rich.progress import Progress

from monitor.config.formats import FormatConfig
from monitor.errors import UserError
from monitor.logs.duplicates import counted_once
from monitor.logs.encodings.messages import as_json
from monitor.logs.exchange import Exchange, Skip
from monitor.logs.files import csv_tables, json_arrays, otlp_files
from monitor.logs.formats.fields import FieldFinder
from monitor.logs.formats.reader import RecordReader
from monitor.logs.reasons import advice, by_reason, explained
from monitor.logs.sampling import Call, RawRecord, calls_in

GZIP_START = b"\x1f\x8b"
_HEAD = 1 << 14
_LONG_FILE = 2_000_000
_LAYOUT_FIX = (
    "a record needs a `request`, or a `prompt` or `messages` column, and no blank reply; "
    "describe any other layout under `source.mapping` (see docs/logs.md)"
)


def read_log(path: Path, settings: FormatConfig, quiet: bool = False) -> Iterator[Exchange]:
    """Every exchange in the file. Unless `quiet`, progress and what was skipped go to standard error."""
    name = _name(path)
    skips: Counter[str] = Counter()
    read = unanswered = 0
    for item in counted_once(call.item for call in calls_in_file(path, settings, quiet)):
        if isinstance(item, Skip):
            skips[str(item)] += 1
        else:
            read, unanswered = read + 1, unanswered + (item.answer is None)
            yield item
    if not read:
        raise nothing_readable(name, skips)
    if skips and not quiet:
        print(f"{name}: read {read:,}, {_summary(skips)}", file=sys.stderr)
    if unanswered and not quiet:
        print(f"{name}: {unanswered:,} of {read:,} records hold no reply", file=sys.stderr)


def nothing_readable(name: str, skips: Counter[str]) -> UserError:
    why = _summary(skips) if skips else "it holds no records"
    if not all(explained(name).fix for name in skips):
        why += f"; {_LAYOUT_FIX}"
    return UserError(f"no record could be read from {name}: {why}")


def _summary(skips: Counter[str]) -> str:
    return ". ".join([f"skipped {skips.total():,} ({by_reason(skips)})", *advice(skips)])


def _name(path: Path) -> str:
    return "standard input" if str(path) == "-" else str(path)


def calls_in_file(path: Path, settings: FormatConfig, quiet: bool = False) -> Iterator[Call]:
    """Like `read_log`, for callers that count the skips themselves."""
    name = _name(path)
    with ExitStack() as stack:
        try:
            yield from _records(_open(path, stack, quiet), name, settings)
        except (EOFError, zlib.error, gzip.BadGzipFile, UnicodeError, csv.Error):
            yield Call(Skip("damaged_file"), 0)  # What came before, as in a gzip being written, is good.
        except OSError as error:
            raise UserError(
                f"cannot read {name}: {error.strerror}; name a log file, or - for input"
            ) from None


def _open(path: Path, stack: ExitStack, quiet: bool) -> io.BufferedReader:
    source: BinaryIO = sys.stdin.buffer if str(path) == "-" else stack.enter_context(path.open("rb"))
    size = 0 if str(path) == "-" else path.stat().st_size
    if size > _LONG_FILE and not quiet and sys.stderr.isatty():
        # Results that go to the same terminal are printed above the bar; piped ones are left alone.
        bar = Progress(console=Console(stderr=True), transient=True, redirect_stdout=sys.stdout.isatty())
        source = stack.enter_context(bar).wrap_file(source, size, description="Reading")
    stream: io.BufferedReader = io.BufferedReader(source)  # type: ignore[arg-type]
    if stream.peek(2).startswith(GZIP_START):
        stream = io.BufferedReader(gzip.GzipFile(fileobj=stream))
    skip_hole(stream)
    return stream


def skip_hole(stream: io.BufferedReader) -> None:
    """Pass the NUL bytes that start a file when it was emptied and its writer went on where it was."""
    if stream.peek(4).startswith(bytes(4)):
        with suppress(OSError, ValueError):  # A file on disk can say where its hole ends; a pipe cannot.
            stream.seek(0, os.SEEK_DATA)
        while nuls := len(head := stream.peek()) - len(head.lstrip(b"\0")):
            stream.read(nuls)


def _records(stream: io.BufferedReader, name: str, settings: FormatConfig) -> Iterator[Call]:
    if otlp_files.is_otlp(head := stream.peek()):
        reader, limit = RecordReader(settings), settings.longest_record
        for number, message in enumerate(otlp_files.messages_in(head, stream, limit), 1):
            yield from calls_in(as_json(RawRecord(str(number), message), limit), reader)
    else:
        # Bad bytes survive decoding, so that they cost their own record and not the file.
        text = io.TextIOWrapper(stream, json.detect_encoding(head[:4]), "surrogateescape")
        yield from _text_records(text, name, settings)


def _text_records(stream: TextIO, name: str, settings: FormatConfig) -> Iterator[Call]:
    head, reader, finder = stream.read(_HEAD), RecordReader(settings), FieldFinder(settings.mapping)
    limit = settings.longest_record
    if json_arrays.is_array(head):
        texts = json_arrays.objects_in(head, stream, limit)
    else:
        texts = _lines(head, stream, limit)
        if header := csv_tables.find_header(head, finder.can_read):
            yield from _table(csv_tables.rows_in(texts, header, limit), name, settings, finder)
            return
    for number, text in enumerate(texts, 1):
        if not text.isspace():
            yield from calls_in(_record(number, text), reader)


def _lines(head: str, rest: TextIO, limit: int) -> Iterator[str]:
    """Of a line past the limit only enough is kept to show that it is."""
    line = ""
    for source in (io.StringIO(head), rest):
        while piece := source.readline(limit + 1):
            line += piece if len(line) <= limit else ""
            if piece.endswith("\n"):
                yield line
                line = ""
    if line:
        yield line


def _table(rows: csv_tables.Rows, name: str, settings: FormatConfig, finder: FieldFinder) -> Iterator[Call]:
    if settings.date_order is None:
        order, rows = csv_tables.settle_date_order(rows, finder.time_in, name)
        settings = settings.model_copy(update={"date_order": order})
    reader = RecordReader(settings)
    for number, (_, row) in enumerate(rows, 1):
        record = _record(number, json.dumps(row, ensure_ascii=False))
        yield from calls_in(record, reader) if row else [Call(Skip("malformed"), 0)]


def _record(number: int, text: str) -> RawRecord:
    return RawRecord(str(number), text.encode(errors="surrogateescape"))
