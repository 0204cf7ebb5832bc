"""Samples a file that cannot be entered at any byte: gzip, CSV or one JSON array.

It is read from the start whenever it has changed.
"""

import json
import random
import zlib
from pathlib import Path

from detectors.conversation import JsonObject
from monitor.config.source import SourceConfig
from monitor.logs.exchange import Exchange, Skip
from monitor.logs.files.whole import items_in
from monitor.logs.formats import documents, tables
from monitor.logs.formats.wrappers import Layouts
from monitor.logs.sample import Basket, Call, Sample


def is_export(head: bytes, settings: SourceConfig) -> bool:
    if head.startswith(b"\x1f\x8b") or not json.detect_encoding(head).startswith("utf-8"):
        return True
    text = head.decode("utf-8-sig", "replace").replace("\r\n", "\n")
    if "\r" in text[:-1] and "\n" not in text:  # Lines that end with a carriage return alone.
        return True
    return documents.is_document(text) or bool(tables.find_header(text, Layouts(settings.mapping).can_read))


def sample_export(path: Path, settings: SourceConfig, position: JsonObject) -> Sample:
    status = path.stat()
    version = [status.st_size, status.st_mtime_ns]
    if position.get("version") == version:
        return Sample([], position, 0)
    seen, basket = position.get("count", 0), Basket(settings.sample_size)
    rng = random.Random(f"{seen} {status.st_size}")
    continues, count, mark = False, 0, None
    for item, size in items_in(path, settings, quiet=True):
        if item == Skip("damaged_file"):  # Still being written: what follows will come next time.
            break
        count, mark = count + 1, _mark(item)
        # The newest are kept, until the file proves to be the one that was read before.
        basket.offer(Call(item, size), rng.random() if continues else count)
        if count == seen and mark == position["mark"]:
            continues, basket = True, Basket(settings.sample_size)
    calls, reached = basket.in_log_order(), {"version": version, "count": count, "mark": mark}
    return Sample(calls, reached, basket.offered if continues else len(calls))


def _mark(item: Exchange | Skip) -> int:
    return zlib.crc32(ascii(item if isinstance(item, Skip) else (item.id, item.prompt.text)).encode())
