"""Running sums of evidence, and the rule that turns them into an alarm."""

import base64
import math
from typing import Any, Self

import numpy as np

from detectors.change.bets import WEIGHTS
from detectors.change.ranks import Floats

_LARGEST_EXPONENT = 600
_NOTHING = 1e-9  # Identical replies give no evidence but rounding error, which must not hold an onset.


class Cusum:
    """Each bet keeps a CUSUM, and so names a likely onset. Each onset is then judged by a mixture of bets.

    `weights` has a row for each set of bets that may be mixed, and sums to at most 1.
    """

    def __init__(self, weights: Floats = WEIGHTS["reply"]) -> None:
        self._weights = np.atleast_2d(weights)
        mixtures, bets = self._weights.shape
        self.onsets = np.zeros(bets)
        self._since = np.zeros((bets, bets))  # Row i: every bet's evidence since the onset of bet i.
        self._banked = np.zeros((bets, mixtures))  # Row i: what earlier looks saw since that onset.

    @property
    def sums(self) -> Floats:
        return np.maximum(self._since.diagonal(), 0)

    @property
    def peak(self) -> float:
        """If nothing changed, this exceeds h at a look fixed in advance with probability at most exp(-h)."""
        return math.log(max(self._mixed().max(), 1))

    @property
    def leader(self) -> int:
        """The bet whose onset is best supported."""
        return int(self._mixed().max(axis=1).argmax())

    @property
    def likeliest(self) -> int:
        """The bet that best explains the evidence since that onset."""
        odds = np.exp(np.minimum(self._since[self.leader], _LARGEST_EXPONENT)) * self._weights.sum(axis=0)
        return int(odds.argmax())

    @property
    def onset(self) -> float:
        """The `at` of the likeliest bet's first reply. The leader's can reach back too far."""
        return float(self.onsets[self.likeliest])

    def _mixed(self, shift: Floats | float = 0) -> Floats:
        return np.exp(np.minimum(self._since + shift, _LARGEST_EXPONENT)) @ self._weights.T

    def add(self, evidence: Floats, at: float) -> None:
        """Take one reply's log e-values, or the total of several; `at` is its position or time."""
        spent = self._since.diagonal() <= _NOTHING
        self.onsets[spent] = at
        self._since[spent] = 0
        self._banked[spent] = 0
        self._since += evidence

    def extend(self, evidence: Floats, at: Floats) -> None:
        """`add` each row in turn, but faster."""
        totals = np.vstack([np.zeros_like(self.onsets), evidence.cumsum(axis=0)])
        # A sum starts afresh after its lowest point, if that is not above zero.
        lowest = len(evidence) - 1 - totals[-2::-1].round(9).argmin(axis=0)
        spent = self.sums + totals[lowest, np.arange(len(lowest))] <= _NOTHING
        self.onsets[spent] = at[lowest[spent]]
        self._since[spent] = -totals[lowest[spent]]
        self._banked[spent] = 0
        self._since += totals[-1]

    def paths(self, evidence: Floats) -> Floats:
        """Each bet's sum as it would stand after each row."""
        totals = self.sums + evidence.cumsum(axis=0)
        paths: Floats = totals - np.minimum(np.minimum.accumulate(totals, axis=0), 0)
        return paths

    def look(self, allowance: float) -> bool:
        """Whether to alarm now, by the reversed Shiryaev-Roberts rule; if so, `reset` before going on.

        If nothing changed, the expected number of alarms is at most the total of the looks' allowances.
        """
        return self._bank(allowance, self._mixed())

    def take_round(self, evidence: Floats, at: float, allowance: float) -> bool:
        """`add` the rows as one, and `look` after each. Then the size of a round may follow the evidence."""
        self.add(total := evidence.sum(axis=0), at)
        # How the odds stood after each row, against how they stand now.
        earlier = np.exp(np.minimum(evidence.cumsum(axis=0) - total, _LARGEST_EXPONENT)).sum(axis=0)
        return self._bank(allowance, self._mixed(np.log(earlier)))

    def _bank(self, allowance: float, mixed: Floats) -> bool:
        self._banked += allowance * mixed
        return bool(self._banked.max() >= 1)

    def reset(self) -> None:
        self._since[:] = 0
        self._banked[:] = 0

    def state(self) -> dict[str, Any]:
        table = np.column_stack([self.onsets, self._since, self._banked])
        places: dict[bytes, int] = {}  # Most bets share their onset with others, and so their row.
        rows = [places.setdefault(row.tobytes(), len(places)) for row in table.astype("<f8")]
        return {"rows": rows, "table": base64.b64encode(b"".join(places)).decode()}

    @classmethod
    def from_state(cls, state: dict[str, Any], weights: Floats = WEIGHTS["reply"]) -> Self:
        cusum = cls(weights)
        mixtures, bets = cusum._weights.shape
        if len(state["rows"]) != bets:
            raise ValueError("these sums were saved with other bets")
        table = np.frombuffer(base64.b64decode(state["table"]), "<f8").reshape(-1, 1 + bets + mixtures)
        table = table[state["rows"]]
        cusum.onsets, cusum._since, cusum._banked = table[:, 0], table[:, 1:-mixtures], table[:, -mixtures:]
        return cusum
