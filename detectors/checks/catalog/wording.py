"""Words that must or must not be there, first and last words, and letter case."""

import re
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

from pydantic import PositiveInt

from detectors.checks.catalog.units import items, lines, paragraphs
from detectors.checks.rule import Rule, SomeTexts, quoted
from detectors.checks.verdict import Cause, Outcome, all_found, met, missed, unscored
from detectors.conversation import Reply

_SAME_MARKS = str.maketrans("’‘“”，！？：；（）–—\u00a0", "''\"\",!?:;()-- ")
_PREAMBLE = re.compile(
    r"(?:Sure|Certainly|Of course|Absolutely|Okay|Here(?:['’]s| is| are)|好的|当然"
    r"|以下是)[^\n]{0,100}[:：](?![\d/])"
    r"|(?:The|Your) (?:[a-z]+ ){1,3}(?:is|are|would be):|[^\n，。]{0,12}如下[:：]"
)
_AFTERWORD = re.compile(
    r"\n(?:Let me know if you(?:['’]d| would)? (?:need|want|like)|(?:I )?[Hh]ope this helps|希望对[你您]有)"
)
_DECORATION = " \t\r\n\"'*_`#>「」"


def folded(text: str) -> str:
    """Case, spacing and the style of quotes make no difference to wording."""
    return " ".join(text.translate(_SAME_MARKS).casefold().split())


@lru_cache(maxsize=2048)
def _whole_word(word: str) -> re.Pattern[str]:
    # Chinese has no spaces, so only a Latin letter or digit at an edge needs a boundary.
    before = "(?<![a-z0-9])" if word[:1].isascii() and word[:1].isalnum() else ""
    after = "(?![a-z0-9])" if word[-1:].isascii() and word[-1:].isalnum() else ""
    return re.compile(before + re.escape(word) + after)


def occurrences(word: str, text: str) -> int:
    return in_folded(word, folded(text))


def in_folded(word: str, text: str) -> int:
    word = folded(word)
    return len(_whole_word(word).findall(text)) if word in text else 0


class KeywordRule(Rule):
    dimension = "keywords"
    has_lenient_reading = False


@dataclass(frozen=True)
class RequiredWords(KeywordRule):
    """A longer form counts: "orders" holds "order"."""

    words: SomeTexts
    any: bool = False

    kind = "required_words"

    def check(self, reply: Reply) -> Outcome:
        text = folded(reply.text.replace("**", ""))
        found = sum(folded(word.replace("**", "")).rstrip(".。") in text for word in self.words)
        wanted = 1 if self.any else len(self.words)
        return all_found(min(found, wanted), wanted, "required words", Cause.MISSING_WORD)

    def describe(self) -> str:
        return f"includes {'one of ' if self.any else ''}{quoted(self.words)}"


@dataclass(frozen=True)
class ForbiddenWords(KeywordRule):
    words: SomeTexts

    kind = "forbidden_words"

    def check(self, reply: Reply) -> Outcome:
        text = folded(reply.text)
        found = sum(bool(in_folded(word, text)) for word in self.words)
        reason = f"{found} of {len(self.words)} forbidden words"
        return missed(reason, Cause.FORBIDDEN) if found else met(reason)

    def describe(self) -> str:
        return f"never {quoted(self.words)}"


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
            return any(_whole_word(start).match(opening) for start in starts if start)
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


@dataclass(frozen=True)
class Case(Rule):
    letters: Literal["lower", "upper"]

    kind = "case"
    dimension = "case"

    def check(self, reply: Reply) -> Outcome:
        wrong = sum(map(str.isupper if self.letters == "lower" else str.islower, reply.text))
        reason = f"{wrong} letters in the wrong case"
        if not wrong and reply.text.lower() == reply.text.upper():
            return unscored("no letter has a case")
        return missed(reason, Cause.WRONG_CASE, partly=wrong * 20 < len(reply.text)) if wrong else met(reason)

    def describe(self) -> str:
        return f"all in {self.letters} case"


class NoPreamble(Rule):
    """The answer is not announced, and no offer of more help follows it."""

    kind = "no_preamble"
    dimension = "position"

    def check(self, reply: Reply) -> Outcome:
        text = reply.text.strip()
        if _PREAMBLE.match(text) or _AFTERWORD.search(text[-200:]):
            return missed("text around the answer", Cause.EXTRA_TEXT)
        return met("no preamble")
