"""The words that say what a value is, in a label or in a sentence."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from enum import Enum, auto
from functools import cache, lru_cache
from typing import NamedTuple

from monitor.privacy.languages import folded, phrases, unaccented
from monitor.privacy.scripts import CJK


class Topic(Enum):
    """Each has a list of labels in the languages' files."""

    SECRET = auto()
    LOGIN = auto()
    KEY = auto()
    CODE = auto()
    MAYBE_CODE = auto()
    PHONE = auto()
    CARD = auto()
    ID = auto()
    BIRTH_DATE = auto()
    ADDRESS = auto()
    STREET = auto()
    POSTCODE = auto()
    POSITION = auto()
    ACCOUNT = auto()
    EMAIL = auto()
    NAME = auto()
    MAYBE_NAME = auto()
    NAME_PART = auto()
    PERSON = auto()
    OTHER = auto()
    THING = auto()
    PRICE = auto()


class Cue(NamedTuple):
    start: int
    end: int
    topic: Topic
    is_sure: bool  # Not `sin` or `ein`, which in a sentence are words of another language.


# They count in a label, and say nothing in a sentence.
VAGUE = frozenset([Topic.MAYBE_NAME, Topic.NAME_PART, Topic.PERSON])
NOBODYS = frozenset([Topic.OTHER, Topic.THING, Topic.PRICE])
_IS_UNSPACED = re.compile(f"[{CJK}〒]").match
_LETTER = rf"(?:[^\W\d_{CJK}]|[\u0900-\u0963])"
_HUMP = "(?<=[a-z])(?=[A-Z])"
_START = rf"(?:(?<!{_LETTER})|{_HUMP}|(?<=\b[وفبل]))"
_END = rf"(?:(?!{_LETTER})|{_HUMP})"
_NOT_A_LETTER = re.compile(r"[ _*.'/-]")
_WRITTEN = [(phrase, topic) for topic in Topic for phrase in phrases("labels", topic.name.lower())]


def _lookup_form(phrase: str) -> str:
    return _NOT_A_LETTER.sub("", folded(phrase))


_TOPICS = {_lookup_form(phrase): (topic, phrase.isupper()) for phrase, topic in reversed(_WRITTEN)}


def any_phrase(written: Iterable[str]) -> str:
    """A pattern for the longest of the phrases, in unaccented text."""
    # By the edges of the phrase, and then by its first letter, so that few branches are tried.
    groups: defaultdict[tuple[str, str], dict[str, list[str]]] = defaultdict(dict)
    for phrase in sorted(set(written), key=lambda phrase: (-len(phrase), phrase)):
        first, *rest = map(_letter, folded(phrase).strip("*"))
        start = "" if phrase.startswith(("*", "'")) or _IS_UNSPACED(phrase) else _START
        end = "" if phrase.endswith("*") or _IS_UNSPACED(phrase[-1]) else _END
        groups[start, end].setdefault(first, []).append("".join(rest))
    branches = (
        f"{start}(?i:{'|'.join(first + _either(rests) for first, rests in groups[start, end].items())}){end}"
        for start, end in sorted(groups, key=lambda edges: (not edges[1], not edges[0]))
    )
    return _either(branches)


def _either(patterns: Iterable[str]) -> str:
    return f"(?:{'|'.join(patterns)})"


def _letter(character: str) -> str:
    if character in " -":
        return "[ _.-]?"
    return re.escape(character) + ("\u093c?" if character in "कखगजडढफ" else "")


def cues_in(text: str) -> Iterator[Cue]:
    for match in _pattern(text.isascii()).finditer(unaccented(text)):
        topic, needs_capitals = _TOPICS.get(_lookup_form(match[0]), (None, False))
        if topic:
            yield Cue(*match.span(), topic, match[0].isupper() or not needs_capitals)


@lru_cache(maxsize=4096)
def topic_of(label: str) -> Topic | None:
    """The last cue decides, so `order phone` is a phone and `phone model` is none."""
    cues = [cue for cue in cues_in(label) if cue.is_sure or not label[cue.end :].strip(" _-.#")]
    cues = [cue for cue in cues if cue.topic is not Topic.MAYBE_CODE]  # As a label, mostly a product's.
    topics = [cue.topic for cue in cues]
    if Topic.PERSON in topics and Topic.MAYBE_NAME in topics and VAGUE.issuperset(topics):
        return Topic.NAME
    telling = [topic for topic in topics if topic not in VAGUE]
    if telling[-1:] == [Topic.ADDRESS] and Topic.EMAIL in telling:
        return Topic.EMAIL
    if telling:
        return telling[-1]
    return cues[-1].topic if cues and not label[cues[-1].end :].strip("s _-.0123456789") else None


@cache
def _pattern(only_ascii: bool) -> re.Pattern[str]:
    return re.compile(any_phrase(each for each, _ in _WRITTEN if not only_ascii or folded(each).isascii()))
