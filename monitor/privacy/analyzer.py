"""Presidio's engine, with the recognizers and the model that a team's own Presidio file adds."""

import re
import warnings
from pathlib import Path
from typing import Any

import yaml
from presidio_analyzer import AnalyzerEngine, AnalyzerEngineProvider, RecognizerRegistry, RecognizerResult
from presidio_analyzer.context_aware_enhancers import ContextAwareEnhancer
from presidio_analyzer.nlp_engine import NlpArtifacts, NoOpNlpEngine
from presidio_analyzer.predefined_recognizers import CryptoRecognizer
from spacy.tokens import Doc
from spacy.vocab import Vocab

from monitor.errors import UserError


def analyzer(file: Path | None) -> AnalyzerEngine:
    if file is None:
        registry = RecognizerRegistry(
            [CryptoRecognizer()]
        )  # An empty one would be filled with all of Presidio's.
        return AnalyzerEngine(registry, _no_model(["en"]), context_aware_enhancer=_NoEnhancer(0, 0, 0, 0))
    try:
        yaml.safe_load(file.read_bytes())  # Presidio would meet a broken file by using its defaults.
        provider = _TeamsProvider(file)
        provider.configuration.setdefault("recognizer_registry", {"recognizers": ["CryptoRecognizer"]})
        with warnings.catch_warnings(action="ignore"):
            return provider.create_engine()
    except Exception as error:  # Presidio, pydantic and each model's library raise errors of their own.
        raise UserError(
            f"`privacy.presidio`: Presidio cannot use {file}: {' '.join(str(error).split())}"
        ) from None


class _TeamsProvider(AnalyzerEngineProvider):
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
