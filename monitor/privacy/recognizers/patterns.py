"""What the recognizers' patterns are built from."""

import re
from collections.abc import Callable, Iterable, Iterator

from monitor.privacy.scripts import HAN
from monitor.privacy.spans import Kind, PiiSpan
from monitor.privacy.words import WORDS

HAN_CHARACTER = re.compile(f"[{HAN}]")
UPPER = "A-ZÀ-ÖØ-ÞĀ-ſ"
LETTER = "A-Za-zÀ-ÖØ-öø-ɏḀ-ỿ"
_CUE_REACH = 60
_WORD_JOINT = re.compile(r"(?<=[a-z])(?=[A-Z])|[_-]")


def compiled(pattern: str) -> re.Pattern[str]:
    """In ASCII mode, `\\b` also falls between Chinese text and a value that touches it."""
    return re.compile(pattern, re.ASCII | re.VERBOSE)


def one_of(phrases: str) -> str:
    """A group that matches any of the comma-separated `phrases`; a space in one is optional."""
    return "(?:" + "|".join(phrase.strip().replace(" ", "[ ]?") for phrase in phrases.split(",")) + ")"


def any_listed(name: str) -> str:
    return one_of(",".join(WORDS[name]))


def lead_in(text: str, start: int) -> str:
    """What stands before `start`, in lower case, with `dateOfBirth` and `date_of_birth` as three words."""
    return _WORD_JOINT.sub(" ", text[max(0, start - _CUE_REACH) : start]).lower()


class PiiPattern:
    """Finds the pattern's group `value`, or else its whole match, wherever `check` agrees."""

    def __init__(self, kind: Kind, pattern: str, check: Callable[[re.Match[str]], object] = bool) -> None:
        self._kind, self._pattern, self._check = kind, compiled(pattern), check
        self._group = self._pattern.groupindex.get("value", 0)

    def find(self, text: str) -> Iterator[PiiSpan]:
        for match in self._pattern.finditer(text):
            if self._check(match):
                yield PiiSpan(self._kind, *match.span(self._group))


def find_all(rules: Iterable[PiiPattern], text: str) -> Iterator[PiiSpan]:
    for rule in rules:
        yield from rule.find(text)
