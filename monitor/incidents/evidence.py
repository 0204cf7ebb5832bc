"""What the stored replays say about an incident. It is looked up each time, so erased text stays erased."""

from collections import Counter
from collections.abc import Sequence
from datetime import datetime, timedelta
from statistics import fmean
from typing import Any

from sqlalchemy import ColumnElement, case, func
from sqlmodel import Session, col, select

from alerts.values import ExampleReplies, FailureCause, IncidentSummary
from detectors.findings import Change
from detectors.observation import RATES, Metric
from monitor.providers import bodies
from monitor.store.tables import Probe, Replay

_BASELINE = timedelta(days=14)
_MOST_REPLAYS = 1000  # Read on each side of the onset.
_CHART_POINTS = 20  # On each side too.
_COLUMNS: dict[str, Any] = {
    **{metric: getattr(Replay, metric) for metric in (*RATES, Metric.LENGTH)},
    Metric.REJECTED: case((col(Replay.failure) == "rejected", 1), (col(Replay.failure).is_(None), 0)),
}


def failure_causes(session: Session, incidents: Sequence[IncidentSummary]) -> list[FailureCause]:
    """The causes that grew most. Hard prompts always fail now and then, and that is no news."""
    before: Counter[str | None] = Counter()
    after: Counter[str | None] = Counter()
    answered = select(Replay.cause, func.count()).where(col(Replay.failure).is_(None)).group_by(Replay.cause)
    for incident in incidents:
        before.update(dict(session.exec(answered.where(before_onset(incident))).all()))
        after.update(dict(session.exec(answered.where(_since_onset(incident))).all()))
    causes = (
        FailureCause(name, before[name] / max(before.total(), 1), number / after.total())
        for name, number in after.items()
        if name
    )
    grown = [cause for cause in causes if cause.after - cause.before >= 0.02]
    return sorted(grown, key=lambda cause: cause.before - cause.after)[:3]


def probe_means(session: Session, value: Any, replays: ColumnElement[bool]) -> dict[int, float]:
    query = select(Replay.probe_id, func.avg(value)).where(replays).group_by(col(Replay.probe_id))
    return {probe: float(mean) for probe, mean in session.exec(query) if mean is not None}


def worst_probes(session: Session, incident: IncidentSummary) -> list[int]:
    """Probe ids, those that moved furthest with its worst change first; those that did not are left out."""
    change = next(iter(incident.worst_first), None)
    if change is None or change.metric not in _COLUMNS:
        return []
    before = probe_means(session, _COLUMNS[change.metric], before_onset(incident))
    after = probe_means(session, _COLUMNS[change.metric], _since_onset(incident))
    moves = {probe: _move(change, before.get(probe, change.before), mean) for probe, mean in after.items()}
    return sorted((probe for probe, move in moves.items() if move > 0), key=lambda p: (-moves[p], p))


def examples(session: Session, incident: IncidentSummary, most: int) -> list[ExampleReplies]:
    """For the worst-hit prompts, a reply from before the onset and one that shows the change."""
    change = next(iter(incident.worst_first), None)
    if change is None or change.metric is Metric.REJECTED or incident.reproduced is False:
        return []
    kept = select(Replay).where(col(Replay.text).is_not(None)).order_by(col(Replay.id).desc())
    recent = session.exec(kept.where(_since_onset(incident)).limit(_MOST_REPLAYS)).all()
    ranked = worst_probes(session, incident) or dict.fromkeys(replay.probe_id for replay in recent)
    found: list[ExampleReplies] = []
    for probe in (session.get_one(Probe, probe_id) for probe_id in ranked):
        earlier = kept.where(Replay.probe_id == probe.id, Replay.sent_at < incident.onset)
        later = [replay for replay in recent if replay.probe_id == probe.id]
        if probe.request and (pair := _clearest_pair(change, session.exec(earlier.limit(20)).all(), later)):
            found.append(
                ExampleReplies(incident.route, bodies.prompt_of(probe.api, probe.request).text, *pair)
            )
        if sum(example.before is not None for example in found) == most:
            break
    return sorted(found, key=lambda example: example.before is None)[:most]


def series(session: Session, incident: IncidentSummary, change: Change) -> list[tuple[datetime, float]]:
    """The metric's mean over runs of replays, none of which straddles the onset."""
    if change.lane != "replay" or change.metric not in _COLUMNS:
        return []
    value = _COLUMNS[change.metric]
    newest = select(Replay.sent_at, value).where(value.is_not(None)).order_by(col(Replay.sent_at).desc())
    points = []
    for side in (before_onset(incident), _since_onset(incident)):
        rows = session.exec(newest.where(side).limit(_MOST_REPLAYS)).all()[::-1]
        runs = min(max(len(rows) // 15, 1), _CHART_POINTS, len(rows))
        for run in (rows[len(rows) * n // runs : len(rows) * (n + 1) // runs] for n in range(runs)):
            points.append((run[len(run) // 2][0], fmean(number for _, number in run)))
    return points


def _clearest_pair(
    change: Change, earlier: Sequence[Replay], later: Sequence[Replay]
) -> tuple[str | None, str] | None:
    """The texts of the two replies that differ most in the way that `change` says."""

    def gap(old: Replay | None, new: Replay) -> float:
        if change.metric not in _COLUMNS:
            return bool(old and old.text != new.text)
        was, now = getattr(old, change.metric) if old else change.before, getattr(new, change.metric)
        return 0 if was is None or now is None else _move(change, was, now)

    olds: Sequence[Replay | None] = earlier or [None]
    pairs = [(old, new) for old in olds for new in later if gap(old, new) > 0]
    if not pairs:
        return None
    old, new = max(pairs, key=lambda pair: gap(*pair))
    return old.text if old else None, new.text or ""


def _move(change: Change, before: float, after: float) -> float:
    """How far a value went in the change's direction; for length, in proportion."""
    moved = (after - before) / (max(before, after, 1) if change.metric == "length" else 1)
    return moved if change.move > 0 else -moved


def before_onset(incident: IncidentSummary) -> ColumnElement[bool]:
    sent_at = col(Replay.sent_at)
    before = (sent_at >= incident.onset - _BASELINE) & (sent_at < incident.onset)
    return (col(Replay.watch_id) == incident.watch_id) & before


def _since_onset(incident: IncidentSummary) -> ColumnElement[bool]:
    """A closed incident's span ends with its last figures, so that the recovery does not dilute it."""
    sent_at = col(Replay.sent_at)
    since = (col(Replay.watch_id) == incident.watch_id) & (sent_at >= incident.onset)
    return since & (sent_at <= incident.updated_at) if incident.closed_at else since
