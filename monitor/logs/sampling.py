"""Draws a bounded sample from a log that can be entered at any offset.

An offset is a record's number in a Kafka partition, or the byte at which a line of a file starts.
Each record has exactly one, so a record's chance of being drawn does not depend on its length.
"""

import math
import random
from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import accumulate, islice

from detectors.conversation import JsonObject
from monitor.config.formats import Reading
from monitor.logs.exchange import Exchange, Skip
from monitor.logs.reading import RecordReader

MAX_SAMPLE_BYTES = 100_000_000
_BLOCKS = 100  # A sample is read in about this many runs of neighbouring records.
_GOLDEN_RATIO = (1 + math.sqrt(5)) / 2


@dataclass(frozen=True, slots=True, repr=False)  # No repr: raw text must not reach a log line.
class Record:
    id: str  # The same whenever the record is read; used if it has no id of its own.
    value: bytes | None
    time: datetime | None = None
    place: tuple[int, int] = (0, 0)  # Its span's part, and its offset.
    parsed: Exchange | Skip | None = None  # In place of `value`, from a file that had to be read whole.


@dataclass(frozen=True, slots=True)
class Sample:
    records: list[Record]
    position: JsonObject
    new: int

    def read(self, settings: Reading) -> tuple[list[Exchange], Counter[str]]:
        """The exchanges in the records, and how many records were skipped for each reason."""
        reader = RecordReader(settings)
        exchanges: list[Exchange] = []
        skipped: Counter[str] = Counter()
        for record in self.records:
            for item in [record.parsed] if record.parsed else reader.read(record.value, record.id):
                if isinstance(item, Skip):
                    skipped[item.reason] += 1
                else:
                    exchanges.append(item if item.time else replace(item, time=record.time))
        return exchanges, skipped


@dataclass(frozen=True, slots=True)
class Span:
    """The offsets from `start` up to `end` in one part of the log: a partition or a file."""

    part: int
    start: int
    end: int

    def __len__(self) -> int:
        return self.end - self.start


ReadSpan = Callable[[Span], Iterable[Record]]


class _Basket:
    """Records, up to a number and a weight."""

    def __init__(self, size: int) -> None:
        self.records: list[Record] = []
        self._size = size
        self._bytes = 0

    @property
    def full(self) -> bool:
        return len(self.records) >= self._size or self._bytes >= MAX_SAMPLE_BYTES

    def fill(self, records: Iterable[Record]) -> None:
        for record in records:
            if self.full:
                return
            self.records.append(record)
            self._bytes += len(record.value or b"")

    def in_log_order(self) -> list[Record]:
        return sorted(self.records, key=lambda record: record.place)


def newest(spans: Sequence[Span], read: ReadSpan, size: int) -> list[Record]:
    """The last `size` records, taken from each span in proportion to its length."""
    total = sum(map(len, spans))
    basket = _Basket(size)
    reached, depth = 0, math.ceil(size / 16)
    while reached < total and not basket.full:
        depth = min(depth, total)
        for span in spans:
            start, end = (span.end - math.ceil(len(span) * back / total) for back in (depth, reached))
            if start < end and not basket.full:
                basket.fill(reversed(list(read(Span(span.part, start, end)))))
        reached, depth = depth, depth * 2
    return basket.in_log_order()


def draw(spans: Sequence[Span], read: ReadSpan, size: int, rng: random.Random) -> tuple[list[Record], int]:
    """At most `size` records, spread evenly over the spans, and an estimate of how many these hold."""
    spans = [span for span in spans if len(span)]
    starts = [0, *accumulate(map(len, spans))]
    total = starts[-1]
    width = size if total <= size else math.ceil(size / _BLOCKS)
    while True:
        basket = _Basket(size)
        found = covered = 0
        for block in islice(_scattered(math.ceil(total / width), rng), 2 * _BLOCKS):
            for piece in _pieces(spans, starts, block * width, (block + 1) * width):
                records = list(islice(read(piece), size + 1))
                basket.fill(records)
                found, covered = found + len(records), covered + len(piece)
            if basket.full:
                break
        if basket.full or covered == total:
            return basket.in_log_order(), round(found * total / max(covered, 1))
        # Records lie further apart than was assumed: lines are long, or offsets have gaps.
        width = math.ceil(width * min(2 * size / (found + 1), 32))


def _scattered(count: int, rng: random.Random) -> Iterator[int]:
    """Each number below `count` once, in an order whose every beginning is evenly spread."""
    if not count:
        return
    stride = round(count / _GOLDEN_RATIO)
    while math.gcd(stride, count) != 1:
        stride += 1
    first = rng.randrange(count)
    for step in range(count):
        yield (first + step * stride) % count


def _pieces(spans: Sequence[Span], starts: Sequence[int], start: int, end: int) -> Iterator[Span]:
    """The stretch from `start` to `end` of the spans laid end to end."""
    for index in range(bisect_right(starts, start) - 1, len(spans)):
        if starts[index] >= end:
            return
        span = spans[index]
        shift = span.start - starts[index]
        yield Span(span.part, max(span.start, start + shift), min(span.end, end + shift))
