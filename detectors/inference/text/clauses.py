"""A clause of an instruction, and whether it asks for a thing or rules it out."""

import re
from dataclasses import dataclass, replace
from enum import Enum, auto

from detectors.checks.checklist import Source
from detectors.inference.phrases import COMMON

FIRST_QUOTE = 0xE000
_ASIDE = re.compile(r"\([^()]*+\)")
_LOOKAHEAD = 4000
LONG_TURN = 500  # Characters.


class Mood(Enum):
    ORDER = auto()
    REMARK = auto()  # A system prompt's plain statement, which may describe the output.
    PERMISSION = auto()  # Lifts an earlier rule.
    CONDITIONAL = auto()  # Holds in cases that no rule here can tell apart.


@dataclass(frozen=True, slots=True)
class Clause:
    text: str  # Each quotation is one character, which `unquote` turns back.
    plain: str  # The same in lower case, for matching.
    sentence: str  # The whole sentence, plain.
    quotations: tuple[str, ...]
    mood: Mood
    source: Source
    turn_text: str
    system: bool

    @property
    def in_long_turn(self) -> bool:
        return len(self.turn_text) > LONG_TURN

    @property
    def following(self) -> str:
        """What comes after the sentence, as written."""
        return self.turn_text[self.source.end : self.source.end + _LOOKAHEAD]

    @property
    def nearby(self) -> str:
        """The surrounding text in lower case, for words that qualify the clause from another sentence."""
        return self.turn_text[max(self.source.start - 1200, 0) : self.source.end + 1800].lower()

    def preceding(self, characters: int) -> str:
        return self.turn_text[max(self.source.start - characters, 0) : self.source.start]

    def unquote(self, text: str) -> str:
        return COMMON.quote.sub(lambda mark: self.quotations[ord(mark[0]) - FIRST_QUOTE], text)

    def up_to(self, end: int) -> "Clause":
        return replace(self, text=self.text[:end], plain=self.plain[:end])

    def negated(self, start: int, end: int | None = None) -> bool:
        """Whether the words at this place are ruled out."""
        before = COMMON.not_a_negation.sub("", without_asides(self.plain[:start]))
        return bool(COMMON.negator.search(before) or COMMON.negated_after.search(self.plain, end or start))

    def asks(self, phrase: re.Pattern[str]) -> re.Match[str] | None:
        """Where the clause has the phrase, unless it is ruled out."""
        found = phrase.search(self.plain)
        return found if found and not self.negated(found.start()) else None


def without_asides(text: str) -> str:
    return _ASIDE.sub("", text)


def last_match(pattern: re.Pattern[str], text: str) -> re.Match[str] | None:
    matches = list(pattern.finditer(text))
    return matches[-1] if matches else None


def since_negator(before: str) -> str | None:
    """The words between the last negation and what it governs."""
    negator = last_match(COMMON.negator, before)
    return before[negator.end() :] if negator else None


def affirmed(text: str) -> str:
    """The text without what it negates."""
    return COMMON.negated_phrase.sub("", text)
