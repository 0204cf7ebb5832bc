"""An incident's replays as numbers and faults, from before its onset and since."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import datetime, timedelta
from statistics import fmean
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, case, select
from sqlmodel import Session, col

from alerts.values import IncidentSummary
from detectors.findings import Change
from detectors.observation import AMOUNTS, MEANINGS, RATES, Metric
from monitor.store.tables import Json, Replay

_BASELINE = timedelta(days=14)
_ANSWERED = col(Replay.failure).is_(None)
COLUMNS: dict[Metric, Any] = {
    **{metric: getattr(Replay, metric) for metric in (*RATES, Metric.LENGTH)},
    Metric.LATENCY: case((_ANSWERED, Replay.latency_ms)),
    Metric.COST: case((_ANSWERED, Replay.output_tokens)),
    Metric.REJECTED: case((col(Replay.failure) == "rejected", 1), (_ANSWERED, 0)),
}


class StoredReplay(NamedTuple):
    id: int
    probe: int
    sent_at: datetime
    cause: str | None
    departures: Json
    text: str | None
    values: dict[Metric, float]  # Of the metrics that were scored.

    def fails(self, metric: Metric) -> bool:
        return metric in RATES and self.values.get(metric) == (MEANINGS[metric].worse == "higher")


def read_replays(
    session: Session, *conditions: ColumnElement[bool], most: int = 500, earliest: bool = False
) -> list[StoredReplay]:
    """The latest that fit, or the `earliest`, in the order of their sending."""
    own: Any = (Replay.id, Replay.probe_id, Replay.sent_at, Replay.cause, Replay.departures, Replay.text)
    order = (each if earliest else each.desc() for each in (col(Replay.sent_at), col(Replay.id)))
    query = select(*own, *COLUMNS.values()).where(*conditions).order_by(*order).limit(most)
    replays = []
    for id, probe, sent_at, cause, departures, text, *numbers in session.execute(query):
        values = {metric: n for metric, n in zip(COLUMNS, numbers, strict=True) if n is not None}
        replays.append(StoredReplay(id, probe, sent_at, cause, departures or {}, text, values))
    return replays if earliest else replays[::-1]


def before(watch_id: int, onset: datetime) -> ColumnElement[bool]:
    sent_at = col(Replay.sent_at)
    return (col(Replay.watch_id) == watch_id) & (sent_at >= onset - _BASELINE) & (sent_at < onset)


def since(watch_id: int, onset: datetime, until: datetime | None = None) -> ColumnElement[bool]:
    later = (col(Replay.watch_id) == watch_id) & (col(Replay.sent_at) >= onset)
    return later & (col(Replay.sent_at) <= until) if until else later


def during(incident: IncidentSummary) -> ColumnElement[bool]:
    """A closed incident's span ends with its last figures, so that the recovery does not dilute it."""
    return since(incident.watch_id, incident.onset, incident.closed_at and incident.updated_at)


def probe_means(values: Iterable[tuple[int, float]]) -> dict[int, float]:
    by_probe = defaultdict(list)
    for probe, value in values:
        by_probe[probe].append(value)
    return {probe: fmean(own) for probe, own in by_probe.items()}


def usual_values(replays: Iterable[StoredReplay], metric: Metric) -> dict[int, float]:
    return probe_means((each.probe, each.values[metric]) for each in replays if metric in each.values)


def part_of_move(change: Change, old: float, new: float) -> float:
    """1 if a value went as far as the change did, and the same way. Amounts count in proportion."""

    def move(old: float, new: float) -> float:
        return (new - old) / (max(old, new, 1) if change.metric in AMOUNTS else 1)

    return move(old, new) / (move(change.before, change.after) or 1)
