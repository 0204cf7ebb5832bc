"""One week of tallies, summed in the database."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Row, and_, func, select
from sqlmodel import Session, col

from detectors.change.effects import Moments
from detectors.observation import RATES
from monitor.store.tables import Probe
from monitor.store.tallies import DayTally, ProbeTally, RoundTally, Scores, SliceTally, UsageTally, midnight

METRICS = (*map(str, RATES), "length")
WEEK = timedelta(days=7)
_CHART_POINTS = 28

Sums = Row[Any]  # Has the fields of `Scores`, and what it was grouped by.
Panel = dict[tuple[int, str], Sums]  # By probe and epoch: scores of two epochs are not comparable.


@dataclass(frozen=True)
class Week:
    """Seven whole UTC days."""

    start: datetime

    @classmethod
    def up_to(cls, now: datetime) -> "Week":
        return cls(midnight(now) + timedelta(days=1) - WEEK)

    @property
    def end(self) -> datetime:
        return self.start + WEEK

    def holds(self, time: Any) -> ColumnElement[bool]:
        return and_(col(time) >= self.start, col(time) < self.end)


class Panels(NamedTuple):
    """Each watch's probes, over the spans that get compared."""

    this_week: dict[int, Panel]
    last_week: dict[int, Panel]
    baseline: dict[int, Panel]
    past_baseline: dict[int, Panel]  # This week, without the replies that make up a baseline.


def moments(sums: Sums, metric: str) -> Moments:
    if metric == "length":
        return Moments(sums.replies, sums.log_length, sums.log_length_squares)
    total = getattr(sums, metric)
    return Moments(getattr(sums, f"{metric}_scored"), total, total)


def totals(session: Session, week: Week) -> dict[tuple[int, str], Sums]:
    """By watch and lane."""
    keys = (col(DayTally.watch_id), col(DayTally.lane))
    query = select(*keys, *_sums(DayTally, UsageTally.model_fields)).where(week.holds(DayTally.day))
    return {(row.watch_id, row.lane): row for row in _rows(session, query.group_by(*keys))}


def timelines(session: Session, week: Week) -> dict[tuple[int, str], list[Sums]]:
    """By watch and lane, in runs of equally many rounds, so that any span of history fills a chart."""
    run = func.ntile(_CHART_POINTS).over(
        partition_by=(col(RoundTally.watch_id), col(RoundTally.lane)), order_by=col(RoundTally.at)
    )
    wanted = [getattr(RoundTally, name) for name in ("watch_id", "lane", "at", *Scores.model_fields)]
    rounds = select(*wanted, run.label("run")).where(week.holds(RoundTally.at)).subquery().c
    keys = (rounds.watch_id, rounds.lane, rounds.run)
    span = (func.min(rounds.at).label("first"), func.max(rounds.at).label("last"))
    query = select(*keys, *span, *_sums(rounds, Scores.model_fields)).group_by(*keys).order_by(*keys)
    found = defaultdict(list)
    for row in _rows(session, query):
        found[row.watch_id, row.lane].append(row)
    return found


def slices(session: Session, week: Week, kinds: Iterable[str]) -> dict[tuple[int, str, str], list[Sums]]:
    """By watch, lane and kind, commonest first."""
    keys = (col(SliceTally.watch_id), col(SliceTally.lane), col(SliceTally.kind), col(SliceTally.name))
    query = select(*keys, *_sums(SliceTally, ("replies", "total"))).group_by(*keys)
    query = query.where(col(SliceTally.kind).in_(kinds), week.holds(SliceTally.day))
    found = defaultdict(list)
    for row in _rows(session, query.order_by(func.sum(SliceTally.replies).desc(), col(SliceTally.name))):
        found[row.watch_id, row.lane, row.kind].append(row)
    return found


def panels(session: Session, week: Week) -> Panels:
    baseline = col(ProbeTally.baseline)
    either = baseline.in_((True, False))  # Lets the index serve.
    return Panels(
        this_week=_by_probe(session, either, week.holds(ProbeTally.day)),
        last_week=_by_probe(session, either, Week(week.start - WEEK).holds(ProbeTally.day)),
        baseline=_by_probe(session, baseline),
        past_baseline=_by_probe(session, ~baseline, week.holds(ProbeTally.day)),
    )


def _by_probe(session: Session, *conditions: Any) -> dict[int, Panel]:
    keys = (col(Probe.watch_id), col(ProbeTally.probe_id), col(ProbeTally.epoch))
    query = select(*keys, func.min(ProbeTally.day).label("since"), *_sums(ProbeTally, Scores.model_fields))
    found: dict[int, Panel] = defaultdict(dict)
    for row in _rows(session, query.join_from(ProbeTally, Probe).where(*conditions).group_by(*keys)):
        found[row.watch_id][row.probe_id, row.epoch] = row
    return found


def _sums(table: Any, names: Iterable[str]) -> list[Any]:
    return [func.sum(getattr(table, name)).label(name) for name in names]


def _rows(session: Session, query: Any) -> Sequence[Sums]:
    return session.connection().execute(query).all()
