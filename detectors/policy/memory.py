"""All that is remembered of one probe. It lives in the probe's row, and goes when the row does."""

import json
import math
import zlib
from collections.abc import Collection, Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, Self

from detectors.change.effects import Moments
from detectors.change.history import History
from detectors.observation import Metric, Observation
from detectors.policy.misses import SET_ASIDE_AFTER
from detectors.policy.settings import WARM_REPLIES
from detectors.policy.stored import Stored

Values = dict[str, float]  # One reply's numbers, by metric.
Tally = dict[str, Moments]
LABEL = "label:"
_PENDING = 32
_HOSTS = 8
_NOTHING = Moments()


def values_of(observation: Observation, unusual: float) -> Values:
    values: Values = {metric.value: value for metric, value in observation.rates.items()}
    values[Metric.LENGTH.value] = math.log1p(observation.length)  # So that one huge reply weighs little.
    values[Metric.WORDING.value] = unusual
    if observation.choice is not None:
        values[f"{LABEL}{zlib.crc32(observation.choice.encode(errors='replace')) % 251}"] = 1
    return values


def count(tally: Tally, values: Values) -> None:
    for key, value in values.items():
        tally[key] = tally.get(key, _NOTHING).plus(value)


def merged(tallies: Iterable[Tally]) -> Tally:
    whole: Tally = {}
    for tally in tallies:
        for key, (size, total, squares) in tally.items():
            so_far = whole.get(key, _NOTHING)
            whole[key] = Moments(so_far.size + size, so_far.total + total, so_far.squares + squares)
    return whole


def size_of(tally: Tally) -> int:
    return int(tally.get(Metric.LENGTH, _NOTHING).size)


@dataclass
class Memory(Stored):
    """A reply waits in `pending` until it is too old to belong to a change, and then joins the baseline.

    While the watch is suspect or in an incident, the baseline is frozen and replies go to `fresh`.
    """

    baseline: Tally = field(default_factory=dict)
    pending: list[tuple[float, Values]] = field(default_factory=list)
    fresh: dict[str, Tally] = field(default_factory=dict)  # By serving host.
    lately: Tally = field(default_factory=dict)  # In an incident: since the replies last looked bad.
    turn: int = 0  # When the probe was last sent, in its pool's count of replays.
    sent: int = 0
    accepted: int = 0
    rejections: int = 0  # In a row.
    failures: int = 0  # In a row, while the deployment answered others.
    failed_after: int = -1  # The pool's count of replies at the last of them.

    def __post_init__(self) -> None:
        self.history = History()

    @property
    def depth(self) -> int:
        return size_of(self.baseline) + len(self.pending)

    @property
    def warm(self) -> bool:
        return len(self.pending) >= WARM_REPLIES or self.depth >= WARM_REPLIES

    @property
    def set_aside(self) -> bool:
        """It always fails, so it is only tried now and then."""
        return self.failures >= SET_ASIDE_AFTER

    def add_calm(self, values: Values, at: float) -> None:
        self.pending.append((at, values))
        if len(self.pending) > _PENDING:
            count(self.baseline, self.pending.pop(0)[1])

    def add_fresh(self, values: Values, host: str | None) -> None:
        known = host and (host in self.fresh or len(self.fresh) < _HOSTS)
        count(self.fresh.setdefault(host if host and known else "", {}), values)

    def freeze(self, onset: float) -> None:
        """Make the baseline of the replies from before `onset`."""
        for at, values in self.pending:
            if at < onset:
                count(self.baseline, values)
        self.pending = []
        self.thaw()

    def fade(self, factor: float) -> None:
        """Give the fresh replies so far less weight than those to come."""
        for tally in self.fresh.values():
            tally.update({key: Moments(*(part * factor for part in sums)) for key, sums in tally.items()})

    def rebase(self) -> None:
        """Take the fresh replies as the new normal."""
        self.baseline, self.history = merged(self.fresh.values()), History()

    def forget(self, metrics: Collection[Metric]) -> None:
        """These metrics have new checks, so their baselines start anew."""
        names = tuple(LABEL if metric is Metric.CHOICE else metric.value for metric in metrics)
        kept: list[dict[str, Any]] = [self.baseline, self.lately, *self.fresh.values()]
        for numbers in kept + [values for _, values in self.pending]:
            for key in [key for key in numbers if key.startswith(names)]:
                del numbers[key]
        self.history.forget_failures()

    def thaw(self) -> None:
        self.fresh, self.lately = {}, {}

    def to_bytes(self) -> bytes:
        return json.dumps(self.to_json(), separators=(",", ":")).encode() + b"\n" + self.history.to_bytes()

    @classmethod
    def from_bytes(cls, stored: bytes | None) -> Self:
        numbers, _, history = (stored or b"").partition(b"\n")
        memory = cls()
        with suppress(ValueError):  # The baseline is worth keeping even if the history cannot be read.
            memory = cls.from_json(json.loads(numbers))
            memory.history = History.from_bytes(history)
        return memory
