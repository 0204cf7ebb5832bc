"""Tests each metric of one route and model for changes, and says which of them are regressions."""

import math
from collections import Counter
from collections.abc import Generator, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from detectors.change.minimum_effect import harm, is_small, pages
from detectors.change.ranks import Floats
from detectors.change.series import RequestPattern, Series, SeriesChange
from detectors.observation import EXPENSES, LEARNT, RATES, Metric
from detectors.policy.probe_habits import allowance_for_wavering
from monitor.config.replay import PagingConfig
from monitor.tools.backtest.scores import RouteScores
from monitor.tools.cores import on_every_core

_RECORDS_PER_FALSE_ALARM = 100_000
_SLIGHT, _SLIGHT_CHARACTERS = 0.08, 2  # Lengths move this much when an id gains a digit.
_MOSTLY = 2 / 3
_LABELS_TESTED = 6
_SECONDS_A_RECORD = 1e-4
_STATED = {*RATES, Metric.CHOICE} - {*LEARNT}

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
    switched_from: str | None = None  # The route's earlier model, if `before` is that one's.


def changes_by_route(
    by_route: Mapping[tuple[str, str], RouteScores], paging: PagingConfig
) -> Generator[tuple[tuple[str, str], list[BacktestChange]], None, None]:
    return on_every_core(
        lambda key: changes_in(*key, by_route[key], paging),
        sorted(by_route),
        lambda key: len(by_route[key].ids) * _SECONDS_A_RECORD,
    )


def changes_in(route: str, model: str, scores: RouteScores, paging: PagingConfig) -> list[BacktestChange]:
    """A route's changes, in the order in which they were declared."""
    order, rows = scores.in_time_order(), []
    places = order.argsort()
    for metric, values, labels, wavered in scores.columns(order):
        scored = order[~np.isnan(values[order])]
        if len(scored) < 2 or np.ptp(values[scored]) == 0:
            continue
        least = paging.min_answers_drop + allowance_for_wavering(wavered)
        found = _found(metric, values[scored], scored, scores, labels)
        for declared, label, why in _explained(found, paging.model_copy(update={"min_answers_drop": least})):
            change, at = declared.change, scored[declared.at]
            row = BacktestChange(
                route=route,
                model=model,
                metric=metric,
                severity="regression" if why == "worse" and pages(metric, paging) else "notice",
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
            rows.append(_Placed(int(places[at]), int(places[scored[int(change.onset)]]), row))
    told = (one for one in rows if not any(_repeats(one, other) for other in rows))
    return [one.row for one in sorted(told, key=lambda one: one.at)]


class _Placed(NamedTuple):
    at: int
    onset: int
    row: BacktestChange


def _repeats(one: _Placed, other: _Placed) -> bool:
    """Whether a change of shape or answers is only a check's or a choice's change over again."""
    if one.row.metric not in LEARNT or other.row.metric not in _STATED:
        return False
    moves = abs(one.row.after - one.row.before), abs(other.row.after - other.row.before)
    together = one.onset <= other.at and other.onset <= one.at
    return together and one.row.why == other.row.why and moves[1] >= _MOSTLY * moves[0]


def _found(
    metric: Metric, values: Floats, records: NDArray[np.intp], scores: RouteScores, labels: Sequence[str]
) -> list[tuple[SeriesChange, str | None]]:
    requests, inputs = (np.array(keys)[records].tolist() for keys in (scores.requests, scores.inputs))
    found = _declared(metric, values, RequestPattern(requests), labels)
    if len(set(inputs)) == len(set(requests)):
        return found
    # An edit of the system prompt makes every request new. The same inputs can still be compared across it.
    across = _declared(metric, values, RequestPattern(inputs), labels)
    across = [(replace(one, paired=False), label) for one, label in across if one.paired]
    paired = any(one.paired for one, _ in found)
    return found if paired or not across else across


def _declared(
    metric: Metric, values: Floats, traffic: RequestPattern, labels: Sequence[str]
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
        if metric in EXPENSES and is_small(metric, before, after, paging):
            continue
        why: Why = "worse"
        if declared.traffic:
            why = "traffic"
        elif label in sound and abs(after - sound[label]) < abs(before - sound[label]):
            why = "recovered" if is_small(metric, sound[label], after, paging) else "better"
        elif metric is not Metric.CHOICE and harm(metric, after - before) < 0:
            why = "better"
        elif is_small(metric, before, after, paging):
            why = "small"
        if why == "recovered":
            del sound[label]
        elif why == "worse":
            sound.setdefault(label, before)
        yield declared, label, why
