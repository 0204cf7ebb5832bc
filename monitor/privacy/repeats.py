"""A value found once is replaced wherever else it stands, even where nothing there would give it away."""

import re
from collections import defaultdict
from collections.abc import Iterator

from spacy.lang.en.stop_words import STOP_WORDS

from monitor.privacy.languages import folded
from monitor.privacy.passage import WORD
from monitor.privacy.recognizers.names.lexicon import Lexicon
from monitor.privacy.recognizers.numbers import digits_of
from monitor.privacy.scripts import CJK
from monitor.privacy.spans import Kind, PiiSpan
from monitor.privacy.words import word_set

_OPENING = re.compile(rf"[{CJK}]|[^\W_{CJK}]+")
_NUMBER = re.compile(r"(?<![0-9])[0-9](?:[ ().-]{0,2}[0-9]){5,30}")
_AFTER_A_SUBJECT = word_set("after_a_subject")
_NO_NAMES = word_set("particles") | word_set("never_names")
_SHORTEST_VALUE, _LONGEST_VALUE = 5, 200


def _lower(text: str) -> str:
    """One letter's lower case is longer, and would shift offsets."""
    return text.replace("İ", "i").lower()


class Repeats:
    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon = lexicon
        self._values: dict[str, Kind] = {}
        # By first word: offset, length.
        self._shapes: defaultdict[str, set[tuple[int, int]]] = defaultdict(set)
        self._numbers: dict[str, Kind] = {}
        self._names: set[str] = set()
        self._names_if_capitalised: set[str] = set()  # Mark and Brown, but not the mark or brown rice.

    def learn(self, kind: Kind, value: str) -> None:
        if kind is Kind.NAME:
            self._learn_name(value)
            return
        value = _lower(value)
        if kind is Kind.EMAIL:
            words = WORD.findall(folded(value).partition("@")[0])
            self._names.update(
                w for w in words if self._lexicon.is_listed(w) and not self._lexicon.is_everyday(w)
            )
        if kind in (Kind.PHONE, Kind.CARD, Kind.ID):
            self._numbers[digits_of(value)] = kind
        parts = re.findall(r"[^\W\d][^,\n]+", value)[:1] if kind is Kind.ADDRESS else []
        for part in (value, *parts):
            if len(part) >= _SHORTEST_VALUE and not self._lexicon.is_everyday(part):
                self._learn_value(kind, part)

    def find(self, text: str) -> Iterator[PiiSpan]:
        if self._names or self._names_if_capitalised:
            yield from self._find_names(text)
        if self._values:
            yield from self._find_values(_lower(text))
        if self._numbers:
            for number in _NUMBER.finditer(text):
                if kind := self._numbers.get(digits_of(number[0])):
                    yield PiiSpan(kind, *number.span())

    def _learn_name(self, name: str) -> None:
        words, name = list(map(folded, WORD.findall(name))), _lower(name)
        if len(words) > 1 or (not words and len(name) > 1):
            self._learn_value(Kind.NAME, name)
        if not words and len(name) == 3:
            self._learn_value(Kind.NAME, name[1:])  # A Chinese given name by itself.
        for word in words:
            if len(word) > 1 and word not in _NO_NAMES:
                is_word = self._lexicon.is_everyday(word)
                (self._names_if_capitalised if is_word else self._names).add(word)

    def _learn_value(self, kind: Kind, value: str) -> None:
        if len(value) <= _LONGEST_VALUE and (opening := _OPENING.search(value)):
            self._values[value] = kind
            self._shapes[opening[0]].add((opening.start(), len(value)))

    def _find_names(self, text: str) -> Iterator[PiiSpan]:
        for word in WORD.finditer(text):
            lower = folded(word[0])
            if lower in self._names or (lower in self._names_if_capitalised and _is_used_as_name(word)):
                yield PiiSpan(Kind.NAME, *word.span())

    def _find_values(self, text: str) -> Iterator[PiiSpan]:
        for opening in _OPENING.finditer(text):
            for offset, length in self._shapes.get(opening[0], ()):
                start = opening.start() - offset
                if start >= 0 and (kind := self._values.get(text[start : start + length])):
                    yield PiiSpan(kind, start, start + length)


def _is_used_as_name(word: re.Match[str]) -> bool:
    """Not `Will you` or `Mark the answer`, where the capital only opens a sentence."""
    if not word[0][0].isupper():
        return False
    before = word.string[max(0, word.start() - 2) : word.start()]
    following = re.match(r"[ ](\w+)", word.string[word.end() : word.end() + 12])
    opens_sentence = not before or bool(re.search(r"\n|[.!?-][ ]", before))
    takes_object = following and following[1] in STOP_WORDS and following[1] not in _AFTER_A_SUBJECT
    return not (opens_sentence and takes_object)
