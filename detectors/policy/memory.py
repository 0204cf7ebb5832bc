"""All that is remembered of one probe. It lives in the probe's row, and goes when the row does."""

import json
import zlib
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, Self

from detectors.change.effects import Moments, scaled
from detectors.change.history import History
from detectors.observation import AMOUNTS, LEARNT, Metric, Observation, fault_of
from detectors.policy.probe_habits import ProbeHabits
from detectors.policy.thresholds import PENDING_REPLIES, SET_ASIDE_AFTER, WARM_REPLIES
from detectors.stored import Stored

Values = dict[str, float]  # One reply's numbers, by metric.
Totals = dict[str, Moments]  # Those of many replies.
LABEL = "label:"
_HOSTS = 8
_NOTHING = Moments()


def values_of(observation: Observation, unusual: float) -> Values:
    values = observation.values
    for metric in values.keys() & AMOUNTS:
        values[metric] = scaled(Metric(metric), values[metric])
    values[Metric.WORDING] = unusual
    if observation.choice is not None:
        values[f"{LABEL}{zlib.crc32(observation.choice.encode(errors='replace')) % 251}"] = 1
    return values


def count(totals: Totals, values: Values) -> None:
    for key, value in values.items():
        totals[key] = totals.get(key, _NOTHING).plus(value)


def merged(parts: Iterable[Totals]) -> Totals:
    whole: Totals = {}
    for totals in parts:
        for key, moments in totals.items():
            whole[key] = whole[key].joined(moments) if key in whole else moments
    return whole


def size_of(totals: Totals) -> int:
    return int(totals.get(Metric.WORDING, _NOTHING).size)


@dataclass
class Memory(Stored):
    """A reply waits in `pending` until it is too old to belong to a change, and then joins the baseline.

    While the watch is suspect or in an incident, the baseline is frozen and replies go to `fresh`.
    """

    baseline: Totals = field(default_factory=dict)
    pending: list[tuple[float, Values]] = field(default_factory=list)
    fresh: dict[str, Totals] = field(default_factory=dict)  # By serving host.
    lately: Totals = field(default_factory=dict)  # In an incident: since the replies last looked bad.
    turn: int = 0  # When the probe was last sent, in its pool's count of replays.
    sent: int = 0
    accepted: int = 0
    rejections: int = 0  # In a row.
    failures: int = 0  # In a row, while the deployment answered others.
    failed_after: int = -1  # The pool's count of replies at the last of them.
    usual: ProbeHabits = field(default_factory=ProbeHabits)
    raw_lengths: bool = False  # Release 0.1.0 counted the spaces in JSON.

    def __post_init__(self) -> None:
        self.history = History()

    @property
    def depth(self) -> int:
        return size_of(self.baseline) + len(self.pending)

    @property
    def warm(self) -> bool:
        return len(self.pending) >= WARM_REPLIES or self.depth >= WARM_REPLIES

    @property
    def tries_in_case(self) -> int:
        return sum(map(size_of, self.fresh.values())) + self.failures + self.rejections

    @property
    def set_aside(self) -> bool:
        """It always fails, so it is only tried now and then."""
        return self.failures >= SET_ASIDE_AFTER

    def usual_mean(self, metric: Metric) -> float | None:
        """Over the replies from calm times. None if none of them had the metric."""
        pending = Moments.of(values[metric] for _, values in self.pending if metric in values)
        calm = self.baseline.get(metric, _NOTHING).joined(pending)
        return calm.mean if calm.size else None

    def has_scored(self, metric: Metric) -> bool:
        return self.usual_mean(metric) is not None or any(metric in totals for totals in self.fresh.values())

    def add_calm(self, values: Values, at: float) -> None:
        self.pending.append((at, values))
        if len(self.pending) > PENDING_REPLIES:
            count(self.baseline, self.pending.pop(0)[1])

    def add_fresh(self, values: Values, host: str | None, towards_recovery: bool) -> None:
        known = host and (host in self.fresh or len(self.fresh) < _HOSTS)
        count(self.fresh.setdefault(host if host and known else "", {}), values)
        if towards_recovery:
            count(self.lately, values)

    def freeze(self, onset: float) -> None:
        """Make the baseline of the replies from before `onset`."""
        for at, values in self.pending:
            if at < onset:
                count(self.baseline, values)
        self.pending = []
        self.thaw()

    def fade(self, factor: float) -> None:
        """Give the fresh replies so far less weight than those to come."""
        for totals in self.fresh.values():
            totals.update({key: Moments(*(part * factor for part in sums)) for key, sums in totals.items()})

    def rebase(self) -> None:
        """Take the fresh replies as the new normal."""
        self.baseline, self.history = merged(self.fresh.values()), History()
        self.forget(LEARNT)

    def rebase_metric(self, metric: Metric) -> None:
        if fresh := merged(self.fresh.values()).get(metric):
            self.baseline[metric] = fresh

    def conclude_habits(self, others: Sequence[ProbeHabits]) -> None:
        """The replies that it learnt from get their scores late, so that the baseline is as deep as ever."""
        scores = self.usual.conclude(others)
        if self.usual.never_met:
            self.forget([Metric.CONSTRAINTS, Metric.FORMAT])
        for (_, values), (_, rates) in zip(reversed(self.pending), reversed(scores), strict=False):
            values.update({metric: rate for metric, rate in rates.items() if metric not in values})
        self.history.restate_failures([fault_of(rates, failed) for failed, rates in scores])

    def comparable_length(self, length: int, raw: int, *, calm: bool) -> int:
        """A baseline of raw lengths starts anew when the two first differ, unless a case still needs it."""
        if self.raw_lengths and length != raw and calm:
            self.forget([Metric.LENGTH])
            self.raw_lengths = False
        return raw if self.raw_lengths else length

    def forget(self, metrics: Collection[Metric]) -> None:
        """These metrics have new checks, so their baselines start anew."""
        if not set(LEARNT).isdisjoint(metrics):
            metrics, self.usual = {*metrics, *LEARNT}, ProbeHabits()
        names = tuple(LABEL if metric is Metric.CHOICE else metric.value for metric in metrics)
        kept: list[dict[str, Any]] = [self.baseline, self.lately, *self.fresh.values()]
        for numbers in kept + [values for _, values in self.pending]:
            for key in [key for key in numbers if key.startswith(names)]:
                del numbers[key]
        if any(metric not in AMOUNTS for metric in metrics):
            self.history.restate_failures(())

    def forget_since(self, metric: Metric, since: float) -> None:
        """Strike out the metric's later values, as far as they have not joined the baseline."""
        for values in (values for at, values in self.pending if at > since):
            values.pop(metric, None)
        for totals in (*self.fresh.values(), self.lately):
            totals.pop(metric, None)

    def forget_history(self) -> None:
        """The sequential test starts anew, since replies to come cannot be ranked among the earlier ones."""
        self.history = History()

    def restart_recovery(self) -> None:
        """The latest replies were still broken, and in a history they would hide the next break."""
        self.lately, self.history = {}, History()

    def thaw(self) -> None:
        self.fresh, self.lately = {}, {}

    def to_bytes(self) -> bytes:
        return json.dumps(self.to_json(), separators=(",", ":")).encode() + b"\n" + self.history.to_bytes()

    @classmethod
    def from_bytes(cls, stored: bytes | None) -> Self:
        numbers, _, history = (stored or b"").partition(b"\n")
        memory = cls()
        with suppress(ValueError, TypeError):  # The baseline is worth keeping even without its history.
            memory = cls.from_json({"raw_lengths": True} | json.loads(numbers))
            memory.history = History.from_bytes(history)
        return memory
