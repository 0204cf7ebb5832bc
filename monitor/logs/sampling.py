"""Draws a bounded sample from a log that can be entered at any offset.

An offset is a record's number in a Kafka partition, or the byte at which a line of a file starts.
Each record has exactly one, so a record's chance of being drawn does not depend on its length.
"""

import math
import random
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import accumulate, pairwise

from monitor.config.source import SourceConfig
from monitor.logs.exchange import Exchange
from monitor.logs.reading import RecordReader
from monitor.logs.sample import MAX_SAMPLE_BYTES, Basket, Call

_RUNS = 100  # A sample is read in this many runs of neighbouring records.


@dataclass(frozen=True, slots=True, repr=False)  # No repr: raw text must not reach a log line.
class Record:
    """A line or a Kafka message."""

    id: str  # The same whenever the record is read; used if it has no id of its own.
    value: bytes
    place: tuple[int, int]  # Its span's part, and its offset.
    time: datetime | None = None


@dataclass(frozen=True, slots=True)
class Span:
    """The offsets from `start` up to `end` in one part of the log: a partition or a file."""

    part: int
    start: int
    end: int

    def __len__(self) -> int:
        return self.end - self.start


ReadSpan = Callable[[Span], Iterable[Record]]


class _Allowance:
    """Reads spans until a number of records, or a sample's worth of bytes, has been read."""

    def __init__(self, read: ReadSpan, size: float) -> None:
        self._read, self._size = read, size
        self.records = self.offsets = self._bytes = 0
        self.ran_out = False

    @property
    def share_used(self) -> float:
        return max(self.records / self._size, self._bytes / MAX_SAMPLE_BYTES)

    def read(self, spans: Iterable[Span]) -> Iterator[Record]:
        for span in spans:
            for record in self._read(span):
                if self.share_used >= 1:
                    self.offsets, self.ran_out = self.offsets + record.place[1] - span.start, True
                    return
                self.records, self._bytes = self.records + 1, self._bytes + len(record.value)
                yield record
            self.offsets += len(span)


def newest(spans: Sequence[Span], read: ReadSpan, size: int) -> list[Span]:
    """The spans cut to the last `size` records, each in proportion to its length."""
    total = sum(map(len, spans))

    def between(deeper: int, shallower: int) -> Iterator[Span]:
        for span in spans:
            start, end = (span.end - math.ceil(len(span) * min(it / total, 1)) for it in (deeper, shallower))
            yield Span(span.part, start, end)

    allowance = _Allowance(read, math.inf)
    places: list[tuple[int, int]] = []
    reached, depth = 0, math.ceil(size / 16)
    while len(places) < size:
        if reached >= total:
            return list(spans)
        places += (record.place for record in allowance.read(between(depth, reached)))
        if allowance.ran_out:  # Too heavy to count them all: the rest are taken to lie as close together.
            return list(between(math.ceil(size * allowance.offsets / allowance.records), 0))
        reached, depth = depth, depth * 2
    parts = {span.part: span for span in spans}
    places.sort(key=lambda place: (parts[place[0]].end - 1 - place[1]) / len(parts[place[0]]))
    starts = dict(places[:size])  # The last for each part is its oldest.
    return [replace(span, start=starts.get(span.part, span.end)) for span in spans]


def draw(spans: Sequence[Span], read: ReadSpan, settings: SourceConfig) -> tuple[list[Call], int]:
    """Calls from all over the spans, and an estimate of how many these hold."""
    # The same stretch of log always gives the same sample, and the next stretch an independent one.
    rng = random.Random(repr(spans))
    allowance, basket = _Allowance(read, settings.sample_size), Basket(settings.sample_size)
    reader = RecordReader(settings)
    for record in allowance.read(_runs(spans, allowance, rng)):
        for item, size in reader.read_with_sizes(record.value, record.id):
            dated = replace(item, time=record.time) if isinstance(item, Exchange) and not item.time else item
            basket.offer(Call(dated, size, record.place, record.time), rng.random())
    return basket.in_log_order(), round(basket.offered * sum(map(len, spans)) / max(allowance.offsets, 1))


def _runs(spans: Sequence[Span], allowance: _Allowance, rng: random.Random) -> Iterator[Span]:
    """Every offset once, in an order that is evenly spread wherever it is cut off.

    The spans are joined in a ring. Runs start at random all round it and grow together, a round at a time.
    """
    ring = [span for span in spans if len(span)] * 2  # Twice, as the last run goes on past the end.
    edges = [0, *accumulate(map(len, ring))]
    if not (total := edges[-1] // 2):
        return
    count, turn = min(_RUNS, total), rng.randrange(total)
    shares = pairwise(total * number // count for number in range(count + 1))
    starts = sorted((turn + rng.randrange(*share)) % total for share in shares)
    runs = list(pairwise([*starts, starts[0] + total]))
    reached, depth = 0, 1
    while runs := [(start, end) for start, end in runs if start + reached < end]:
        rng.shuffle(runs)
        for start, end in runs:
            yield from _pieces(ring, edges, start + reached, min(start + depth, end))
        # Deep enough to use up the allowance, going by what has been found so far.
        growth = 1 / min(max(allowance.share_used, 1 / 32), 0.8)
        reached, depth = depth, math.ceil(depth * growth)


def _pieces(spans: Sequence[Span], edges: Sequence[int], start: int, end: int) -> Iterator[Span]:
    """The stretch from `start` to `end` of the spans laid end to end."""
    for index in range(bisect_right(edges, start) - 1, len(spans)):
        if edges[index] >= end:
            return
        span = spans[index]
        shift = span.start - edges[index]
        yield Span(span.part, max(span.start, start + shift), min(span.end, end + shift))
