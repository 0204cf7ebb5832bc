"""Presidio's engine, with the recognizers and the model that a team's own Presidio file adds."""

import re
import warnings
from pathlib import Path
from typing import Any

from presidio_analyzer import AnalyzerEngine, AnalyzerEngineProvider, RecognizerRegistry, RecognizerResult
from presidio_analyzer.context_aware_enhancers import ContextAwareEnhancer
from presidio_analyzer.input_validation import ConfigurationValidator
from presidio_analyzer.nlp_engine import NlpArtifacts, NoOpNlpEngine
from presidio_analyzer.predefined_recognizers import CryptoRecognizer
from spacy.tokens import Doc
from spacy.vocab import Vocab

from monitor.config import read_yaml
from monitor.errors import UserError

# Presidio fills an empty registry with all of its recognizers, which replace dates, links and file names.
_LEAST_REGISTRY = {"recognizers": [{"name": "CryptoRecognizer", "type": "predefined"}]}


def analyzer(file: Path | None) -> AnalyzerEngine:
    if file is None:
        registry = RecognizerRegistry([CryptoRecognizer()])
        return AnalyzerEngine(registry, _no_model(["en"]), context_aware_enhancer=_NoEnhancer(0, 0, 0, 0))
    settings = read_yaml(file, fix="check `privacy.presidio`")
    try:
        with warnings.catch_warnings(action="ignore"):
            return _TeamsProvider({"recognizer_registry": _LEAST_REGISTRY, **settings}).create_engine()
    except Exception as error:  # Presidio, pydantic and each model's library raise errors of their own.
        cause = " ".join(str(error.__cause__ or error).split())
        raise UserError(f"`privacy.presidio`: Presidio cannot use {file}: {cause}") from None


class _TeamsProvider(AnalyzerEngineProvider):
    def __init__(self, settings: dict[str, Any]) -> None:
        """Given a file that it cannot read, Presidio would use its defaults in silence."""
        super().__init__()
        ConfigurationValidator.validate_analyzer_configuration(settings)
        self.configuration = settings

    def _load_nlp_engine(self) -> Any:
        """Where the file names no model, Presidio would download a large one."""
        if "nlp_configuration" in self.configuration:
            return super()._load_nlp_engine()
        return _no_model(self.configuration.get("supported_languages", ["en"]), _WordsOnly)


class _WordsOnly(NoOpNlpEngine):
    """Gives the words that a recognizer's `context` is looked for in."""

    def process_text(self, text: str, language: str) -> NlpArtifacts:
        words = list(re.finditer(r"\w+|[^\w\s]", text))
        lemmas = [word[0].lower() for word in words]
        tokens = Doc(Vocab(), [word[0] for word in words])
        return NlpArtifacts([], tokens, [word.start() for word in words], lemmas, self, language)


class _NoEnhancer(ContextAwareEnhancer):
    """Our recognizers weigh their context themselves, and Presidio's enhancer copies every result."""

    def enhance_using_context(
        self, text: str, raw_results: list[RecognizerResult], *_: Any, **__: Any
    ) -> Any:
        return raw_results


def _no_model(languages: list[str], engine: type[NoOpNlpEngine] = NoOpNlpEngine) -> NoOpNlpEngine:
    made = engine([{"lang_code": language, "model_name": "none"} for language in languages])
    made.load()
    return made
