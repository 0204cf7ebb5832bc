"""Runs every recognizer over a text, and remembers where they found something."""

import hashlib
import re
import threading
from collections.abc import Iterator
from functools import cache
from pathlib import Path

import regex
from cachetools import LRUCache

from monitor.config.privacy import PrivacyConfig
from monitor.privacy import models
from monitor.privacy.failure import Deadline
from monitor.privacy.recognizers import addresses, births, cjk_names, numbers, online, secrets, tables
from monitor.privacy.recognizers.checksums import Checksums
from monitor.privacy.recognizers.lexicon import CJK, Lexicon
from monitor.privacy.recognizers.names import Names
from monitor.privacy.recognizers.tagger import Tagger
from monitor.privacy.spans import Kind, Span

_CACHED_SPANS = 50_000
_DIGIT, _CJK = re.compile("[0-9]"), re.compile(f"[{CJK}]")


@cache
def _tagger(folder: Path) -> Tagger:
    """One copy of the model serves the whole process."""
    return Tagger(folder)


class Finder:
    def __init__(self, settings: PrivacyConfig) -> None:
        self._names = Names(_tagger(models.ensure(settings.models)))
        self._checksums = Checksums()
        self._own_patterns = [regex.compile(pattern) for pattern in settings.patterns]
        # Digests and offsets only: the cache holds no text.
        self._cache = LRUCache[bytes, list[Span]](_CACHED_SPANS, getsizeof=lambda spans: 2 + len(spans))
        self._lock = threading.Lock()

    @property
    def lexicon(self) -> Lexicon:
        return self._names.tagger.lexicon

    def find(self, text: str, deadline: Deadline) -> list[Span]:
        """Spans in no order, which may overlap."""
        digest = hashlib.blake2b(text.encode(), digest_size=16).digest()
        with self._lock:
            spans = self._cache.get(digest)
        if spans is None:
            spans = []
            for found in self._searches(text, deadline):
                deadline.check()
                spans += found
            if len(spans) < _CACHED_SPANS / 10:
                with self._lock:
                    self._cache[digest] = spans
        return spans

    def _searches(self, text: str, deadline: Deadline) -> Iterator[Iterator[Span]]:
        yield self._own(text, deadline)
        yield secrets.find(text)
        yield online.find(text)
        yield tables.find(text)
        yield self._names.find(text, deadline)
        if _DIGIT.search(text):
            yield numbers.find(text)
            yield births.find(text)
            yield addresses.find(text)
            yield self._checksums.find(text, deadline)
        if _CJK.search(text):
            yield cjk_names.find(text, deadline)

    def _own(self, text: str, deadline: Deadline) -> Iterator[Span]:
        for pattern in self._own_patterns:
            for match in pattern.finditer(text, timeout=deadline.check()):
                yield Span(Kind.ID, *match.span(pattern.groupindex.get("value", 0)))
