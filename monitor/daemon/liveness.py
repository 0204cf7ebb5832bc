"""Liveness: whether the daemon's own work is moving. Another system's outage does not stop the pulse."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

# Longer than any one step may take: a reply with all its retries, or redacting a first panel.
STUCK_AFTER_SECONDS = 1800


class Pulse:
    def __init__(self, monotonic: Callable[[], float] = time.monotonic) -> None:
        self._monotonic = monotonic
        self._last_step = {"scheduler": monotonic()}

    def beat(self, work: str) -> None:
        self._last_step[work] = self._monotonic()

    @contextmanager
    def during(self, work: str) -> Iterator[None]:
        self.beat(work)
        try:
            yield
        finally:
            self._last_step.pop(work, None)

    def stuck(self) -> list[str]:
        now = self._monotonic()
        return [work for work, at in self._last_step.copy().items() if now - at > STUCK_AFTER_SECONDS]
