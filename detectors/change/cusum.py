"""Running sums of evidence, one for each bet."""

import math
from typing import Any, Self

import numpy as np

from detectors.change.history import WEIGHTS
from detectors.change.ranks import Floats


class Cusum:
    """For each bet, the largest sum of log e-values that ends now, and where that sum began.

    If nothing changed, `peak` exceeds h at a look fixed in advance with probability at most exp(-h).
    """

    def __init__(self, weights: Floats = WEIGHTS["reply"]) -> None:
        with np.errstate(divide="ignore"):  # A bet of no weight can never lead.
            self._handicaps = np.log(weights)
        self.sums = np.zeros(len(weights))
        self.onsets = np.zeros(len(weights))

    @staticmethod
    def threshold(looks_per_false_alarm: float) -> float:
        return math.log(looks_per_false_alarm)

    @property
    def leader(self) -> int:
        return int((self.sums + self._handicaps).argmax())

    @property
    def peak(self) -> float:
        return max(0.0, float((self.sums + self._handicaps).max()))

    @property
    def onset(self) -> float:
        """The `at` of the first reply in the leading sum."""
        return float(self.onsets[self.leader])

    def add(self, evidence: Floats, at: float) -> None:
        """Take one reply's log e-values, or the total of several; `at` is its position or time."""
        self.onsets[self.sums <= 0] = at
        self.sums = np.maximum(self.sums + evidence, 0)

    def extend(self, evidence: Floats, at: Floats) -> None:
        """`add` each row in turn, but faster."""
        paths = self.paths(evidence)
        fresh = np.vstack([self.sums, paths[:-1]]) <= 0
        latest = len(fresh) - 1 - fresh[::-1].argmax(axis=0)
        self.onsets = np.where(fresh.any(axis=0), at[latest], self.onsets)
        self.sums = paths[-1]

    def paths(self, evidence: Floats) -> Floats:
        """The sums as they would stand after each row."""
        totals = self.sums + evidence.cumsum(axis=0)
        paths: Floats = totals - np.minimum(np.minimum.accumulate(totals, axis=0), 0)
        return paths

    def reset(self) -> None:
        self.sums = np.zeros_like(self.sums)

    def state(self) -> dict[str, Any]:
        return {"sums": self.sums.tolist(), "onsets": self.onsets.tolist()}

    @classmethod
    def from_state(cls, state: dict[str, Any], weights: Floats = WEIGHTS["reply"]) -> Self:
        cusum = cls(weights)
        if len(state["sums"]) != len(weights):
            raise ValueError("these sums were saved with other bets")
        cusum.sums, cusum.onsets = np.array(state["sums"], float), np.array(state["onsets"], float)
        return cusum
