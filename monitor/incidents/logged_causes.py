"""The cause behind a change that only the logs show. Their tallies count causes by the day."""

from collections import Counter

from sqlmodel import Session, col, select

from alerts.values import IncidentSummary
from detectors.findings import Change
from detectors.observation import LEARNT, PASS_RATES, RATES
from monitor.store.tallies import DayTally, SliceTally, midnight

_DAYS_BEFORE = 7
_LEAST, _MOST = 0.6, 1.25  # Of the metric's new failures. A cause with many more is another metric's.


def logged_cause(session: Session, incident: IncidentSummary, change: Change) -> str | None:
    """The one whose new cases are about as many as the new failures of the change's metric."""
    metric, start, end = change.metric, midnight(incident.onset), incident.updated_at
    if change.lane != "live" or metric not in RATES or metric in LEARNT:
        return None
    its = {"watch_id": incident.watch_id, "lane": "live"}
    latest = select(DayTally).filter_by(**its).where(DayTally.day <= end).order_by(col(DayTally.day).desc())
    days = session.exec(latest.limit((end - start).days + 1 + _DAYS_BEFORE)).all()
    earlier = sum(day.replies for day in days if day.day < start)
    later = sum(day.replies for day in days) - earlier
    # A day from before the onset counts against: its cases would have come anyway.
    weights = {day.day: 1 if day.day >= start else -later / max(earlier, 1) for day in days}
    failures = sum(weights[day.day] * _failures(day, change) for day in days)
    causes: Counter[str] = Counter()
    slices = select(SliceTally).filter_by(kind="cause", **its).where(col(SliceTally.day).in_(weights))
    for row in session.exec(slices):
        causes[row.name] += round(weights[row.day] * row.replies)
    fitting = [name for name, number in causes.items() if 0 < _LEAST * failures <= number <= _MOST * failures]
    return fitting[0] if len(fitting) == 1 else None


def _failures(day: DayTally, change: Change) -> int:
    ones, scored = (int(getattr(day, name)) for name in (change.metric, f"{change.metric}_scored"))
    return scored - ones if change.metric in PASS_RATES else ones
