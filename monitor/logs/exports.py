"""Samples a file that cannot be entered at any byte: gzip, CSV or one JSON array.

It is read from the start whenever it has changed.
"""

import json
import random
import zlib
from collections import deque
from pathlib import Path

from detectors.conversation import JsonObject
from monitor.config.source import Source
from monitor.logs.exchange import Exchange, Skip
from monitor.logs.files import items_in
from monitor.logs.formats import documents, tables
from monitor.logs.formats.wrappers import Layouts
from monitor.logs.sampling import Record, Sample


def is_export(head: bytes, settings: Source) -> bool:
    if head.startswith(b"\x1f\x8b") or not json.detect_encoding(head).startswith("utf-8"):
        return True
    text = head.decode("utf-8-sig", "replace").replace("\r\n", "\n")
    if "\r" in text[:-1] and "\n" not in text:  # Lines that end with a carriage return alone.
        return True
    return documents.is_document(text) or bool(tables.find_header(text, Layouts(settings.mapping).can_read))


def sample_export(path: Path, settings: Source, position: JsonObject) -> Sample:
    status = path.stat()
    version = [status.st_size, status.st_mtime_ns]
    if position.get("version") == version:
        return Sample([], position, 0)
    size, seen = settings.sample_size, position.get("count", 0)
    latest: deque[Record] = deque(maxlen=size)
    drawn: list[Record] = []
    continues, count, mark = False, 0, None
    for count, item in enumerate(items_in(path, settings, quiet=True), start=1):
        if item == Skip("damaged_file"):  # Still being written: what follows will come next time.
            count -= 1
            break
        record, mark = Record(str(count), None, place=(0, count), parsed=item), _mark(item)
        latest.append(record)
        if count == seen:
            continues = mark == position["mark"]
        elif continues:
            _draw_from_stream(drawn, record, count - seen, size)
    reached = {"version": version, "count": count, "mark": mark}
    if continues:
        return Sample(sorted(drawn, key=lambda record: record.place), reached, count - seen)
    return Sample(list(latest), reached, len(latest))


def _draw_from_stream(drawn: list[Record], record: Record, number: int, size: int) -> None:
    """Reservoir sampling: every record so far has the same chance of being in `drawn`."""
    if number <= size:
        drawn.append(record)
    elif (slot := random.randrange(number)) < size:
        drawn[slot] = record


def _mark(item: Exchange | Skip) -> int:
    return zlib.crc32(ascii(item if isinstance(item, Skip) else (item.id, item.prompt.text)).encode())
