"""A report's queries: the tallies, added up in the database."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import Any

from sqlalchemy import Row, func, select
from sqlmodel import Session, col

from detectors.change.effects import Moments
from detectors.observation import Metric
from monitor.store.tables import Probe
from monitor.store.tallies import (
    EXPENSE_COLUMNS,
    DayTally,
    ProbeTally,
    RoundTally,
    Scores,
    SliceTally,
    UsageTally,
)
from monitor.store.weeks import Week

_CHART_POINTS = 28

Totals = Row[Any]  # Has the fields of `Scores`, and what it was grouped by.
ProbeTotals = dict[tuple[int, str], Totals]  # By probe and epoch: scores of two epochs are not comparable.


def moments(row: Totals, metric: Metric) -> Moments:
    if metric is Metric.LENGTH:
        return Moments(row.replies, row.log_length, row.log_length_squares)
    total = getattr(row, metric)
    return Moments(getattr(row, f"{metric}_scored"), total, total)


def watch_totals(session: Session, week: Week) -> dict[tuple[int, str], Totals]:
    """By watch and lane."""
    keys = (col(DayTally.watch_id), col(DayTally.lane))
    query = select(*keys, *_sums(DayTally, UsageTally.model_fields)).where(week.holds(DayTally.day))
    return {(row.watch_id, row.lane): row for row in _rows(session, query.group_by(*keys))}


def timelines(session: Session, week: Week) -> dict[tuple[int, str], list[Totals]]:
    """By watch and lane, in runs of equally many rounds, so that any span of history fills a chart."""
    run = func.ntile(_CHART_POINTS).over(
        partition_by=(col(RoundTally.watch_id), col(RoundTally.lane)), order_by=col(RoundTally.at)
    )
    summed = (*Scores.model_fields, *EXPENSE_COLUMNS.values())
    wanted = [getattr(RoundTally, name) for name in ("watch_id", "lane", "at", *summed)]
    rounds = select(*wanted, run.label("run")).where(week.holds(RoundTally.at)).subquery().c
    keys = (rounds.watch_id, rounds.lane, rounds.run)
    span = (func.min(rounds.at).label("first"), func.max(rounds.at).label("last"))
    query = select(*keys, *span, *_sums(rounds, summed)).group_by(*keys).order_by(*keys)
    found = defaultdict(list)
    for row in _rows(session, query):
        found[row.watch_id, row.lane].append(row)
    return found


def daily_expenses(session: Session, start: datetime, end: datetime) -> dict[int, list[Totals]]:
    """By watch, each day's replays."""
    wanted = (getattr(DayTally, name) for name in ("watch_id", "day", "replies", *EXPENSE_COLUMNS.values()))
    query = select(*wanted).where(col(DayTally.lane) == "replay")
    found = defaultdict(list)
    for row in _rows(session, query.where(col(DayTally.day) >= start, col(DayTally.day) < end)):
        found[row.watch_id].append(row)
    return found


def slice_totals(
    session: Session, week: Week, kinds: Iterable[str]
) -> dict[tuple[int, str, str], list[Totals]]:
    """By watch, lane and kind, commonest first."""
    keys = (col(SliceTally.watch_id), col(SliceTally.lane), col(SliceTally.kind), col(SliceTally.name))
    query = select(*keys, *_sums(SliceTally, ("replies", "total"))).group_by(*keys)
    query = query.where(col(SliceTally.kind).in_(kinds), week.holds(SliceTally.day))
    found = defaultdict(list)
    for row in _rows(session, query.order_by(func.sum(SliceTally.replies).desc(), col(SliceTally.name))):
        found[row.watch_id, row.lane, row.kind].append(row)
    return found


def probe_totals(
    session: Session, week: Week | None, baseline: Sequence[bool] = (True, False)
) -> dict[int, ProbeTotals]:
    """By watch. `baseline` picks the replies that make up a probe's baseline, its later ones, or both."""
    keys = (col(Probe.watch_id), col(ProbeTally.probe_id), col(ProbeTally.epoch))
    query = select(*keys, func.min(ProbeTally.day).label("since"), *_sums(ProbeTally, Scores.model_fields))
    query = query.join_from(ProbeTally, Probe).group_by(*keys)
    query = query.where(col(ProbeTally.baseline).in_(baseline))  # Even for both, so that the index serves.
    found: dict[int, ProbeTotals] = defaultdict(dict)
    for row in _rows(session, query.where(week.holds(ProbeTally.day)) if week else query):
        found[row.watch_id][row.probe_id, row.epoch] = row
    return found


def _sums(table: Any, names: Iterable[str]) -> list[Any]:
    return [func.sum(getattr(table, name)).label(name) for name in names]


def _rows(session: Session, query: Any) -> Sequence[Totals]:
    return session.connection().execute(query).all()
