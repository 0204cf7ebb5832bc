"""A limit on what one batch may pay for attempts that bring no reply."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from monitor.replay.outcome import Failure


class Losses:
    """Any call in flight may yet be lost, so it counts at its worst case until it ends."""

    def __init__(self, limit: float) -> None:
        self.used_up_by: Failure | None = None
        self._limit = limit
        self._lost = 0.0
        self._in_flight: list[float] = []
        self._changed = threading.Condition()

    @contextmanager
    def risking(self, amount: float) -> Iterator[None]:
        """Waits until the amount fits under the limit, or no other call is in flight."""
        with self._changed:
            while self._in_flight and self._lost + sum(self._in_flight) + amount > self._limit:
                self._changed.wait()
            self._in_flight.append(amount)
        try:
            yield
        finally:
            with self._changed:
                self._in_flight.remove(amount)
                self._changed.notify_all()

    def add(self, lost: float, failure: Failure | None) -> None:
        with self._changed:
            self._lost += lost
            if lost and self._lost >= self._limit:
                self.used_up_by = self.used_up_by or failure
