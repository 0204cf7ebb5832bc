"""What is known of a word: from lists of names, WordNet and the English model's word vectors."""

import pkgutil
import re
from collections.abc import Iterator
from functools import cache, cached_property, lru_cache
from importlib import import_module
from importlib.resources import files
from pathlib import Path
from tomllib import loads

import numpy as np
from spacy.lookups import Lookups

from monitor.privacy import languages
from monitor.privacy.languages import folded, frequencies
from monitor.privacy.recognizers.names.spacy_tagger import spacy_tagger
from monitor.privacy.recognizers.names.spelling import Spelling
from monitor.privacy.scripts import language_of_script
from monitor.privacy.words import word_set

_ENDINGS = (("", ""), ("s", ""), ("es", ""), ("ies", "y"), ("ed", ""), ("ed", "e"), ("ing", ""), ("ing", "e"))
_TECHNICAL = 0.5  # The cosine to a word of software talk.
_NEVER_NAMES = word_set("never_names")
_ALSO_THINGS = word_set("also_things") | word_set("also_places") | word_set("seldom_people")


class Lexicon:
    """It takes folded words."""

    def __init__(self, english_model: Path) -> None:
        self._model = english_model
        listed = loads(files(__package__).joinpath("listed.toml").read_text("utf-8"))
        own = {name: frozenset(folded(words).split()) for name, words in listed.items()}
        self.given = _from_faker("person", ".*first.*names.*") | own["given"]
        self.family = _from_faker("person", ".*last.*names.*") | own["family"]
        self.places = (
            _from_faker("address", "countries|cities|city_names|states|regions|provinces") | own["places"]
        )
        self.software = own["software"]
        self.things = own["software"] | own["things"] | own["places"]
        self.spelling = cache(self._spelling)
        self.is_technical = lru_cache(maxsize=20_000)(self._is_technical)
        self.also_words = own["also_words"]
        lemmas = Lookups().from_disk(english_model / "lemmatizer" / "lookups").get_table("lemma_index")
        self.verbs, self.nouns = frozenset(lemmas["verb"]), frozenset(lemmas["noun"])
        self.adjectives = frozenset([*lemmas["adj"], *lemmas["adv"]])

    def is_listed(self, word: str) -> bool:
        return word in self.given or word in self.family

    def is_in(self, word: str, dictionary: frozenset[str]) -> bool:
        return any(
            word.removesuffix(ending) + stem in dictionary
            for ending, stem in _ENDINGS
            if word.endswith(ending)
        )

    def is_everyday(self, word: str) -> bool:
        """It has a meaning of its own, whether or not it is also a name."""
        if word in _NEVER_NAMES or word in self.also_words or word in self.things:
            return True
        if self.is_listed(word) and (self.name_share(word) or 0) > 0.22:
            return word in self.verbs or word in self.adjectives or word in _ALSO_THINGS
        is_english = any(self.is_in(word, part) for part in (self.verbs, self.adjectives, self.nouns))
        return is_english or (
            frequencies.is_common_somewhere(word) and not frequencies.is_international(word)
        )

    def _spelling(self, script: str | None) -> Spelling:
        """For the script of that language, or else for Latin."""
        names = {name for name in self.given | self.family if language_of_script(name) == script}
        spoken = [script] if script else ["en", "de", "es", "fr", "pt"]
        start = 0 if script else -12_000
        words = {word for each in spoken for word in frequencies.everyday_words(each)[start:]}
        return Spelling(names, words - names)

    def name_share(self, word: str) -> float | None:
        """Roughly, the share of names among the words that are used like this one."""
        row = self._row(word)
        return None if row is None else self._vector_facts[0][row]

    def _is_technical(self, word: str) -> bool:
        _, software_talk = self._vector_facts
        return (word in self.software and not self.is_listed(word)) or self._row(word) in software_talk

    def _row(self, word: str) -> int | None:
        vocab = spacy_tagger(self._model).vocab
        row: int | None = vocab.vectors.key2row.get(vocab.strings[word])
        return row

    @cached_property
    def _vector_facts(self) -> tuple[list[float], frozenset[int]]:
        """For each vector, its share of names by ridge regression; and the vectors of software talk."""
        vectors = spacy_tagger(self._model).vocab.vectors
        data, size = np.asarray(vectors.data), vectors.shape[0]
        directions = data / np.linalg.norm(data, axis=1, keepdims=True).clip(1e-6)
        words = np.bincount(np.fromiter(vectors.key2row.values(), int), minlength=size) / 3  # In three cases.
        names = (self.given | self.family) - self.verbs - self.nouns - self.adjectives
        listed = np.bincount([row for name in names if (row := self._row(name)) is not None], minlength=size)
        features = np.c_[directions, np.ones(size, "f4")]
        weighted = features.T * np.sqrt(3 * words, dtype="f4")
        shares = (listed / (words + 1)).astype("f4")
        slopes = np.linalg.solve(weighted @ features + np.eye(len(weighted), dtype="f4"), weighted @ shares)
        software = directions[[self._row(word) or 0 for word in word_set("software_talk")]]
        technical = np.flatnonzero((directions @ software.T).max(1) > _TECHNICAL)
        return list(map(float, features @ slopes)), frozenset(map(int, technical))


lexicon_of = cache(Lexicon)


def stems(word: str, language: str) -> Iterator[str]:
    """The word, and what it may be without a Russian case ending or an Arabic prefix."""
    yield word
    endings = languages.words("endings", language)
    for stem in (word.removesuffix(ending) for ending in ("", *endings) if endings and word.endswith(ending)):
        yield from (stem + ending for ending in ("", "а", "я", "й", "ь") if len(stem) > 2)
    for beginning in languages.words("beginnings", language):
        if word.startswith(beginning) and len(word) > len(beginning) + 2:
            yield word.removeprefix(beginning)


def _from_faker(provider: str, lists: str) -> frozenset[str]:
    """The words of the lists whose names match, in all locales."""
    package, words = import_module(f"faker.providers.{provider}"), set[str]()
    for locale in pkgutil.iter_modules(package.__path__):
        for label, listed in vars(import_module(f"{package.__name__}.{locale.name}").Provider).items():
            if re.fullmatch(lists, label) and isinstance(listed, list | tuple | dict):
                words.update(
                    word for name in listed if isinstance(name, str) for word in folded(name).split()
                )
    return frozenset(words)
