"""One text as the recognizers get it: with its words, their languages, and the turn that it answers."""

import re
from bisect import bisect_right
from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from typing import NamedTuple

from monitor.privacy.context import Context
from monitor.privacy.failure import Deadline
from monitor.privacy.languages import folded, frequencies
from monitor.privacy.scripts import CJK, KANA, language_of_script

_LETTER = rf"[^\W\d_{CJK}]"
_MARK = "[\u0300-\u036f\u064b-\u065f\u0900-\u0963]"
# `callumThrelfall` is two words, and `McAllister` one.
WORD = re.compile(
    rf"(?:[OoDd]'(?=[A-Z]|{_LETTER}{{5}}))?(?:[A-Z]?[a-z]{{3,}}+(?=[A-Z][a-z]{{2}})|{_LETTER}++(?>{_MARK}++{_LETTER}*+)*+)"
)
_SENTENCE_END = re.compile(r'[\n"!?।]|\.[ ]')
# In votes: a sentence leans to the language of the whole text, and the text to English.
_LEANING = 14


class Word(NamedTuple):
    start: int
    end: int
    spelling: str
    folded: str
    sentence: int
    language: str


@dataclass
class Passage:
    text: str
    deadline: Deadline
    question: str = ""

    @cached_property
    def context(self) -> Context:
        return Context(self.text, self.question)

    @cached_property
    def words(self) -> list[Word]:
        """Those in alphabetic scripts."""
        ends = [end.start() for end in _SENTENCE_END.finditer(self.text)]
        found: list[Word] = []
        for number, group in groupby(WORD.finditer(self.text), lambda word: bisect_right(ends, word.start())):
            sentence = [(word, folded(word[0])) for word in group]
            latin = _likeliest([plain for _, plain in sentence], self.language)
            for word, plain in sentence:
                language = latin if plain.isascii() else language_of_script(plain) or latin
                found.append(Word(word.start(), word.end(), word[0], plain, number, language))
        return found

    @cached_property
    def language(self) -> str:
        """Of most of its words in Latin script."""
        return _likeliest(WORD.findall(folded(f"{self.question} {self.text[:2000]}")), "en")

    @property
    def main_language(self) -> str:
        """In any script."""
        counts = Counter(word.language for word in self.words)
        unspaced = "ja" if re.search(f"[{KANA}]", self.text) else "zh"
        counts[unspaced] += len(re.findall(f"[{CJK}]", self.text)) // 2
        return counts.most_common(1)[0][0] if counts.total() else "en"

    def words_in(self, start: int, end: int) -> list[Word]:
        first, last = (bisect_right(self.words, at, key=lambda word: word.end) for at in (start, end))
        return self.words[first:last]


def _likeliest(words: list[str], expected: str) -> str:
    votes = frequencies.votes(words)
    votes[expected] += _LEANING
    return max(votes, key=votes.__getitem__)
