"""How much a word is spelt like a name, which tells something even of words that no list holds."""

import math
from collections import Counter
from collections.abc import Iterable


class Spelling:
    """Naive Bayes on runs of three and four letters."""

    def __init__(self, names: Iterable[str], words: Iterable[str]) -> None:
        self._names, self._words = (
            Counter(run for word in each for run in _runs(word)) for each in (names, words)
        )
        self._balance = self._words.total() / self._names.total()

    def log_odds(self, word: str, is_listed: bool) -> float:
        """For each run, on average. A listed name does not vouch for itself."""
        runs = _runs(word)
        odds = (
            (self._balance * max(0, self._names[run] - is_listed) + 2) / (self._words[run] + 2)
            for run in runs
        )
        return sum(map(math.log, odds)) / len(runs)


def _runs(word: str) -> list[str]:
    edged = f"^{word}$"
    return [edged[start : start + size] for size in (3, 4) for start in range(len(edged) - size + 1)]
