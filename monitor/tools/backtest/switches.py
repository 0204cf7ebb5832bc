"""Finds each route's switches of model, and tests the new model's replies against the old one's."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from detectors.change.effects import scaled
from detectors.observation import Metric
from detectors.policy.model_switch import ModelSwitch, Target, pages_for_switch
from detectors.policy.thresholds import REVISION_PART, SWITCH_REQUESTS
from monitor.config.replay import PagingConfig
from monitor.routes.prompt_templates.clusters import GENERAL
from monitor.tools.backtest.changes import BacktestChange, changes_in
from monitor.tools.backtest.scores import RouteScores, in_time_order

_EACH_SIDE = 2000  # Records. They show a change of the minimum effect.
_NEARBY = 200  # The route's requests on each side that show which model the new one took over from.


def switch_changes(
    by_route: Mapping[tuple[str, str], RouteScores], within: Sequence[BacktestChange], paging: PagingConfig
) -> list[BacktestChange]:
    """`within` has the changes of each model by itself."""
    routes: defaultdict[str, dict[str, RouteScores]] = defaultdict(dict)
    for (route, model), scores in by_route.items():
        routes[route][model] = scores
    rows = []
    for route, models in routes.items():
        for old, new, earlier in _switches(models, route) if len(models) > 1 else ():
            changed = {row.onset for row in within if (row.route, row.model) == (route, old)}
            before = _latest_level(models[old], earlier, changed)
            joined = RouteScores()
            joined.extend(models[old], before)
            joined.extend(models[new], models[new].in_time_order()[:_EACH_SIDE].tolist())
            found = _across(route, new, joined, len(before), paging)
            rows += [replace(row, switched_from=old) for row in found]
    return rows


def _switches(models: Mapping[str, RouteScores], route: str) -> Iterator[tuple[str, str, int]]:
    """The old model, the new one, and how many of the old one's records came first."""
    records = sorted(
        (place, time, model)
        for model, its in models.items()
        for place, time in zip(its.places, its.times, strict=True)
    )
    traffic = [records[n][2] for n in in_time_order(np.array([time for _, time, _ in records]))]
    ends = {model: place + 1 for place, model in enumerate(traffic)}
    for new in (model for model in models if len(models[model].ids) >= SWITCH_REQUESTS):
        first = traffic.index(new)
        # The one that lost most requests to it.
        shift = Counter(traffic[max(first - _NEARBY, 0) : first])
        after = Counter(traffic[first : first + shift.total()])
        if not (
            old := max(shift, key=lambda model: (shift[model] - after[model], shift[model]), default=None)
        ):
            continue
        kinds: dict[str, Target] = {old: "old", new: "new"}
        switch = ModelSwitch(first_gap=traffic[:first].count(old))
        # Up to its last request, since a switch that was rolled back has still happened.
        sample = (kinds.get(model, "other") for model in traffic[first : ends[new]])
        switch.follow(sample, 0, counts_in_part=route != GENERAL)
        if switch.stands:
            yield old, new, switch.first_gap


def _latest_level(scores: RouteScores, count: int, onsets: set[str]) -> list[int]:
    """Of the old model's first so many records, those since its own last change."""
    records: list[int] = scores.in_time_order()[:count][-_EACH_SIDE:].tolist()
    changes = (
        place for place, record in enumerate(records[:-SWITCH_REQUESTS]) if scores.ids[record] in onsets
    )
    return records[max(changes, default=0) :]


def _across(
    route: str, model: str, joined: RouteScores, first: int, paging: PagingConfig
) -> Iterator[BacktestChange]:
    """The changes that began with the record `first`. Any others are one model's own."""
    ids = joined.ids
    joined.ids = [str(place) for place in range(len(ids))]  # A log's own ids may repeat.
    for row in changes_in(route, model, joined, paging):
        onset, at = int(row.onset), int(row.record)
        span = max(row.count_after, at - onset)
        if at < first or abs(onset - first) > span * (1 - REVISION_PART) / REVISION_PART:
            continue
        move = scaled(row.metric, row.after) - scaled(row.metric, row.before)
        pages = pages_for_switch(row.metric, abs(move) if row.metric is Metric.CHOICE else move, paging)
        yield replace(row, onset=ids[first], record=ids[at], severity=row.severity if pages else "notice")
