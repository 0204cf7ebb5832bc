"""The paired test as one object, for use outside the daemon."""

import base64
import math
from collections import OrderedDict, deque
from collections.abc import Hashable, Iterable
from dataclasses import astuple
from numbers import Real
from typing import Any, Literal, NamedTuple, Self

import numpy as np

from detectors.change.bets import WEIGHTS
from detectors.change.cusum import Cusum
from detectors.change.effects import Difference, Moments, pair_up, paired_after_alarm
from detectors.change.history import History
from detectors.findings import Change
from detectors.observation import Metric

Kind = Literal["rate", "length", "reply"]

MAX_PROBES = 20_000  # Past this, the probe that was seen longest ago is forgotten.
_RECENT = 10_000  # Replies kept as numbers, to size a change.
_LOOK_AT_LEAST_EVERY = 200
_LONGEST = 1e15
_METRICS = (Metric.CONSTRAINTS, Metric.LENGTH, Metric.WORDING)
_CLEAR_MOVE = 2.5  # Standard errors at which a move of the pass rate or the length names a change.


class _Reply(NamedTuple):
    passed: bool = True
    length: float = 0
    text: str | None = None


class _Probe(NamedTuple):
    history: History
    first: int  # The position of its first reply.
    totals: list[Moments]  # One for each of `_METRICS`.


class PairedDetector:
    """Finds a change in a model by comparing each reply only with earlier replies to the same probe.

    While nothing changes, the chance of an alarm within n replays is at most n / `replays_per_false_alarm`,
    whatever the probes and the model. After an alarm it starts afresh, so a change is reported once.

    | kind | value | finds |
    | `rate` | 1 for a pass, 0 for a failure | a fall in the pass rate |
    | `length` | the reply's length | a shift either way |
    | `reply` | the pair `(passed, text)` | any change in the replies, soonest |

    >>> detector = PairedDetector(kind="rate")
    >>> detector.update([(probe, 1) for _ in range(10) for probe in range(20)])
    >>> change = detector.update([(probe, probe % 2) for probe in range(20)])
    >>> change.before, round(change.after, 1)
    (1.0, 0.5)
    """

    def __init__(self, kind: Kind = "reply", replays_per_false_alarm: float = 100_000) -> None:
        if not isinstance(kind, str) or kind not in WEIGHTS:
            raise ValueError(f"kind must be 'rate', 'length' or 'reply', not {kind!r}")
        if not _within(replays_per_false_alarm, 1, math.inf) or replays_per_false_alarm == 1:
            raise ValueError(
                f"replays_per_false_alarm must be a number above 1, not {replays_per_false_alarm!r}"
            )
        self.kind = kind
        self.replays_per_false_alarm = float(replays_per_false_alarm)
        self.replays = 0  # How many it has taken. A change's onset counts on this scale, from 0.
        self._cusum = Cusum(WEIGHTS[kind])
        self._probes: OrderedDict[Hashable, _Probe] = OrderedDict()
        self._recent: deque[tuple[Hashable, tuple[float, ...]]] = deque(maxlen=_RECENT)
        self._unreported: deque[Change] = deque(maxlen=100)

    def update(self, replays: Iterable[tuple[Hashable, Any]]) -> Change | None:
        """Take `(probe, value)` pairs in send order. A batch with a bad pair is refused whole.

        Should one batch hold several changes, the following calls return the others.
        """
        if not isinstance(replays, Iterable):
            raise ValueError("update takes a list of (probe, value) pairs")
        batch = [self._parse(pair) for pair in replays]
        for start in range(0, len(batch), _LOOK_AT_LEAST_EVERY):
            piece = batch[start : start + _LOOK_AT_LEAST_EVERY]
            for probe, reply in piece:
                self._take(probe, reply)
            if self._cusum.look(len(piece) / self.replays_per_false_alarm):
                self._unreported.extend(self._describe())
                self.reset()
        return self._unreported.popleft() if self._unreported else None

    def reset(self) -> None:
        """Forget the past, so that what comes next is the new normal."""
        self._cusum.reset()
        self._probes.clear()
        self._recent.clear()

    def _parse(self, pair: Any) -> tuple[Hashable, _Reply]:
        try:
            probe, value = pair
            hash(probe)
        except (TypeError, ValueError):
            raise ValueError(
                "update takes a list of (probe, value) pairs, each with a hashable probe"
            ) from None
        if self.kind == "rate":
            return probe, _Reply(passed=_outcome(value))
        if self.kind == "length":
            if not _within(value, 0, _LONGEST):
                raise ValueError(f"a length must be a number from 0 to {_LONGEST:.0e}")
            return probe, _Reply(length=float(value))
        if not (isinstance(value, tuple | list) and len(value) == 2 and isinstance(value[1], str)):
            raise ValueError("kind 'reply' takes the pair (passed, text) as each value, with text a str")
        return probe, _Reply(_outcome(value[0]), len(value[1]), value[1])

    def _take(self, name: Hashable, reply: _Reply) -> None:
        probe = self._probes.pop(name, None) or _Probe(History(), self.replays, [Moments()] * len(_METRICS))
        self._probes[name] = probe
        if len(self._probes) > MAX_PROBES:
            self._probes.popitem(last=False)
        self._cusum.add(probe.history.add(not reply.passed, reply.length, reply.text), self.replays)
        values = float(reply.passed), reply.length, 0.0 if reply.text is None else probe.history.unusual
        probe.totals[:] = map(Moments.plus, probe.totals, values)
        self._recent.append((name, values))
        self.replays += 1

    def _describe(self) -> list[Change]:
        """The change, named after the metric that clearly moved."""
        onset = int(self._cusum.onset)
        moves = {metric: move for metric in _METRICS if (move := self._difference(metric, onset))}
        if not moves:
            return []
        if self.kind == "reply":
            clear = (metric for metric in _METRICS[:2] if moves[metric].strength > _CLEAR_MOVE)
            metric = next(clear, Metric.WORDING)
        else:
            metric = Metric.CONSTRAINTS if self.kind == "rate" else Metric.LENGTH
        return [moves[metric].after_alarm(onset, "replay")]

    def _difference(self, metric: Metric, onset: int) -> Difference | None:
        column = _METRICS.index(metric)
        after: dict[Hashable, Moments] = {}
        for position, (name, values) in enumerate(self._recent, self.replays - len(self._recent)):
            if position >= onset and name in self._probes and self._probes[name].first < position:
                after[name] = after.get(name, Moments()).plus(values[column])
        before = {name: self._probes[name].totals[column].without(part) for name, part in after.items()}
        return paired_after_alarm(metric, pair_up(before, after))

    def state(self) -> dict[str, Any]:
        """Plain values that hold no text. They are JSON if the probe ids are strings, numbers or tuples."""
        return {
            "kind": self.kind,
            "replays_per_false_alarm": self.replays_per_false_alarm,
            "replays": self.replays,
            "cusum": self._cusum.state(),
            "probes": [
                [name, base64.b64encode(probe.history.to_bytes()).decode(), probe.first, list(probe.totals)]
                for name, probe in self._probes.items()
            ],
            "recent": list(self._recent),
            "unreported": [astuple(change) for change in self._unreported],
        }

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> Self:
        try:
            detector = cls(state["kind"], state["replays_per_false_alarm"])
            detector.replays = state["replays"]
            detector._cusum = Cusum.from_state(state["cusum"], WEIGHTS[detector.kind])
            for name, stored, first, totals in state["probes"]:
                history = History.from_bytes(base64.b64decode(stored))
                detector._probes[_frozen(name)] = _Probe(history, first, [Moments(*part) for part in totals])
            detector._recent.extend(map(_frozen, state["recent"]))
            for metric, *fields in state["unreported"]:
                detector._unreported.append(Change(Metric(metric), *_frozen(fields)))
        except (KeyError, TypeError, IndexError) as error:
            raise ValueError("not the result of PairedDetector.state()") from error
        return detector


def _within(value: Any, low: float, high: float) -> bool:
    return isinstance(value, Real) and low <= value < high  # type: ignore[operator]


def _outcome(value: Any) -> bool:
    if not isinstance(value, Real | np.bool_) or value not in (0, 1):
        raise ValueError("an outcome must be 1 for a pass or 0 for a failure")
    return bool(value)


def _frozen(value: Any) -> Any:
    """JSON turns tuples into lists; this turns them back."""
    return tuple(map(_frozen, value)) if isinstance(value, list) else value
