"""Short answers for a program to read: labels, markers, numbers, patterns and templates."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from pydantic_core import SchemaError

from detectors.checks.catalog.schema import linear_pattern
from detectors.checks.catalog.wording import folded, in_folded
from detectors.checks.rule import FormatRule, SomeTexts, quoted
from detectors.checks.unwrap import Unwrapped, without_wrapping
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


class AnswerRule(FormatRule):
    dimension = "answer"


@dataclass(frozen=True)
class Label(AnswerRule):
    """The whole reply is one of the options, give or take case and a full stop."""

    options: SomeTexts
    several: bool = False  # A comma-separated choice of them.

    kind = "label"
    whole_reply = True

    def check(self, reply: Reply) -> Outcome:
        known = {_as_label(option): option for option in self.options}
        given = re.split("[,，、;\n]", reply.text.strip()) if self.several else [reply.text]
        chosen = [known.get(_as_label(label)) for label in given]
        if None in chosen:
            return missed(f"not one of the {len(known)} labels", Cause.WRONG_CONTENT)
        return met(f"one of the {len(known)} labels", chosen[0])

    def unwrap(self, text: str) -> Iterator[Unwrapped]:
        yield from without_wrapping(text)
        yield Cause.MARKUP, text.strip(" \n*_`\"'“”[]")
        yield from _sole_mention(self.options, text, Cause.EXTRA_TEXT)

    def describe(self) -> str:
        return f"only {'some' if self.several else 'one'} of {quoted(self.options)}"


def _as_label(text: str) -> str:
    return folded(text).rstrip(".。")


def _sole_mention(options: tuple[str, ...], text: str, cause: Cause) -> Iterator[Unwrapped]:
    plain = folded(text)
    named = [option for option in options if in_folded(option.strip("[]<>*") or option, plain)]
    longest = [one for one in named if not any(one != other and one in other for other in named)]
    if len(longest) == 1:
        yield cause, longest[0]


@dataclass(frozen=True)
class Marker(AnswerRule):
    """One of the options stands somewhere in the reply."""

    options: SomeTexts

    kind = "marker"

    def check(self, reply: Reply) -> Outcome:
        text = folded(reply.text)
        found = [option for option in self.options if in_folded(option.rstrip(".。") or option, text)]
        if not found:
            return missed(f"none of the {len(self.options)} markers", Cause.MISSING_MARKER)
        return met("has a marker", max(found, key=lambda option: text.rfind(_as_label(option))))

    def unwrap(self, text: str) -> Iterator[Unwrapped]:
        return _sole_mention(self.options, text[-200:], Cause.MISSING_MARKER)

    def describe(self) -> str:
        return f"holds one of {quoted(self.options)}"


@dataclass(frozen=True)
class Number(AnswerRule):
    min: float | None = None
    max: float | None = None
    integer: bool = False

    kind = "number"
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
class Date(AnswerRule):
    """Every full date in the reply is written one way."""

    format: str = "YYYY-MM-DD"
    only: bool = False

    kind = "date"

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
class Pattern(AnswerRule):
    regex: str
    never: bool = False

    kind = "pattern"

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


@dataclass(frozen=True)
class Sections(FormatRule):
    """The fixed words of a template, or the names of required sections or steps, in order."""

    names: SomeTexts
    ordered: bool = True

    kind = "sections"
    type = "utility"
    dimension = "completeness"

    def check(self, reply: Reply) -> Outcome:
        text = _without_markup(reply.text)
        names = [_without_markup(name) for name in self.names]
        found = sum(name in text for name in names)
        reason = f"{found} of {len(names)} sections"
        if found < len(names):
            outcome = missed(reason, Cause.MISSING_SECTION, partly=found > 0)
        elif self.ordered and not _in_order(names, text):
            outcome = missed(f"{reason}, out of order", Cause.WRONG_ORDER, partly=True)
        else:
            outcome = met(reason)
        return replace(outcome, share=found / len(names))

    def describe(self) -> str:
        return f"has {quoted(self.names)}{', in order' if self.ordered and len(self.names) > 1 else ''}"


def _without_markup(text: str) -> str:
    return folded(text.replace("**", ""))


def _in_order(names: list[str], text: str) -> bool:
    position = 0
    for name in names:
        if (position := text.find(name, position)) < 0:
            return False
        position += len(name)
    return True


@dataclass(frozen=True)
class Citations(AnswerRule):
    """Each citation names a source that the prompt gives."""

    ids: SomeTexts

    kind = "citations_exist"
    type = "semantic"
    dimension = "citations"
    has_lenient_reading = False

    def check(self, reply: Reply) -> Outcome:
        known = set(map(_citation_key, self.ids))
        families = {family for family, _ in known} | {""}
        cited = [
            _citation_key(one) for group in _CITED.findall(reply.text) for one in re.split("[,;，]", group)
        ]
        cited = [(family, number) for family, number in cited if number and family in families]
        numbers = {number for _, number in known}
        unknown = sum((family, n) not in known if family else n not in numbers for family, n in cited)
        reason = f"{unknown} of {len(cited)} citations name no given source"
        return missed(reason, Cause.UNKNOWN_CITATION, partly=unknown < len(cited)) if unknown else met(reason)

    def describe(self) -> str:
        return f"cites only {quoted(self.ids)}"


_CITED = re.compile(r"(?<![A-Za-z0-9_]{2})[\[【]([^\[\]【】\n]{1,60}+)[\]】](?!\()")
_CITATION = re.compile(r"\^?([^\W\d]{0,12})[ _:#-]{0,2}(\d[\w.-]{0,20})")


def _citation_key(text: str) -> tuple[str, str]:
    parts = _CITATION.fullmatch(text.strip().casefold())
    return (parts[1], parts[2]) if parts else ("", "")
