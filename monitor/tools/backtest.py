"""Finds the changes in a recorded log: scores every reply, then tests each route, model and metric."""

import math
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from typing import Literal

import numpy as np
from cachetools import LRUCache
from numpy.typing import NDArray

from detectors.change.minimum_effect import harm, is_small
from detectors.change.ranks import Floats
from detectors.change.series import RequestPattern, Series, SeriesChange
from detectors.checks import Checklist, score
from detectors.observation import AMOUNTS, RATES, Metric, Observation
from monitor.config import Config
from monitor.config.replay import PagingConfig
from monitor.logs.exchange import Exchange
from monitor.routes.checks import Scorer
from monitor.routes.router import Router

# A tenth of the promised rate: no replay confirms these findings, and real traffic is never quite steady.
_RECORDS_PER_FALSE_ALARM = 1_000_000
_SLIGHT, _SLIGHT_CHARACTERS = 0.08, 2  # Lengths move this much when an id gains a digit.
_LABELS_TESTED = 6
_ROUTED_AT_ONCE = 1000
_CHECKLISTS_KEPT = 10_000

Why = Literal["worse", "better", "small", "traffic", "recovered"]


@dataclass(frozen=True, slots=True)
class BacktestChange:
    """One change, as `backtest --json` prints it."""

    route: str
    model: str
    metric: Metric
    severity: Literal["regression", "notice"]
    record: str
    before: float
    after: float
    interval: tuple[float, float]
    why: Why
    onset: str
    time: datetime | None
    paired: bool
    count_before: int
    count_after: int
    label: str | None  # For `choice`: the label or tool whose share `before` and `after` give.


@dataclass(slots=True)
class RouteScores:
    """The scores of one route on one model, in the file's order. NaN marks what was not scored."""

    ids: list[str] = field(default_factory=list)
    requests: "array[int]" = field(default_factory=lambda: array("q"))
    inputs: "array[int]" = field(default_factory=lambda: array("q"))  # The request, less its system prompt.
    times: "array[float]" = field(default_factory=lambda: array("d"))
    values: "defaultdict[Metric, array[float]]" = field(
        default_factory=lambda: defaultdict(lambda: array("d"))
    )
    labels: dict[str, int] = field(default_factory=dict)

    def add(self, exchange: Exchange, seen: Observation) -> None:
        prompt = exchange.prompt
        self.ids.append(exchange.id)
        self.requests.append(
            hash((prompt.turns, repr((prompt.tools, prompt.json_schema, prompt.forced_tool))))
        )
        self.inputs.append(hash(tuple(turn for turn in prompt.turns if turn.role != "system")))
        self.times.append(exchange.time.timestamp() if exchange.time else math.nan)
        values = seen.values
        for metric in (*RATES, *AMOUNTS):
            self.values[metric].append(values.get(metric, math.nan))
        label = math.nan if seen.choice is None else self.labels.setdefault(seen.choice, len(self.labels))
        self.values[Metric.CHOICE].append(label)

    def in_time_order(self) -> NDArray[np.intp]:
        """Exports often list the newest record first. One with no time stays beside its neighbour."""
        times = np.array(self.times)
        dated = np.flatnonzero(~np.isnan(times))
        if not len(dated):
            return np.arange(len(times))
        return np.argsort(np.interp(np.arange(len(times)), dated, times[dated]), kind="stable")


def score_log(exchanges: Iterable[Exchange], config: Config) -> dict[tuple[str, str], RouteScores]:
    """The scores of each route and requested model."""
    scorer = Scorer(config)
    by_route: defaultdict[tuple[str, str], RouteScores] = defaultdict(RouteScores)
    checklists: LRUCache[tuple[str, int], Checklist] = LRUCache(_CHECKLISTS_KEPT)  # Inference is the work.
    for route, exchange in Router().routed(exchanges, _ROUTED_AT_ONCE):
        if exchange.answer:
            if (key := (route, hash(repr(exchange.prompt)))) not in checklists:
                checklists[key] = scorer.checklist(route, exchange.prompt)
            card = score(checklists[key], exchange.answer.reply)
            by_route[route, exchange.model].add(exchange, card.observation)
    return by_route


def changes_in(route: str, model: str, scores: RouteScores, paging: PagingConfig) -> list[BacktestChange]:
    """A route's changes, in the order in which they were declared."""
    order, rows = scores.in_time_order(), []
    for metric, column in scores.values.items():
        values = np.array(column)
        scored = order[~np.isnan(values[order])]
        if len(scored) < 2 or np.ptp(values[scored]) == 0:
            continue
        for declared, label, why in _explained(_found(metric, values[scored], scored, scores), paging):
            change, at = declared.change, scored[declared.at]
            row = BacktestChange(
                route=route,
                model=model,
                metric=metric,
                severity="regression" if why == "worse" else "notice",
                record=scores.ids[at],
                before=change.before,
                after=change.after,
                interval=change.interval,
                why=why,
                onset=scores.ids[scored[int(change.onset)]],
                time=None if math.isnan(scores.times[at]) else datetime.fromtimestamp(scores.times[at], UTC),
                paired=declared.paired,
                count_before=change.count_before,
                count_after=change.count_after,
                label=label,
            )
            rows.append((int(np.flatnonzero(order == at)[0]), row))
    return [row for _, row in sorted(rows, key=lambda placed: placed[0])]


def _found(
    metric: Metric, values: Floats, records: NDArray[np.intp], scores: RouteScores
) -> list[tuple[SeriesChange, str | None]]:
    requests, inputs = (np.array(keys)[records].tolist() for keys in (scores.requests, scores.inputs))
    found = _declared(metric, values, RequestPattern(requests), list(scores.labels))
    if len(set(inputs)) == len(set(requests)):
        return found
    # An edit of the system prompt makes every request new. The same inputs can still be compared across it.
    across = _declared(metric, values, RequestPattern(inputs), list(scores.labels))
    across = [(replace(one, paired=False), label) for one, label in across if one.paired]
    paired = any(one.paired for one, _ in found)
    return found if paired or not across else across


def _declared(
    metric: Metric, values: Floats, traffic: RequestPattern, labels: list[str]
) -> list[tuple[SeriesChange, str | None]]:
    if metric is not Metric.CHOICE:
        return [(one, None) for one in Series(metric, values, traffic).changes(_RECORDS_PER_FALSE_ALARM)]
    commonest = [code for code, _ in Counter(values.tolist()).most_common(_LABELS_TESTED)]
    if len(commonest) == 2:  # Either one's share tells the whole story.
        commonest.pop()
    found = [
        (one, labels[int(code)])
        for code in commonest
        for one in Series(metric, 1.0 * (values == code), traffic).changes(
            _RECORDS_PER_FALSE_ALARM * len(commonest)
        )
    ]
    # What one label gains, others lose. Of the changes that overlap, the largest speaks for all.
    kept: list[tuple[SeriesChange, str | None]] = []
    for one, label in sorted(found, key=lambda pair: -abs(pair[0].change.move)):
        if not any(one.change.onset <= other.at and other.change.onset <= one.at for other, _ in kept):
            kept.append((one, label))
    return sorted(kept, key=lambda pair: pair[0].at)


def _explained(
    found: list[tuple[SeriesChange, str | None]], paging: PagingConfig
) -> Iterator[tuple[SeriesChange, str | None, Why]]:
    """Length and choice can go wrong either way, so only their past tells a recovery from a fault."""
    sound: dict[str | None, float] = {}  # By label: the level before the metric went wrong.
    for declared, label in found:
        metric, before, after = declared.change.metric, declared.change.before, declared.change.after
        if metric is Metric.LENGTH and abs(after - before) < max(
            before * min(_SLIGHT, paging.min_length_change), _SLIGHT_CHARACTERS
        ):
            continue
        why: Why = "worse"
        if declared.traffic:
            why = "traffic"
        elif label in sound and abs(after - sound[label]) < abs(before - sound[label]):
            why = "recovered" if is_small(metric, sound[label], after, paging) else "better"
        elif metric in RATES and harm(metric, after - before) < 0:
            why = "better"
        elif is_small(metric, before, after, paging):
            why = "small"
        if why == "recovered":
            del sound[label]
        elif why == "worse":
            sound.setdefault(label, before)
        yield declared, label, why
