"""Presidio's recognizers for numbers that carry a checksum or have an unmistakable form."""

import logging
from collections.abc import Iterator

from presidio_analyzer import AnalyzerEngine, RecognizerRegistry
from presidio_analyzer import predefined_recognizers as stock
from presidio_analyzer.nlp_engine import NoOpNlpEngine

from monitor.privacy.failure import Deadline, RedactionFailed
from monitor.privacy.recognizers.patterns import compiled
from monitor.privacy.spans import Kind, PiiSpan

# Presidio compares every result with every other, so it gets a window at a time.
_WINDOW, _OVERLAP = 2000, 100
_CANDIDATE = compiled(r"\d(?:[ :-]?[A-Za-z]{0,4}[ :-]?\d){4}")
_KINDS = {"IBAN_CODE": Kind.IBAN}
_RECOGNIZERS = (
    stock.IbanRecognizer,
    stock.CryptoRecognizer,
    stock.MacAddressRecognizer,
    stock.EsNifRecognizer,
    stock.EsNieRecognizer,
    stock.FiPersonalIdentityCodeRecognizer,
    stock.ItFiscalCodeRecognizer,
    stock.SgFinRecognizer,
    stock.DeSocialSecurityRecognizer,
    stock.UkDrivingLicenceRecognizer,
)


def _fail_on_timeout(record: logging.LogRecord) -> bool:
    """Presidio logs the text around a match, and meets a time-out by skipping the pattern with a warning."""
    if "timed out" in str(record.msg):
        raise RedactionFailed("timeout")
    return False


class ChecksumRecognizers:
    def __init__(self) -> None:
        logger = logging.getLogger("presidio-analyzer")
        logger.setLevel(logging.WARNING)
        logger.addFilter(_fail_on_timeout)
        registry = RecognizerRegistry([recognizer(supported_language="en") for recognizer in _RECOGNIZERS])
        no_model = NoOpNlpEngine([{"lang_code": "en", "model_name": "none"}])
        self._engine = AnalyzerEngine(registry, no_model, default_score_threshold=0.5)

    def find(self, text: str, deadline: Deadline) -> Iterator[PiiSpan]:
        for offset in range(0, len(text), _WINDOW):
            window = text[offset : offset + _WINDOW + _OVERLAP]
            if _CANDIDATE.search(window):
                deadline.check()
                for found in self._engine.analyze(window, "en"):
                    yield PiiSpan(
                        _KINDS.get(found.entity_type, Kind.ID), offset + found.start, offset + found.end
                    )
