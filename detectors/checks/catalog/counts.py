"""Floors, caps and ranges on anything that can be counted."""

import re
from abc import abstractmethod
from dataclasses import dataclass
from typing import Literal

from pydantic import NonNegativeInt

from detectors.checks.catalog.keywords import occurrences
from detectors.checks.catalog.units import PIECES, UNITS, Readings
from detectors.checks.rule import Group, Rule
from detectors.checks.verdict import Cause, Outcome, met, missed, unscored
from detectors.conversation import Reply

Piece = Literal["item", "line", "sentence", "paragraph"]
_NEAR_MISS = 0.2  # Within this share of the limit, a miss is partial.


@dataclass(frozen=True)
class Bounded(Rule):
    max: NonNegativeInt | None = None
    min: NonNegativeInt | None = None

    def __post_init__(self) -> None:
        if self.min is None and self.max is None:
            raise ValueError("give `min`, `max` or both")
        if self.min is not None and self.max is not None and self.min > self.max:
            raise ValueError("`min` is above `max`")

    @abstractmethod
    def count(self, text: str) -> Readings: ...

    @property
    def noun(self) -> str:
        return self.kind.replace("_", " ")

    @property
    def bounds(self) -> str:
        if self.max == 0:
            return "no"
        if self.min is None or self.max is None:
            return f"at most {self.max}" if self.min is None else f"at least {self.min}"
        return f"exactly {self.min}" if self.min == self.max else f"{self.min} to {self.max}"

    def check(self, reply: Reply) -> Outcome:
        return self.weigh(self.count(reply.text))

    def weigh(self, readings: Readings) -> Outcome:
        if not readings:
            return unscored("no list to count")
        count = min(readings, key=lambda reading: abs(self._excess(reading)))
        excess = self._excess(count)
        reason = f"{count} {self.noun}; asked for {'none' if self.max == 0 else self.bounds}"
        if not excess:
            return met(reason)
        return missed(reason, self._cause(excess), partly=abs(excess) <= _NEAR_MISS * (count - excess))

    def _excess(self, count: int) -> int:
        if self.max is not None and count > self.max:
            return count - self.max
        return min(count - (self.min or 0), 0)

    def _cause(self, excess: int) -> Cause:
        if self.max == 0:
            return Cause.MARKUP if self.group is Group.FORMAT else Cause.FORBIDDEN
        if self.dimension == "length" and self.kind != "entries":
            return Cause.TOO_LONG if excess > 0 else Cause.TOO_SHORT
        return Cause.TOO_MANY if excess > 0 else Cause.TOO_FEW

    def describe(self) -> str:
        return f"{self.bounds} {self.noun}"


def is_ban(rule: Rule) -> bool:
    return isinstance(rule, Bounded) and rule.max == 0


@dataclass(frozen=True)
class Count(Bounded):
    """There is one subclass for each unit, in `COUNTS`."""

    each: Piece | None = None

    def count(self, text: str) -> Readings:
        return UNITS[self.kind].count(text)

    def check(self, reply: Reply) -> Outcome:
        if self.each is None:
            return super().check(reply)
        outcomes = [self.weigh(self.count(piece)) for piece in PIECES[self.each](reply.text)]
        return next(
            (outcome for outcome in outcomes if outcome.verdict.failed), met(f"each {self.each} fits")
        )

    @property
    def name(self) -> str:
        prefix = (
            "no_" if self.max == 0 else "max_" if self.min is None else "min_" if self.max is None else ""
        )
        return f"{prefix}{self.kind}{f'_per_{self.each}' if self.each else ''}"

    def describe(self) -> str:
        return super().describe() + (f" in each {self.each}" if self.each else "")


COUNTS: dict[str, type[Count]] = {
    kind: type(
        kind.title().replace("_", ""),
        (Count,),
        {
            "__module__": __name__,
            "kind": kind,
            "scorer_version": unit.version,
            "group": unit.group,
            "type": "format" if unit.group is Group.FORMAT else "lexical",
            "dimension": unit.dimension,
            # Only a length can be right but for its preamble; a stray comma is wrong wherever it is.
            "has_lenient_reading": unit.dimension == "length",
        },
    )
    for kind, unit in UNITS.items()
}
globals().update({count.__name__: count for count in COUNTS.values()})  # Where `pickle` looks for them.


@dataclass(frozen=True, kw_only=True)
class Frequency(Bounded):
    text: str
    inside_words: bool = False  # For a letter.

    kind = "frequency"
    dimension = "keywords"
    has_lenient_reading = False

    def count(self, text: str) -> Readings:
        anywhere = text.casefold().count(self.text.casefold())
        return (anywhere,) if self.inside_words else (occurrences(self.text, text), anywhere)

    @property
    def noun(self) -> str:
        return "times"

    def describe(self) -> str:
        return f'"{self.text}" {self.bounds} times'


@dataclass(frozen=True, kw_only=True)
class Parts(Bounded):
    """The reply is divided into parts by a separator."""

    separator: str

    kind = "parts"
    group = Group.FORMAT
    type = "format"
    dimension = "layout"

    def count(self, text: str) -> Readings:
        parts = re.split(f"(?:{re.escape(self.separator)})+", text)
        return (sum(any(map(str.isalnum, part)) for part in parts),)

    def describe(self) -> str:
        return f"{super().describe()}, separated by {self.separator}"
