"""Replies that are one of a closed set of answers, or that hold one."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from detectors.checks.catalog.keywords import folded, in_folded
from detectors.checks.rule import FormatRule, SomeTexts, quoted
from detectors.checks.unwrap import Unwrapped, without_wrapping
from detectors.checks.verdict import Cause, Outcome, met, missed
from detectors.conversation import Reply


@dataclass(frozen=True)
class Label(FormatRule):
    """The whole reply is one of the options, give or take case and a full stop."""

    options: SomeTexts
    several: bool = False  # A comma-separated choice of them.
    exact: bool = False  # Not even case or a full stop may differ.

    kind = "label"
    dimension = "answer"
    whole_reply = True

    def check(self, reply: Reply) -> Outcome:
        known = {_as_label(option): option for option in self.options}
        given = re.split("[,，、;\n]", reply.text.strip()) if self.several else [reply.text]
        chosen = [known.get(_as_label(label)) for label in given]
        if None in chosen:
            return missed(f"not one of the {len(known)} labels", Cause.WRONG_CONTENT)
        if self.exact and chosen != [label.strip() for label in given]:
            return missed("a label, but not as the prompt spells it", Cause.WRONG_CASE, partly=True)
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
class Marker(FormatRule):
    """One of the options stands somewhere in the reply."""

    options: SomeTexts

    kind = "marker"
    dimension = "answer"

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
