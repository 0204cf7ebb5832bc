"""Presidio's recognizers for numbers that carry a checksum or have an unmistakable form."""

from functools import cache

from presidio_analyzer import EntityRecognizer
from presidio_analyzer import predefined_recognizers as stock

from monitor.privacy.recognizers.patterns import compiled

_CANDIDATE = compiled(r"\d(?:[ :-]?[A-Za-z]{0,4}[ :-]?\d){4}")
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


def recognizers(text: str, language: str) -> list[EntityRecognizer]:
    """None for a text with too few digits, since they are slow."""
    return _for_language(language) if _CANDIDATE.search(text) else []


@cache
def _for_language(language: str) -> list[EntityRecognizer]:
    made = [recognizer(supported_language=language) for recognizer in _RECOGNIZERS]
    for recognizer in made:
        recognizer.score_thresholds = {"default": 0.5}
    return list(made)
