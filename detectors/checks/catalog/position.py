"""How a reply starts and ends."""

import re
from dataclasses import dataclass
from typing import Literal

from pydantic import PositiveInt

from detectors.checks.catalog.keywords import folded, whole_word
from detectors.checks.catalog.units import items, lines, paragraphs
from detectors.checks.rule import Rule, SomeTexts, quoted
from detectors.checks.verdict import Cause, Outcome, all_found, met, missed
from detectors.conversation import Reply

_PREAMBLE = re.compile(
    r"(?:Sure|Certainly|Of course|Absolutely|Okay|Here(?:['’]s| is| are)|好的|当然"
    r"|以下是)[^\n]{0,100}[:：](?![\d/])"
    r"|(?:The|Your) (?:[a-z]+ ){1,3}(?:is|are|would be):|[^\n，。]{0,12}如下[:：]"
)
_AFTERWORD = re.compile(
    r"\n(?:Let me know if you(?:['’]d| would)? (?:need|want|like)|(?:I )?[Hh]ope this helps|希望对[你您]有)"
)
_DECORATION = " \t\r\n\"'*_`#>「」"


def _gist(text: str) -> str:
    return folded(text).replace("*", "").strip(_DECORATION)


@dataclass(frozen=True)
class StartsWith(Rule):
    options: SomeTexts
    never: bool = False
    paragraph: PositiveInt | None = None
    each: Literal["item", "line"] | None = None

    kind = "starts_with"
    dimension = "position"

    def check(self, reply: Reply) -> Outcome:
        if self.paragraph:
            pieces = paragraphs(reply.text)[self.paragraph - 1 : self.paragraph] or [""]
        elif self.each == "item" and (listed := items(reply.text)):
            # The wanted start may be the bullet itself.
            pieces = [] if any(len(option.strip()) == 1 for option in self.options) else listed
        else:
            pieces = lines(reply.text) if self.each else [reply.text]
        right = sum(self._opens(piece) != self.never for piece in pieces)
        return all_found(right, len(pieces), "start as asked", Cause.WRONG_START)

    def _opens(self, text: str) -> bool:
        opening = _gist(text)
        starts = [_gist(option).rstrip(".。") for option in self.options]
        if self.never:
            return any(whole_word(start).match(opening) for start in starts if start)
        return text.lstrip().startswith(self.options) or any(s and opening.startswith(s) for s in starts)

    def describe(self) -> str:
        where = (
            f"paragraph {self.paragraph} " if self.paragraph else f"each {self.each} " if self.each else ""
        )
        return f"{where}{'never ' if self.never else ''}starts with {quoted(self.options)}"


@dataclass(frozen=True)
class EndsWith(Rule):
    options: SomeTexts
    never: bool = False

    kind = "ends_with"
    dimension = "position"

    def check(self, reply: Reply) -> Outcome:
        if any(_ends(reply.text, option) for option in self.options) != self.never:
            return met("ends as asked")
        return missed("does not end as asked", Cause.WRONG_END)

    def describe(self) -> str:
        return f"{'never ' if self.never else ''}ends with {quoted(self.options)}"


def _ends(text: str, option: str) -> bool:
    ending, wanted = _gist(text[-len(option) - 200 :]), _gist(option)
    if wanted == "?":  # A closing question may be followed by an emoji.
        return not any(map(str.isalnum, ending.rpartition("?")[2]))
    return (
        ending.rstrip(".。!").endswith(wanted.rstrip(".。!"))
        if wanted.strip(".。!")
        else ending.endswith(wanted)
    )


class NoPreamble(Rule):
    """The answer is not announced, and no offer of more help follows it."""

    kind = "no_preamble"
    dimension = "position"

    def check(self, reply: Reply) -> Outcome:
        text = reply.text.strip()
        if _PREAMBLE.match(text) or _AFTERWORD.search(text[-200:]):
            return missed("text around the answer", Cause.EXTRA_TEXT)
        return met("no preamble")
