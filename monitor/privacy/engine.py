"""Runs the recognizers over a text in Presidio's engine, and remembers where they found something."""

import hashlib
import logging
import re
import threading
from collections.abc import Callable, Iterator
from functools import partial

import regex
from cachetools import LRUCache
from presidio_analyzer import EntityRecognizer, RecognizerResult

from monitor.config.privacy import PrivacyConfig
from monitor.privacy.analyzer import analyzer
from monitor.privacy.failure import RedactionFailed
from monitor.privacy.passage import Passage
from monitor.privacy.recognizers import addresses, checksums, emails_ips_handles, labelled, numbers, secrets
from monitor.privacy.recognizers.names import cjk
from monitor.privacy.recognizers.names.alphabetic import NameFinder
from monitor.privacy.spans import Kind, PiiSpan

Find = Callable[[Passage], Iterator[PiiSpan]]

_CACHED_SPANS = 50_000
_KINDS = {
    **Kind.__members__,
    "PERSON": Kind.NAME,
    "ORGANIZATION": Kind.NAME,
    "LOCATION": Kind.ADDRESS,
    "EMAIL_ADDRESS": Kind.EMAIL,
    "PHONE_NUMBER": Kind.PHONE,
    "CREDIT_CARD": Kind.CARD,
    "IBAN_CODE": Kind.IBAN,
}


class Engine:
    def __init__(self, settings: PrivacyConfig) -> None:
        logger = logging.getLogger("presidio-analyzer")
        logger.setLevel(logging.WARNING)
        logger.addFilter(_fail_on_timeout)
        self.names = NameFinder(settings.models)
        self._analyzer = analyzer(settings.presidio)
        self._finders: list[Find] = [
            partial(_matches, [regex.compile(pattern) for pattern in settings.patterns]),
            *(module.find for module in (secrets, emails_ips_handles, numbers, addresses, labelled, cjk)),
            self.names.find,
        ]
        # Digests and offsets only: the cache holds no text.
        self._cache = LRUCache[bytes, list[PiiSpan]](_CACHED_SPANS, getsizeof=lambda spans: 2 + len(spans))
        self._lock = threading.Lock()

    def find(self, passage: Passage) -> list[PiiSpan]:
        """Spans in no order, which may overlap."""
        digest = hashlib.blake2b(f"{passage.question}\0{passage.text}".encode(), digest_size=16).digest()
        with self._lock:
            spans = self._cache.get(digest)
        if spans is None:
            spans = self._analyzed(passage)
            if len(spans) < _CACHED_SPANS / 10:
                with self._lock:
                    self._cache[digest] = spans
        return spans

    def _analyzed(self, passage: Passage) -> list[PiiSpan]:
        known = self._analyzer.supported_languages
        language = passage.main_language if known[1:] and passage.main_language in known else known[0]
        own = [
            _OwnRecognizers(self._finders, passage, language),
            *checksums.recognizers(passage.text, language),
        ]
        context = re.findall(r"\w+", passage.question)
        results = self._analyzer.analyze(passage.text, language, ad_hoc_recognizers=own, context=context)
        return [PiiSpan(_KINDS.get(each.entity_type, Kind.ID), each.start, each.end) for each in results]


class _OwnRecognizers(EntityRecognizer):
    """Made for one passage, because Presidio hands a recognizer the text alone."""

    def __init__(self, finders: list[Find], passage: Passage, language: str) -> None:
        super().__init__(list(Kind.__members__), "driftpanel", language)
        self._finders, self._passage = finders, passage

    def load(self) -> None:
        """Each finder loads its models when it first needs them."""

    def analyze(self, text: str, entities: list[str], nlp_artifacts: object = None) -> list[RecognizerResult]:
        results = []
        for find in self._finders:
            self._passage.deadline.check()
            results += [
                RecognizerResult(kind.name, start, end, 1) for kind, start, end in find(self._passage)
            ]
        return results


def _matches(patterns: list[regex.Pattern[str]], passage: Passage) -> Iterator[PiiSpan]:
    for pattern in patterns:
        for match in pattern.finditer(passage.text, timeout=passage.deadline.check()):
            yield PiiSpan(Kind.ID, *match.span(pattern.groupindex.get("value", 0)))


def _fail_on_timeout(record: logging.LogRecord) -> bool:
    """Presidio logs the text around a match, and meets a time-out by skipping the pattern with a warning."""
    if "timed out" in str(record.msg):
        raise RedactionFailed("timeout")
    return False
