"""Knows a cache that sends no header, by the same id and reply coming back for the same request."""

import threading
from hashlib import blake2b

from cachetools import FIFOCache

from monitor.wire.answer import Answer

Seen = dict[str, str]  # For the digest of each id, the digest of its request and reply.

_REMEMBERED = 10_000


class ResponseIds:
    """One endpoint's.

    Simple servers give one id to everything. So ids count only once two exchanges have had different
    ones, and never again after two have shared one.
    """

    def __init__(self) -> None:
        self._seen: FIFOCache[str, str] = FIFOCache(_REMEMBERED)
        self._meaningless = False
        self._lock = threading.Lock()

    def is_repeat(self, answer: Answer, payload: bytes) -> bool:
        if answer.id is None or self._meaningless:
            return False
        key = _digest(answer.id)
        exchange = _digest(payload, answer.id, answer.reply.content)
        with self._lock:
            if key not in self._seen:
                self._seen[key] = exchange
                return False
            self._meaningless |= self._seen[key] != exchange
            return not self._meaningless and len(self._seen) > 1

    def saved(self) -> Seen:
        return {} if self._meaningless else dict(self._seen)

    def restore(self, saved: Seen) -> None:
        self._seen.update(saved)


def _digest(*parts: str | bytes) -> str:
    return blake2b(repr(parts).encode(), digest_size=8).hexdigest()
