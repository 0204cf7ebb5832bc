"""Finding the changes in a whole recorded series, in which some requests may repeat."""

from collections import defaultdict
from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from detectors.change import effects
from detectors.change.cusum import Cusum
from detectors.change.effects import Difference, Moments
from detectors.change.ranks import EITHER_WAY, Floats, Tally, level_of, rank_bets
from detectors.findings import Change
from detectors.observation import AMOUNTS, Metric

# The paired bets, then the unpaired ones, which get little: real traffic is never quite steady. Half of the
# allowance is left for a second reading of the same values, with other requests counted as the same.
_WEIGHTS = np.kron(np.diag([0.45, 0.05]), EITHER_WAY)
_NO_BET = (0.0, 1.0)  # The span of a lone value, on which every bet pays 1.
_CHUNK, _LOOK_EVERY = 500, 4
_WORTH_A_LOOK = 5  # Looks are skipped while every sum is under this; that can only make alarms rarer.
_BURST = 20  # A request that comes again within this many records, as a retry does, is on the same visit.
_RARE = 3  # Visits, at most, of a request that still passes for a fresh draw from the traffic.


@dataclass(frozen=True, slots=True)
class SeriesChange:
    change: Change  # Its onset is a position in the series.
    at: int  # The position at which the test alarmed.
    paired: bool  # The figures compare replies to the same requests.
    traffic: bool  # The requests changed, and nothing shows that the replies to any one of them did.


@dataclass(frozen=True, slots=True)
class _Alarm:
    start: int  # Where the test last began afresh.
    onset: int
    at: int
    end: int  # How far past the alarm the change is seen to last.
    paired: bool

    def declare(self, difference: Difference, paired: bool, traffic: bool = False) -> SeriesChange:
        return SeriesChange(difference.after_alarm(self.onset, "live"), self.at, paired, traffic)


class RequestPattern:
    """Which request each record holds. Nothing here depends on the replies, so the tests stay valid."""

    def __init__(self, requests: list[int]) -> None:
        self.requests = requests
        keys = np.array(requests)
        order = keys.argsort(kind="stable")
        first = np.r_[True, keys[order][1:] != keys[order][:-1]]
        visit = first | np.r_[True, np.diff(order) > _BURST]
        group, unsort = first.cumsum() - 1, order.argsort()
        sizes = np.bincount(group)
        rare = (np.bincount(group, visit) <= _RARE)[group]
        drawn = np.zeros(len(keys), bool)
        lots = np.random.default_rng(0).random(len(keys))[order[first]]
        drawn[np.flatnonzero(first) + (lots * sizes).astype(int)] = True
        self.repeats: NDArray[np.bool_] = (sizes > 1)[group][unsort]
        self.rare: NDArray[np.bool_] = rare[unsort]
        # The unpaired test would mistake a run of one request for a change. So it takes each visit of a rare
        # request, and one record of a regular, by lot: first records would put the commonest requests first.
        self.fresh: NDArray[np.bool_] = np.where(rare, visit, drawn)[unsort]


class Series:
    """One metric of one route and model, in time order.

    Two tests share the allowance of false alarms. One ranks a value among earlier replies to the same
    request; the other is the live lane's, and ranks it among the replies to other requests.
    """

    def __init__(self, metric: Metric, values: Floats, traffic: RequestPattern) -> None:
        self._metric, self._values, self._traffic = metric, values, traffic
        self._levels = [level_of(metric, value) for value in values.tolist()]
        if metric in AMOUNTS:  # One runaway reply must not set the size of a change.
            self._values = np.minimum(values, 3 * np.quantile(values, 0.99) + 100)

    def changes(self, records_per_false_alarm: float) -> list[SeriesChange]:
        alarms: list[_Alarm] = []
        while alarm := self._first_alarm(alarms[-1].at + 1 if alarms else 0, records_per_false_alarm):
            alarms.append(alarm)
        limits = [later.onset for _, later in pairwise(alarms)] + [len(self._values)]
        sized = (
            self._size(alarm, min(alarm.end, limit)) for alarm, limit in zip(alarms, limits, strict=False)
        )
        return [declared for declared in sized if declared]

    def _evidence(self, start: int) -> Iterator[tuple[Floats, Floats]]:
        """Chunks of log e-values with their positions, from tests that know nothing before `start`."""
        own: defaultdict[int, Tally] = defaultdict(Tally)
        shared, traffic = Tally(), self._traffic
        for first in range(start, len(self._levels), _CHUNK):
            part = slice(first, first + _CHUNK)
            levels = self._levels[part]
            repeats = zip(levels, traffic.requests[part], traffic.repeats[part].tolist(), strict=True)
            fresh = zip(levels, traffic.fresh[part].tolist(), strict=True)
            paired = [own[request].add(level) if taken else _NO_BET for level, request, taken in repeats]
            unpaired = [shared.add(level) if taken else _NO_BET for level, taken in fresh]
            evidence = np.hstack([rank_bets(np.array(paired)), rank_bets(np.array(unpaired))])
            yield evidence, np.arange(first, first + len(levels), dtype=float)

    def _first_alarm(self, start: int, records_per_false_alarm: float) -> _Alarm | None:
        cusum, chunks = Cusum(_WEIGHTS), self._evidence(start)
        for evidence, positions in chunks:
            if cusum.paths(evidence).max() < _WORTH_A_LOOK:
                cusum.extend(evidence, positions)
                continue
            for first in range(0, len(evidence), _LOOK_EVERY):
                part = slice(first, first + _LOOK_EVERY)
                cusum.extend(evidence[part], positions[part])
                if cusum.look(len(positions[part]) / records_per_false_alarm):
                    bet, at = cusum.likeliest, int(positions[part][-1])
                    ahead, _ = next(chunks, (evidence[:0], None))
                    lasts = int(np.r_[0, evidence[part.stop :, bet], ahead[:, bet]].cumsum().argmax())
                    return _Alarm(start, int(cusum.onset), at, at + 1 + lasts, bet < len(EITHER_WAY))
        return None

    def _size(self, alarm: _Alarm, end: int) -> SeriesChange | None:
        before, after = slice(alarm.start, alarm.onset), slice(alarm.onset, end)
        pairs = effects.pair_up(self._by_request(before), self._by_request(after))
        paired = effects.paired_after_alarm(self._metric, pairs)
        old, new = (self._values[part][self._traffic.fresh[part]].tolist() for part in (before, after))
        if alarm.paired or not (old and new):
            return paired and alarm.declare(paired, paired=True)

        unpaired = effects.unpaired(self._metric, Moments.of(old), Moments.of(new))
        if paired and _confirms(paired, unpaired):
            most = paired.count_after >= (end - alarm.onset) / 2
            return alarm.declare(paired if most else unpaired, paired=most)
        regulars = bool(self._traffic.rare[after][self._traffic.fresh[after]].mean() < 0.5)
        ruled_out = paired is not None and _rules_out(paired, unpaired)
        if regulars and ruled_out:  # The same requests in other proportions.
            return None
        return alarm.declare(unpaired, paired=False, traffic=regulars or ruled_out)

    def _by_request(self, part: slice) -> dict[Hashable, Moments]:
        moments: defaultdict[Hashable, Moments] = defaultdict(Moments)
        for request, value in zip(self._traffic.requests[part], self._values[part].tolist(), strict=True):
            moments[request] = moments[request].plus(value)
        return moments


def _confirms(paired: Difference, unpaired: Difference) -> bool:
    return paired.move * unpaired.move > 0 and paired.strength > 3


def _rules_out(paired: Difference, unpaired: Difference) -> bool:
    return paired.count_after >= 10 and paired.along(unpaired) + 3 * paired.error < unpaired.size
