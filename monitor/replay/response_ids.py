"""Knows a reply that it has had before: from a cache that sends no header, or written back into the logs."""

import threading
from hashlib import blake2b

from cachetools import FIFOCache

from detectors.conversation import Prompt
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

    def is_repeat(self, answer: Answer, prompt: Prompt) -> bool:
        if answer.id is None or self._meaningless:
            return False
        key = _digest(answer.id)
        exchange = _exchange_digest(answer, prompt)
        with self._lock:
            if key not in self._seen:
                self._seen[key] = exchange
                return False
            self._meaningless |= self._seen[key] != exchange
            return not self._meaningless and len(self._seen) > 1

    def is_echo(self, answer: Answer, prompt: Prompt) -> bool:
        """Whether a logged exchange is one of our replays, which a proxy logged without the mark."""
        with self._lock:
            seen = self._seen.get(_digest(answer.id)) if answer.id and len(self._seen) > 1 else None
        return seen is not None and not self._meaningless and seen == _exchange_digest(answer, prompt)

    def saved(self) -> Seen:
        return {} if self._meaningless else dict(self._seen)

    def restore(self, saved: Seen) -> None:
        self._seen.update(saved)


def _exchange_digest(answer: Answer, prompt: Prompt) -> str:
    return _digest(prompt.text, answer.id or "", answer.reply.content)


def _digest(*parts: str) -> str:
    return blake2b(repr(parts).encode(), digest_size=8).hexdigest()
