"""Finds the personal data in a group of values, and puts the same surrogates into all of them."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from monitor.config.privacy import PrivacyConfig
from monitor.privacy import scripts
from monitor.privacy.bodies import Use, Value
from monitor.privacy.contract import Contract
from monitor.privacy.engine import Engine
from monitor.privacy.failure import Deadline
from monitor.privacy.languages import folded
from monitor.privacy.normalise import Edit, NormalisedText
from monitor.privacy.passage import WORD, Passage
from monitor.privacy.repeats import Repeats
from monitor.privacy.spans import Kind, PiiSpan, disjoint
from monitor.privacy.surrogates import Surrogates, squashed

_LONGEST_LABEL = 60


@dataclass(frozen=True)
class FoundSpans:
    normalised: NormalisedText
    spans: list[PiiSpan]


class Rewriter:
    def __init__(self, settings: PrivacyConfig, key: bytes) -> None:
        self._engine = Engine(settings)
        self._lexicon = self._engine.names.lexicon
        self._surrogates = Surrogates(key)
        self._scripts = settings.allow_scripts
        allowed = "|".join(map(re.escape, sorted(filter(None, settings.allow), key=len, reverse=True)))
        edge = "[A-Za-z0-9]"
        self._allowed = re.compile(f"(?i)(?<!{edge})(?:{allowed})(?!{edge})") if allowed else None

    def find(self, values: Iterable[Value], deadline: Deadline) -> dict[Value, FoundSpans]:
        """Each value's spans, in order and without overlaps."""
        texts = {value: NormalisedText(value.text) for value in values}
        alone = {
            value: self._find_alone(value, normalised.text, deadline) for value, normalised in texts.items()
        }
        contract, repeats = Contract(alone), Repeats(self._lexicon)
        for value, normalised in texts.items():
            text = normalised.text
            alone[value] = contract.counted(value, text, alone[value])
            for kind, found in {(kind, text[start:end]) for kind, start, end in alone[value]}:
                repeats.learn(kind, found)
        result = {}
        for value, normalised in texts.items():
            deadline.check()
            text = normalised.text
            repeated = self._without_allowed(text, list(repeats.find(text)))
            repeated = contract.counted_repeats(value, text, repeated)
            result[value] = FoundSpans(normalised, disjoint([*alone[value], *repeated], len(text)))
        return result

    def rewrite(self, found: FoundSpans, kept: str = "") -> tuple[str, list[str]]:
        """The text with surrogates, and those surrogates. Whatever also stands in `kept` stays."""
        if not found.spans:
            return found.normalised.edited(()), []
        changes = list(self._changes(found, kept))
        edits = (edit for _, own in changes for edit in own)
        surrogates = [_result(found.normalised.text, span, own) for span, own in changes]
        return found.normalised.edited(edits), surrogates

    def _changes(self, found: FoundSpans, kept: str) -> Iterator[tuple[PiiSpan, list[Edit]]]:
        kept = NormalisedText(kept).text
        kept_letters = squashed(kept)
        kept_words = set(re.findall(r"[^\W_]+", kept.casefold()))
        for span in found.spans:
            kind, start, end = span
            value = found.normalised.text[start:end]
            by_word = kind in (Kind.NAME, Kind.ADDRESS) and value.isascii()
            telling_part = squashed(value)[-9:] if kind is Kind.PHONE else squashed(value)
            if kept and not by_word and telling_part in kept_letters:
                continue
            edits = []
            for edit in self._surrogates.edits(kind, value):
                piece = value[edit.start : edit.end]
                is_kept = kind in (Kind.ADDRESS, Kind.NAME) and piece.casefold() in kept_words
                if piece != edit.text and not is_kept:
                    edits.append(Edit(start + edit.start, start + edit.end, edit.text))
            yield span, edits

    def _find_alone(self, value: Value, text: str, deadline: Deadline) -> list[PiiSpan]:
        if value.use is Use.END_USER and "@" not in text:
            return [PiiSpan(Kind.NAME if self._is_name(text) else Kind.ID, 0, len(text))]
        if value.use is Use.KEY and "@" not in text:
            return []
        # The recognizers read a labelled value as they would read it in JSON text.
        label = NormalisedText(value.label[-_LONGEST_LABEL:]).text
        opening, closing = (f'"{label}": "', '"') if label else ("", "")
        passage = Passage(opening + text + closing, deadline, NormalisedText(value.question).text)
        spans = [
            PiiSpan(kind, max(start - len(opening), 0), min(end - len(opening), len(text)))
            for kind, start, end in self._engine.find(passage)
            if end > len(opening)
        ]
        spans += [PiiSpan(Kind.UNREAD, *word) for word in scripts.unhandled(text, self._scripts)]
        return self._without_allowed(text, spans)

    def _is_name(self, end_user: str) -> bool:
        words = WORD.findall(folded(end_user))
        return not all(map(self._lexicon.is_everyday, words)) and not re.search(r"\d", end_user)

    def _without_allowed(self, text: str, spans: list[PiiSpan]) -> list[PiiSpan]:
        """Allowing `Paris` does not spare `Paris Okafor`: a span must lie wholly within an allowed value."""
        if not self._allowed or not spans:
            return spans
        masked = self._allowed.sub(lambda allowed: "\0" * len(allowed[0]), text)
        return [span for span in spans if masked[span.start : span.end].strip("\0")]


def _result(text: str, span: PiiSpan, edits: list[Edit]) -> str:
    """What the span reads as after its edits."""
    value = text[span.start : span.end]
    for start, end, replacement in reversed(edits):
        value = value[: start - span.start] + replacement + value[end - span.start :]
    return value
