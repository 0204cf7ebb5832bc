"""Runs every recognizer over a text, and remembers where they found something."""

import hashlib
import re
import threading
from collections.abc import Iterator
from functools import cache

import regex
from cachetools import LRUCache

from monitor.config.privacy import PrivacyConfig
from monitor.privacy import models
from monitor.privacy.failure import Deadline
from monitor.privacy.recognizers import addresses, birth_dates, emails_ips_handles, numbers, secrets, tables
from monitor.privacy.recognizers.checksums import ChecksumRecognizers
from monitor.privacy.recognizers.names import alphabetic, cjk
from monitor.privacy.recognizers.names.english_tagger import EnglishTagger
from monitor.privacy.recognizers.names.lexicon import CJK
from monitor.privacy.spans import Kind, PiiSpan

_CACHED_SPANS = 50_000
_DIGIT, _CJK = re.compile("[0-9]"), re.compile(f"[{CJK}]")


_tagger = cache(EnglishTagger)  # One copy of the model serves the whole process.


class Finder:
    def __init__(self, settings: PrivacyConfig) -> None:
        self.tagger = _tagger(models.ensure(settings.models))
        self._checksums = ChecksumRecognizers()
        self._own_patterns = [regex.compile(pattern) for pattern in settings.patterns]
        # Digests and offsets only: the cache holds no text.
        self._cache = LRUCache[bytes, list[PiiSpan]](_CACHED_SPANS, getsizeof=lambda spans: 2 + len(spans))
        self._lock = threading.Lock()

    def find(self, text: str, deadline: Deadline) -> list[PiiSpan]:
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

    def _searches(self, text: str, deadline: Deadline) -> Iterator[Iterator[PiiSpan]]:
        yield self._own(text, deadline)
        yield secrets.find(text)
        yield emails_ips_handles.find(text)
        yield tables.find(text)
        yield alphabetic.find(text, self.tagger, deadline)
        if _DIGIT.search(text):
            yield numbers.find(text)
            yield birth_dates.find(text)
            yield addresses.find(text)
            yield self._checksums.find(text, deadline)
        if _CJK.search(text):
            yield cjk.find(text, deadline)

    def _own(self, text: str, deadline: Deadline) -> Iterator[PiiSpan]:
        for pattern in self._own_patterns:
            for match in pattern.finditer(text, timeout=deadline.check()):
                yield PiiSpan(Kind.ID, *match.span(pattern.groupindex.get("value", 0)))
