"""Which logged requests join a panel."""

import random
import re
from collections.abc import Iterator, Sequence
from statistics import median

from monitor.routes.streams import Entry

_SHORTLIST = 300
_WORD = re.compile(r"[a-z]{3,}|[\u4e00-\u9fff]")
_TEXT_COMPARED = 2000
_COMPLEXITY_BONUS = 0.05  # For each check, up to `_CHECKS_REWARDED`, on a distance scale of 0 to 1.
_CHECKS_REWARDED = 6
_OVERSIZED = 4  # Times the median size: such a probe would cost the budget several ordinary ones.


def best_first(entries: Sequence[Entry]) -> Iterator[Entry]:
    """Every entry, those first that have many checks and are least like the ones before.

    Only prompts decide. Choosing by the logged replies would bias the baseline.
    """
    shuffled = random.Random(len(entries)).sample(entries, len(entries))
    shortlist = shuffled[:_SHORTLIST]
    traits = [_traits(entry) for entry in shortlist]
    merit = _merits(shortlist)
    distance = dict.fromkeys(range(len(shortlist)), 1.0)
    while distance:
        best = max(distance, key=lambda index: distance[index] + merit[index])
        del distance[best]
        yield shortlist[best]
        for index, nearest in distance.items():
            distance[index] = min(nearest, _unlikeness(traits[index], traits[best]))
    yield from shuffled[_SHORTLIST:]


def _traits(entry: Entry) -> frozenset[str]:
    words = _WORD.findall(entry.exchange.prompt.last_user_text[-_TEXT_COMPARED:].lower())
    return frozenset((entry.revision, *words, *(check.name for check in entry.checklist.specific)))


def _merits(entries: Sequence[Entry]) -> list[float]:
    sizes = [len(entry.exchange.prompt.text) for entry in entries]
    too_large = _OVERSIZED * median(sizes or [0])
    return [
        _COMPLEXITY_BONUS * min(entry.checklist.complexity, _CHECKS_REWARDED) - (size > too_large)
        for entry, size in zip(entries, sizes, strict=True)
    ]


def _unlikeness(one: frozenset[str], other: frozenset[str]) -> float:
    return 1 - len(one & other) / len(one | other)
