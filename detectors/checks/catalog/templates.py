"""Replies that fill in a template: its sections, or its tags."""

from dataclasses import dataclass, replace

from detectors.checks.catalog.keywords import folded
from detectors.checks.rule import FormatRule, SomeTexts, quoted
from detectors.checks.verdict import Cause, Outcome, all_found, met, missed
from detectors.conversation import Reply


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
class Tags(FormatRule):
    names: SomeTexts

    kind = "tags"

    def check(self, reply: Reply) -> Outcome:
        text = reply.text
        found = sum(0 <= text.find(f"<{name}") < text.rfind(f"</{name}>") for name in self.names)
        return all_found(found, len(self.names), "pairs of tags", Cause.MISSING_MARKER)

    def describe(self) -> str:
        return "has " + ", ".join(f"<{name}>" for name in self.names)
