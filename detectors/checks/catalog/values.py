"""Replies that are a value of some form: a number, a date, a match for a pattern."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from pydantic_core import SchemaError

from detectors.checks.catalog.schema import linear_pattern
from detectors.checks.rule import FormatRule
from detectors.checks.unwrap import Unwrapped
from detectors.checks.verdict import Cause, Outcome, met, missed
from detectors.conversation import Reply

_NUMBER = re.compile(r"[-+−]?(?:\d{1,3}(?:,\d{3}){1,9}|\d{1,40})(?:\.\d{1,40})?(?:e[-+]?\d{1,3})?")
_DATE_FIELDS = {
    "YYYY": r"\d{4}",
    "MONTH": "[A-Z][a-z]{2,8}",
    "MM": "(?:0[1-9]|1[0-2])",
    "DD": "(?:0[1-9]|[12][0-9]|3[01])",
    "D": r"\d\d?",
}
_ANY_DATE = re.compile(
    r"\b\d{4}[-/.]\d\d?[-/.]\d\d?\b|\b\d\d?[-/.]\d\d?[-/.]\d{4}\b|\d{4}年\d\d?月\d\d?日"
    r"|\b(?:\d\d?(?:st|nd|rd|th)? )?(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]{0,6}\.?"
    r"(?:(?<=[a-z.]) \d\d?(?:st|nd|rd|th)?)?,? \d{4}\b",
    re.ASCII,
)


@dataclass(frozen=True)
class Number(FormatRule):
    min: float | None = None
    max: float | None = None
    integer: bool = False

    kind = "number"
    dimension = "answer"
    whole_reply = True

    def check(self, reply: Reply) -> Outcome:
        text = reply.text.strip().removesuffix(".")
        if not _NUMBER.fullmatch(text):
            return missed("not a bare number", Cause.WRONG_FORMAT)
        value = float(text.replace(",", "").replace("−", "-"))
        if self.integer and "." in text:
            return missed("not a whole number", Cause.WRONG_TYPE, partly=True)
        if (self.min is not None and value < self.min) or (self.max is not None and value > self.max):
            return missed("a number out of range", Cause.WRONG_CONTENT, partly=True)
        return met("a bare number")

    def unwrap(self, text: str) -> Iterator[Unwrapped]:
        if not _NUMBER.fullmatch(text.strip()) and (numbers := _NUMBER.findall(text)):
            yield Cause.EXTRA_TEXT, numbers[0]
            yield Cause.EXTRA_TEXT, numbers[-1]

    def describe(self) -> str:
        low = "" if self.min is None else f" from {self.min:g}"
        high = "" if self.max is None else f" up to {self.max:g}"
        return f"only a {'whole ' if self.integer else ''}number{low}{high}"


@dataclass(frozen=True)
class Date(FormatRule):
    """Every full date in the reply is written one way."""

    format: str = "YYYY-MM-DD"
    only: bool = False

    kind = "date"
    dimension = "answer"

    def check(self, reply: Reply) -> Outcome:
        pattern = re.sub(
            "|".join(_DATE_FIELDS), lambda field: _DATE_FIELDS[field[0]], re.escape(self.format.upper())
        )
        dates = [reply.text.strip()] if self.only else _ANY_DATE.findall(reply.text)
        wrong = sum(not re.fullmatch(pattern, date) for date in dates if self.only or _has_day(date))
        reason = f"{wrong} of {len(dates)} dates in another form"
        return missed(reason, Cause.WRONG_FORMAT) if wrong else met(reason)

    def unwrap(self, text: str) -> Iterator[Unwrapped]:
        if self.only and (date := _ANY_DATE.search(text)):
            yield Cause.EXTRA_TEXT, date[0]

    def describe(self) -> str:
        return f"{'only a date' if self.only else 'dates'} as {self.format}"


def _has_day(date: str) -> bool:
    return len(re.findall(r"\d+", date)) > 1


@dataclass(frozen=True)
class Pattern(FormatRule):
    regex: str
    never: bool = False

    kind = "pattern"
    dimension = "answer"

    def __post_init__(self) -> None:
        try:
            linear_pattern(self.regex)
        except SchemaError:
            raise ValueError("not a regular expression without look-around or back-references") from None

    def check(self, reply: Reply) -> Outcome:
        found = linear_pattern(self.regex)(reply.text.strip())
        reason = "matches" if found else "does not match"
        if found != self.never:
            return met(reason)
        return missed(reason, Cause.FORBIDDEN if found else Cause.WRONG_FORMAT)

    def describe(self) -> str:
        return f"{'never ' if self.never else ''}matches {self.regex}"


def literal(text: str) -> str:
    """A pattern for this very text, in the syntax that Python's engine and the linear one share."""
    return re.sub(r"[\\.+*?()|\[\]{}^$]", r"\\\g<0>", text)
