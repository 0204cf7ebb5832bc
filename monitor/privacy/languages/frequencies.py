"""How common a word is, and which language a sentence is in, from wordfreq's lists."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import islice

import wordfreq

from monitor.privacy.languages import folded

# On the Zipf scale: 3 is once in a million words, and 6 once in a thousand.
RARE, COMMON, GRAMMAR = 3.3, 4.5, 5.6
_LATIN = ("en", "es", "pt", "fr", "de", "it", "nl", "pl", "tr", "id", "sv")
_TELLING_WORDS = 3000


def zipf(word: str, language: str) -> float:
    """Of a folded word, or 0 if it is not listed. English words turn up in every language."""
    return max(_listed(language).get(word, 0), _listed("en").get(word, 0))


def is_international(word: str) -> bool:
    """About as common in other languages as in English, as names are."""
    others = sorted(_listed(language).get(word, 0) for language in ("es", "pt", "fr", "de"))
    return others[2] > max(0, _listed("en").get(word, 0) - 0.7)


def everyday_words(language: str) -> list[str]:
    return list(_listed(language))


def is_common_somewhere(word: str) -> bool:
    return word in _telling()


def votes(words: Iterable[str]) -> Counter[str]:
    """The evidence for each language in Latin script. One word is none: `Alan` is common in Turkish."""
    telling, total, voters = _telling(), Counter[str](), Counter[str]()
    for word in words:
        for language, weight in telling.get(word, ()):
            total[language] += weight
            voters[language] += 1
    return Counter({language: total[language] for language in total if voters[language] > 1})


@cache
def _listed(language: str) -> dict[str, float]:
    return dict(reversed(list(_by_frequency(language))))


@cache
def _telling() -> dict[str, list[tuple[str, int]]]:
    weights = defaultdict(list)
    for language in _LATIN:
        commonest = dict(reversed(list(islice(_by_frequency(language), _TELLING_WORDS))))
        for word, frequency in commonest.items():
            if len(word) > 1 or frequency > 6.8:
                weights[word].append((language, round(10 * (frequency - 3.5))))
    return dict(weights)


def _by_frequency(language: str) -> Iterator[tuple[str, float]]:
    buckets = wordfreq.read_cBpack(wordfreq.available_languages("small")[language])
    for centibels, bucket in enumerate(buckets):
        frequency = 9 - centibels / 100
        yield from ((folded(word), frequency) for word in bucket)
