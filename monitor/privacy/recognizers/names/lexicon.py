"""How much a word looks like a name, from Faker's name lists, WordNet and the model's word vectors."""

import pkgutil
import re
from enum import Enum, auto
from importlib import import_module
from pathlib import Path

import faker.providers.person
import numpy as np
from numpy.typing import NDArray
from spacy.lang.en.stop_words import STOP_WORDS
from spacy.lookups import Lookups
from spacy.vocab import Vocab

from monitor.privacy.recognizers.names.cues import (
    ALSO_THINGS,
    NEVER_NAMES,
    SELDOM_PEOPLE,
    SOFTWARE_TALK,
    TOOLS,
)
from monitor.privacy.recognizers.patterns import HAN
from monitor.privacy.words import word_set

CJK = f"{HAN}\u3040-\u30fa\u30fc\uac00-\ud7af"
_LETTER = rf"[^\W\d_{CJK}]"
WORD = re.compile(
    rf"(?:[OoDd]'(?={_LETTER}{{3}}))?{_LETTER}++(?:[\u0300-\u036f\u0900-\u0963]++{_LETTER}*+)*+"
)
PARTICLES = word_set("particles")
_ENDINGS = (("s", ""), ("es", ""), ("ies", "y"), ("ed", ""), ("ed", "e"), ("ing", ""), ("ing", "e"))
_CERTAIN, _LIKELY, _POSSIBLE, _FAINT = 0.28, 0.22, 0.12, 0.03
_TECHNICAL = 0.5  # The cosine to a word of software talk.


class Look(Enum):
    NAME = auto()  # Priyanka, Nguyen
    EITHER = auto()  # Grace, Brown, Jenkins
    UNKNOWN = auto()  # Aldersey, Kubernetes
    RARE = auto()  # Markdown, Django, and a few surnames
    ORDINARY = auto()


class Lexicon:
    def __init__(self, model_folder: Path, vocab: Vocab) -> None:
        self.given, self.family = _faker_names("first"), _faker_names("last")
        lemmas = Lookups().from_disk(model_folder / "lemmatizer" / "lookups").get_table("lemma_index")
        self._verbs_and_adjectives = frozenset([*lemmas["verb"], *lemmas["adj"], *lemmas["adv"]])
        self._dictionary = self._verbs_and_adjectives.union(lemmas["noun"])
        languages = ("de", "es", "fr", "it", "nl", "pt", "id", "pl", "sv", "tr", "ru")
        lists = (import_module(f"spacy.lang.{code}.stop_words").STOP_WORDS for code in languages)
        self.foreign = frozenset[str]().union(*lists) - STOP_WORDS - self._verbs_and_adjectives
        self._rows, self._keys = vocab.vectors.key2row, vocab.strings
        data = np.asarray(vocab.vectors.data)
        directions = data / np.linalg.norm(data, axis=1, keepdims=True).clip(1e-6)
        self._scores = _name_scores(vocab, directions, (self.given | self.family) - self._dictionary)
        software = directions[[self._rows[self._keys[word]] for word in SOFTWARE_TALK]]
        self._technical_rows = frozenset(np.flatnonzero((directions @ software.T).max(1) > _TECHNICAL))

    def look(self, word: str) -> Look:
        """`word` is in lower case."""
        if word in NEVER_NAMES or (word in STOP_WORDS and word not in ALSO_THINGS):
            return Look.ORDINARY
        if word in ALSO_THINGS:
            return Look.EITHER
        score = self.score(word)
        if word in self.given or word in self.family:
            return self._look_of_listed(word, score)
        if self.in_dictionary(word):
            is_surname = (score or 0) >= _POSSIBLE and word not in self._verbs_and_adjectives
            return Look.EITHER if is_surname else Look.ORDINARY
        if word in self.foreign:
            return Look.ORDINARY
        if score is None:
            return Look.UNKNOWN
        if score >= _LIKELY and len(word) > 3:
            return Look.NAME
        return Look.UNKNOWN if score >= _POSSIBLE else Look.RARE

    def may_be_a_proper_noun(self, word: str) -> bool:
        """Of an ordinary word with a capital: the dictionary lists people too."""
        is_plain = word in STOP_WORDS or word in NEVER_NAMES or word in self._verbs_and_adjectives
        score = self.score(word)
        return not is_plain and (score is None or score >= _FAINT)

    def is_technical(self, word: str) -> bool:
        return word in TOOLS or self._rows.get(self._keys[word]) in self._technical_rows

    def score(self, word: str) -> float | None:
        """Roughly, the share of names among the words that are used like this one."""
        row = self._rows.get(self._keys[word])
        return None if row is None else self._scores[row]

    def in_dictionary(self, word: str) -> bool:
        return word in self._dictionary or any(
            word.endswith(ending) and word[: -len(ending)] + stem in self._dictionary
            for ending, stem in _ENDINGS
        )

    def is_everyday(self, word: str) -> bool:
        return word in STOP_WORDS or word in NEVER_NAMES or word in self.foreign or self.in_dictionary(word)

    def is_usually_given(self, word: str) -> bool:
        return word in self.given and word not in SELDOM_PEOPLE and (self.score(word) or 0) >= _CERTAIN

    def is_clearly_a_name(self, word: str) -> bool:
        """Enough by itself, even in lower case."""
        score = self.score(word)
        if word in self.given:
            return len(word) > 5 if score is None else len(word) > 3 and score >= _LIKELY
        return len(word) > 5 and (score or 0) >= _CERTAIN and not self.in_dictionary(word)

    def _look_of_listed(self, word: str, score: float | None) -> Look:
        if word in self._verbs_and_adjectives or len(word) < 3:
            return Look.EITHER
        if self.in_dictionary(word) or word in self.foreign:
            return Look.NAME if word in self.given and (score or 0) >= _LIKELY else Look.EITHER
        return Look.NAME if score is None or score >= _POSSIBLE / 2 else Look.EITHER


def _faker_names(part: str) -> frozenset[str]:
    names: set[str] = set()
    for locale in pkgutil.iter_modules(faker.providers.person.__path__):
        provider = import_module(f"faker.providers.person.{locale.name}").Provider
        for label, listed in vars(provider).items():
            if part in label and "names" in label and isinstance(listed, list | tuple | dict):
                names.update(word for name in listed for word in name.lower().split())
    return frozenset(names)


def _name_scores(vocab: Vocab, directions: NDArray[np.float32], names: frozenset[str]) -> list[float]:
    """A score for each vector: a ridge regression of how many of its words are listed names."""
    vectors, keys = vocab.vectors, (vocab.strings[name] for name in names)
    rows, size = vectors.key2row, vectors.shape[0]
    words = np.bincount(np.fromiter(rows.values(), int), minlength=size) / 3  # Each is there in three cases.
    listed = np.bincount([rows[key] for key in keys if key in rows], minlength=size)
    features = np.c_[directions, np.ones(size, "f4")]
    weighted = features.T * np.sqrt(3 * words, dtype="f4")
    shares = (listed / (words + 1)).astype("f4")
    slopes = np.linalg.solve(weighted @ features + np.eye(len(weighted), dtype="f4"), weighted @ shares)
    return list(map(float, features @ slopes))
