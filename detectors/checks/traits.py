"""A parsed reply in the form that may be remembered: fixed words and keyed hashes."""

import math
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property

from detectors.checks.parsing import Mark, ParsedReply
from detectors.checks.parsing.code import QUERY_PREFIX
from detectors.checks.parsing.parts import FIXED_FIELDS, FIXED_KINDS, LOOSE_FIELDS, PAIRED_BY, holds_free_text
from detectors.checks.scorecard import Scorecard
from detectors.conversation import Prompt
from detectors.names import is_named

_WORD = re.compile(r"[^\s\u3040-\u9fff]{1,60}|\S{1,4}")
_LETTERS = re.compile(r"[^\W\d]{2,}")
_MEASURE = re.compile(r"-?\d{1,5}(?:\.\d+)?")  # A longer number that varies is an id or a time.
_PHRASE_WORDS, _PHRASE_CHARACTERS = 5, 60


@dataclass(frozen=True, slots=True)
class Traits:
    marks: frozenset[str]  # Each as `KIND TEXT`.
    values: dict[str, str]  # By field. The entries of a list have a space between them.
    exact: frozenset[str]  # The fields whose value is no matter of wording.
    failed: bool  # Whether the reply failed a stated check.
    steps: dict[str, str] = field(default_factory=dict)  # For a field with one number: roughly how large.


@dataclass(frozen=True)
class TraitMaker:
    """`conceal` hashes text from a reply. `muted` has patterns for `shape.KIND TEXT` and `answers.FIELD`."""

    conceal: Callable[[str], str] = str
    muted: tuple[str, ...] = field(default=())

    def of(self, parsed: ParsedReply, prompt: Prompt | None, *, failed: bool) -> Traits:
        """Without the `prompt`, only the marks."""
        marks = frozenset(self.mark_id(mark) for mark in parsed.marks if not self.mutes(f"shape.{mark}"))
        if prompt is None:
            return Traits(marks, {}, frozenset(), failed)
        request = _Request(prompt)
        fields = {name: each for name, each in _acted_on(parsed) if not self.mutes(f"answers.{name}")}
        details = {
            name: [*each] for name, each in parsed.details.items() if not self.mutes(f"answers.{name}")
        }
        values = {self.field_id(name): self._hashed(name, each) for name, each in (fields | details).items()}
        exact = (self.field_id(name) for name, entries in fields.items() if request.fixes(entries))
        steps = {
            self.field_id(name): " ".join(
                self.conceal(f"step{step}") for step in _steps_near(float(entries[0]))
            )
            for name, entries in fields.items()
            if len(entries) == 1 and name not in LOOSE_FIELDS and _MEASURE.fullmatch(entries[0])
        }
        return Traits(marks, values, frozenset((*exact, *filter(details.get, details))), failed, steps)

    def names(self, parsed: ParsedReply) -> dict[str, str]:
        """The text behind each of the reply's concealed marks and fields. It is not redacted."""
        marks = {self.mark_id(mark): str(mark) for mark in parsed.marks if mark.kind not in FIXED_KINDS}
        return marks | {self.field_id(name): name for name in parsed.values if name not in FIXED_FIELDS}

    def mark_id(self, mark: Mark) -> str:
        return str(mark) if mark.kind in FIXED_KINDS else f"{mark.kind} {self.conceal(mark.text)}"

    def field_id(self, name: str) -> str:
        return name if name in FIXED_FIELDS else self.conceal(name)

    def mutes(self, name: str) -> bool:
        return bool(self.muted) and is_named(name, self.muted)

    def _hashed(self, name: str, entries: list[str]) -> str:
        if not entries:
            return ""
        if name in LOOSE_FIELDS:
            pairs = ([part and self.conceal(part) for part in entry.split(PAIRED_BY, 1)] for entry in entries)
            return " ".join(sorted(set(map(PAIRED_BY.join, pairs))))
        # A list of numbers may be a ranking. Of other entries, and of parallel calls, any order will do.
        is_ranking = name.endswith("[]") and all(map(str.isdigit, entries))
        return self.conceal("\n".join(entries if is_ranking else sorted(entries)))


def fixed_words_of(id: str) -> str:
    """A mark's or a field's id, less its concealed text."""
    kind = id.partition(" ")[0]
    return id if kind in FIXED_KINDS or id in FIXED_FIELDS else kind if " " in id else ""


def choices_of(card: Scorecard, prompt: Prompt) -> dict[str, str]:
    """By field, the values that come from a closed set: booleans, and words that the application offers.

    A bare label, or the tool that is called, has the field "".
    """
    request = _Request(prompt)
    single = ((name, entries[0]) for name, entries in _acted_on(card.parsed) if len(entries) == 1)
    words = ((name, value) for name, value in single if name not in FIXED_FIELDS and value[:1].isalpha())
    choices = {name: value for name, value in words if value in ("true", "false") or request.offers(value)}
    return {"": card.choice, **choices} if card.choice and card.choice not in choices.values() else choices


def is_declared(field: str, prompt: Prompt) -> bool:
    """Whether the application itself names the field. A key that a model made up may be someone's data."""
    request, tools = _Request(prompt), {tool.name for tool in prompt.tools}
    return all(key in tools or request.offers(key) for key in re.findall(r"[^.\[\]<>:]+", field))


def _acted_on(parsed: ParsedReply) -> Iterator[tuple[str, list[str]]]:
    for name, entries in parsed.values.items():
        if entries[0].startswith(QUERY_PREFIX) or not holds_free_text(name):
            yield name, entries


class _Request:
    def __init__(self, prompt: Prompt) -> None:
        self._prompt = prompt

    def fixes(self, entries: list[str]) -> bool:
        """Whether these are values and not wording. A phrase is, if the request holds those very words."""
        if len(entries) == 1 and _WORD.fullmatch(entries[0]):
            return True
        return all(map(self._is_value, entries))

    def offers(self, value: str) -> bool:
        return len(value) <= _PHRASE_CHARACTERS and _has_words(self._instructions, value)

    def _is_value(self, entry: str) -> bool:
        if entry.startswith(QUERY_PREFIX) or entry in ("true", "false", "null"):
            return True
        if len(entry) > _PHRASE_CHARACTERS or entry.count(" ") >= _PHRASE_WORDS:
            return False
        return _is_date_or_amount(entry) or entry.casefold() in self._text or self.offers(entry)

    @cached_property
    def _text(self) -> str:
        return self._prompt.text.casefold()

    @cached_property
    def _instructions(self) -> str:
        prompt = self._prompt
        system: Iterable[str] = (turn.text for turn in prompt.turns if turn.role == "system")
        return "\n".join(
            [*system, repr(prompt.json_schema or ""), *(repr(t.parameters) for t in prompt.tools)]
        )


def _steps_near(number: float) -> tuple[int, int]:
    """Two numbers share one if they are neighbours on a scale of fifths to 1, units to 10, then doublings.

    So hashes can tell that a number is far from the usual ones, and none of those has to be kept.
    """
    size = abs(number)
    place = 5 * size if size <= 1 else 4 + size if size <= 10 else 14 + math.log2(size / 10)
    step = math.floor(math.copysign(place, number))
    return step, step + 1


def _is_date_or_amount(entry: str) -> bool:
    """It has digits, and at most one word, as in `3 March 2026` or `EUR 20.50`."""
    return any(map(str.isdigit, entry)) and len(_LETTERS.findall(entry)) <= 1


def _has_words(text: str, words: str) -> bool:
    start = text.find(words)
    around = text[max(start - 1, 0) : start] + text[start + len(words) :][:1]
    return start >= 0 and not (around.isascii() and any(map(str.isalpha, around)))
