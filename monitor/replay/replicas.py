"""What a replayer shares with the others that call the same endpoints."""

import threading
import time
from collections.abc import Sequence
from typing import Protocol

# An endpoint, the digest of a response's id, and the digest of its request and reply.
SeenId = tuple[str, str, str]


class Replicas(Protocol):
    def book_turn(self, endpoint: str, gap: float) -> float:
        """Seconds until the caller's turn, which comes `gap` or more after the last one that was booked."""

    def trade_ids(self, ours: Sequence[SeenId]) -> Sequence[SeenId]:
        """Publishes `ours`, and returns those that others have published since the last call."""


class NoReplicas:
    """For a command that runs without the database."""

    def __init__(self) -> None:
        self._last_turns: dict[str, float] = {}
        self._lock = threading.Lock()

    def book_turn(self, endpoint: str, gap: float) -> float:
        with self._lock:
            now = time.monotonic()
            self._last_turns[endpoint] = max(now, self._last_turns.get(endpoint, now - gap) + gap)
            return self._last_turns[endpoint] - now

    def trade_ids(self, ours: Sequence[SeenId]) -> Sequence[SeenId]:
        return ()
