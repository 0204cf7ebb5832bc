"""What a replayer shares with others that call the same endpoints: turns, and the ids of responses."""

import threading
import time
from collections import defaultdict
from collections.abc import Sequence
from hashlib import blake2b
from typing import Protocol

from cachetools import FIFOCache

from detectors.conversation import Prompt
from monitor.providers.answer import Answer

_REMEMBERED = 10_000  # For each endpoint.
_SYNC_SECONDS = 10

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


class ResponseIds:
    """Knows a reply that any replica has had before: from a cache with no header, or back from the logs.

    Simple servers give one id to everything. So an endpoint's ids count only once two exchanges have had
    different ones, and never again after two have shared one.
    """

    def __init__(self, replicas: Replicas) -> None:
        self._replicas = replicas
        self._seen: dict[str, FIFOCache[str, str]] = defaultdict(lambda: FIFOCache(_REMEMBERED))
        self._meaningless: set[str] = set()
        self._unshared: list[SeenId] = []
        self._synced_at = time.monotonic()
        self._lock = threading.Lock()
        self._syncing = threading.Lock()  # Apart, so that no reply waits for the database.

    def is_repeat(self, endpoint: str, answer: Answer, prompt: Prompt) -> bool:
        if answer.id is None or endpoint in self._meaningless:
            return False
        seen = (endpoint, *_digests(answer, prompt))
        with self._lock:
            if self._add(*seen):
                self._unshared.append(seen)
                return False
            return self._tells(endpoint)

    def is_echo(self, answer: Answer, prompt: Prompt) -> bool:
        """Whether a logged exchange is a replay that a proxy logged without the mark. Call `sync` first."""
        if answer.id is None:
            return False
        key, exchange = _digests(answer, prompt)
        with self._lock:
            return any(ids.get(key) == exchange and self._tells(name) for name, ids in self._seen.items())

    def sync(self) -> None:
        """Tell the other replicas of our ids, and learn theirs."""
        with self._syncing:
            ours = self._unshared.copy()
            theirs = self._replicas.trade_ids(ours)
            with self._lock:
                del self._unshared[: len(ours)]
                for seen in theirs:
                    self._add(*seen)
            self._synced_at = time.monotonic()

    def sync_if_due(self) -> None:
        if self._unshared and time.monotonic() - self._synced_at > _SYNC_SECONDS:
            self.sync()

    def _add(self, endpoint: str, key: str, exchange: str) -> bool:
        """Whether the id is new."""
        new = key not in self._seen[endpoint]
        if self._seen[endpoint].setdefault(key, exchange) != exchange:
            self._meaningless.add(endpoint)
        return new

    def _tells(self, endpoint: str) -> bool:
        """Whether its ids tell one response from another."""
        return len(self._seen[endpoint]) > 1 and endpoint not in self._meaningless


def _digests(answer: Answer, prompt: Prompt) -> tuple[str, str]:
    return _digest(answer.id), _digest(prompt.text, answer.id, answer.reply.content)


def _digest(*parts: str | None) -> str:
    return blake2b(repr(parts).encode(), digest_size=8).hexdigest()
