"""The test for logged traffic, in which requests do not repeat."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any, Self

import numpy as np

from detectors.change.cusum import Cusum
from detectors.change.effects import Moments, unpaired
from detectors.change.ranks import EITHER_WAY, Tally, level_of, rank_bets
from detectors.findings import Change
from detectors.observation import Metric

_LARGEST_ALLOWANCE = 0.05  # However large the batch, an alarm needs some evidence.


class LiveTest:
    """Finds a move of one metric, either way, by ranking each value among all earlier ones.

    While the values are exchangeable, the chance of an alarm within n of them is at most
    n / `values_per_false_alarm`. A shift in the traffic is a move too: only replays tell the two apart.
    """

    def __init__(self, metric: Metric, values_per_false_alarm: float = 100_000) -> None:
        self.metric = metric
        self.values_per_false_alarm = values_per_false_alarm
        self.reset()

    def reset(self) -> None:
        """Forget the past, so that what comes next is the new normal."""
        self._tally = Tally()
        self._cusum = Cusum(EITHER_WAY)
        self._seen = Moments()
        self._marks = np.zeros((len(EITHER_WAY), 4))  # For each bet: its onset, and `_seen` just before it.

    def update(self, values: Sequence[float], at: float | Sequence[float] | None = None) -> Change | None:
        """Take values in time order, with one time for all or one each, then look once.

        After an alarm the test starts afresh, so that a change is reported once.
        """
        if len(values) == 0:
            return None
        self._take(values, at)
        if not self._cusum.look(min(len(values) / self.values_per_false_alarm, _LARGEST_ALLOWANCE)):
            return None
        onset, *earlier = self._marks[self._cusum.leader].tolist()
        before = Moments(*earlier)
        after = self._seen.without(before)
        self.reset()
        if not before.size:  # A trend since the very first value: there is no earlier level to report.
            return None
        return unpaired(self.metric, before, after).after_alarm(onset, "live")

    def _take(self, values: Sequence[float], at: float | Sequence[float] | None) -> None:
        first = self._tally.total
        positions = np.arange(first, first + len(values), dtype=float)
        spans = np.array([self._tally.add(level_of(self.metric, value)) for value in values])
        self._cusum.extend(rank_bets(spans), positions)

        seen = np.vstack([self._seen, np.array(values, float)[:, None] ** (0, 1, 2)]).cumsum(axis=0)
        times = positions if at is None else np.broadcast_to(at, len(values))
        moved = self._cusum.onsets >= first
        rows = self._cusum.onsets[moved].astype(int) - first
        self._marks[moved] = np.column_stack([times[rows], seen[rows]])
        self._seen = Moments(*seen[-1].tolist())

    def state(self) -> dict[str, Any]:
        return {
            "metric": self.metric.value,
            "values_per_false_alarm": self.values_per_false_alarm,
            "tally": asdict(self._tally),
            "cusum": self._cusum.state(),
            "seen": list(self._seen),
            "marks": self._marks.tolist(),
        }

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> Self:
        test = cls(Metric(state["metric"]), state["values_per_false_alarm"])
        tally = state["tally"]
        test._tally = Tally(list(tally["levels"]), list(tally["counts"]), tally["total"])
        test._cusum = Cusum.from_state(state["cusum"], EITHER_WAY)
        test._seen = Moments(*state["seen"])
        test._marks = np.array(state["marks"], float)
        return test
