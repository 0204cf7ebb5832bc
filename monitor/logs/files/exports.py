"""Samples a file that cannot be entered at any byte: gzip, CSV, Protobuf or one JSON array.

It is read from the start whenever it has changed.
"""

import json
import random
import zlib
from pathlib import Path

from detectors.conversation import JsonObject
from monitor.config.source import SourceConfig
from monitor.logs.exchange import Exchange, Skip
from monitor.logs.files import csv_tables, json_arrays, otlp_files
from monitor.logs.files.reader import GZIP_START, calls_in_file
from monitor.logs.formats.fields import FieldFinder
from monitor.logs.sampling import Reservoir, Sample


def is_export(head: bytes, settings: SourceConfig) -> bool:
    text = head.decode("utf-8-sig", "replace").replace("\r\n", "\n")
    return (
        head.startswith(GZIP_START)
        or otlp_files.is_otlp(head)
        or not json.detect_encoding(head).startswith("utf-8")
        or ("\r" in text[:-1] and "\n" not in text)  # Lines that end with a carriage return alone.
        or json_arrays.is_array(text)
        or csv_tables.find_header(text, FieldFinder(settings.mapping).can_read) is not None
    )


def sample_export(path: Path, settings: SourceConfig, position: JsonObject) -> Sample:
    status = path.stat()
    version = [status.st_size, status.st_mtime_ns]
    if position.get("version") == version:
        return Sample([], position, 0)
    seen, reservoir = position.get("count", 0), Reservoir(settings.sample_size)
    rng = random.Random(f"{seen} {status.st_size}")
    continues, count, checksum = False, 0, None
    for call in calls_in_file(path, settings, quiet=True):
        if call.item == Skip("damaged_file"):  # Still being written: what follows will come next time.
            break
        count, checksum = count + 1, _checksum(call.item)
        # The newest are kept, until the file proves to be the one that was read before.
        reservoir.offer(call, rng.random() if continues else count)
        if count == seen and checksum == position["mark"]:
            continues, reservoir = True, Reservoir(settings.sample_size)
    calls, reached = reservoir.in_log_order(), {"version": version, "count": count, "mark": checksum}
    return Sample(calls, reached, reservoir.offered if continues else len(calls))


def _checksum(item: Exchange | Skip) -> int:
    return zlib.crc32(ascii(item if isinstance(item, Skip) else (item.id, item.prompt.text)).encode())
