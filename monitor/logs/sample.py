"""What an intake keeps of a log: calls, up to a number and a weight."""

import heapq
import math
from collections import Counter
from dataclasses import dataclass
from datetime import datetime

from detectors.conversation import JsonObject
from monitor.logs.exchange import Exchange, Skip

MAX_SAMPLE_BYTES = 100_000_000
_LEAST_BYTES = 1000  # However short a call is, keeping it takes room.


@dataclass(frozen=True, slots=True)
class Call:
    """What a record held; a batch holds many."""

    item: Exchange | Skip
    size: int
    place: tuple[int, int] = (0, 0)  # Its record's part of the log, and offset.
    time: datetime | None = None  # When its record was written.

    @property
    def weight(self) -> int:
        return _LEAST_BYTES if isinstance(self.item, Skip) else max(self.size, _LEAST_BYTES)


@dataclass(frozen=True, slots=True)
class Sample:
    records: list[Call]
    position: JsonObject
    new: int  # About how many calls these stand for.

    def read(self) -> tuple[list[Exchange], Counter[str]]:
        """The exchanges, and how many calls were skipped for each reason."""
        items = [call.item for call in self.records]
        skipped = Counter(item.reason for item in items if isinstance(item, Skip))
        return [item for item in items if isinstance(item, Exchange)], skipped


class Basket:
    """Keeps the calls of highest rank. Skips are thinned with the exchanges, but take no exchange's place."""

    def __init__(self, size: int) -> None:
        self.offered = 0
        self._heap: list[tuple[float, int, Call]] = []
        self._places_left, self._bytes_left = size, MAX_SAMPLE_BYTES
        self._last_dropped = -math.inf

    def offer(self, call: Call, rank: float) -> None:
        self.offered += 1
        if rank > self._last_dropped:
            heapq.heappush(self._heap, (rank, self.offered, call))
            self._count(call, -1)
        while min(self._places_left, self._bytes_left) < 0 and len(self._heap) > 1:
            self._last_dropped, _, dropped = heapq.heappop(self._heap)
            self._count(dropped, +1)

    def in_log_order(self) -> list[Call]:
        return [call for *_, call in sorted(self._heap, key=lambda kept: (kept[2].place, kept[1]))]

    def _count(self, call: Call, sign: int) -> None:
        self._places_left += sign * isinstance(call.item, Exchange)
        self._bytes_left += sign * call.weight
