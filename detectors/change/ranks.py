"""Bets on where a value ranks among all the values so far."""

import math
from bisect import bisect_left
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from detectors.observation import AMOUNTS, Metric

Floats = NDArray[np.float64]

# A bet says that some share of the values now comes with these odds of ranking high.
# Mild bets find small shifts in the end; bold ones find large shifts at once.
_BOLDNESS = ((1.35, 1.0), (2.0, 1.0), (4.0, 1.0), (15.0, 0.9), (200.0, 0.95), (30.0, 0.4), (200.0, 0.12))
_ODDS = np.array([odds**side for side in (1, -1) for odds, _ in _BOLDNESS])
_SHARES = np.array([share for _, share in _BOLDNESS] * 2)
RISES = _ODDS > 1  # Which of the bets are on a rise; the others are on a fall.
EITHER_WAY = np.full(len(_ODDS), 1 / len(_ODDS))  # Equal weights for a `Cusum`.

LEVELS_PER_E_FOLD = 50


def length_level(length: float) -> int:
    """Lengths within 2% of each other share a level, so that a tally of them stays small."""
    return round(math.log1p(length) * LEVELS_PER_E_FOLD)


def level_of(metric: Metric, value: float) -> int:
    return length_level(value) if metric in AMOUNTS else int(value)


@dataclass(slots=True)
class Tally:
    """How often each level has occurred. It forgets nothing, so a slow slide shows against it."""

    levels: list[int] = field(default_factory=list)
    counts: list[int] = field(default_factory=list)
    total: int = 0

    def add(self, level: int) -> tuple[float, float]:
        """Count a value; return the shares of all values that are below it, and not above it."""
        place = bisect_left(self.levels, level)
        if place == len(self.levels) or self.levels[place] != level:
            self.levels.insert(place, level)
            self.counts.insert(place, 0)
        self.counts[place] += 1
        self.total += 1
        below = sum(self.counts[:place])
        return below / self.total, (below + self.counts[place]) / self.total


def rank_bets(spans: Floats) -> Floats:
    """Log e-values, a row for each span that `Tally.add` returned and a column for each bet.

    Each is the mean, over the span, of a proportional-odds density on [0, 1]. The spans of a tally's
    values tile [0, 1], so their e-values average exactly 1, ties or not.
    """
    ends = _ODDS + spans[:, :, None] * (1 - _ODDS)
    evidence: Floats = np.log1p(_SHARES * (_ODDS / (ends[:, 0] * ends[:, 1]) - 1))
    return evidence
