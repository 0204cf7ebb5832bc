"""A week's incidents, events and typical failures. Text is read only for routes that share examples."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from sqlmodel import Session, col, select

from alerts.report.values import Example, IncidentSummary, Move, Note
from monitor.config import Config
from monitor.incidents import evidence
from monitor.incidents.summaries import hit_of
from monitor.providers import bodies
from monitor.report.sums import Week
from monitor.routes.permissions import may_share
from monitor.store.incidents import Incident
from monitor.store.tables import Event, Json, Probe, Replay, Watch

_EVENTS = {"model": "Served model changed", "prompt": "Prompt edited", "retired": "Retired"}
_TYPICAL_FAILURES = 3  # For each watch.
_EXAMPLES = 20  # For all incidents together: one bad model can open hundreds.
_LONGEST_TEXT = 2000


def incidents(session: Session, config: Config, week: Week) -> dict[int, list[IncidentSummary]]:
    """By watch; open ones first, then the worst."""
    query = select(Incident, Watch).join(Watch).where(Incident.opened_at < week.end)
    query = query.where(col(Incident.closed_at).is_(None) | (col(Incident.closed_at) >= week.start))
    rows = [(summarise(incident), incident, watch) for incident, watch in session.exec(query)]
    rows.sort(key=lambda row: (row[0].closed_at is not None, -row[0].harm, row[2].route.casefold()))
    found = defaultdict(list)
    room = _EXAMPLES
    for summary, incident, watch in rows:
        if room and incident.severity == "regression" and may_share(config, watch.route):
            summary = replace(summary, example=_before_and_after(session, incident, watch, week))
            room -= 1
        found[watch.id].append(summary)
    return found


def summarise(incident: Incident) -> IncidentSummary:
    return IncidentSummary(
        id=incident.id,
        severity=incident.severity,
        state=incident.state,
        cause=incident.cause,
        moves=[_move(change) for change in incident.changes],
        evidence=incident.evidence,
        onset=incident.onset,
        opened_at=incident.opened_at,
        closed_at=incident.closed_at,
    )


def events(session: Session, week: Week) -> dict[int, list[Note]]:
    found = defaultdict(list)
    for event in session.exec(select(Event).where(week.holds(Event.at)).order_by(col(Event.at).desc())):
        found[event.watch_id].append(Note(event.at, describe(event)))
    return found


def describe(event: Event) -> str:
    return f"{_EVENTS.get(event.kind, event.kind)}: {event.text}"


def typical_failures(session: Session, week: Week, watch: int, causes: Sequence[str]) -> list[Example]:
    """The week's first kept reply for each of the commonest causes."""
    kept = select(Replay).filter_by(watch_id=watch, purpose="watch").where(col(Replay.text).is_not(None))
    first = kept.where(week.holds(Replay.sent_at)).order_by(col(Replay.sent_at)).limit(1)
    found = []
    for cause in causes[:_TYPICAL_FAILURES]:
        replay = session.exec(first.where(Replay.cause == cause)).first()
        if replay and (probe := session.get(Probe, replay.probe_id)) and probe.request:
            prompt = bodies.prompt_of(probe.api, probe.request).text
            found.append(Example(_clipped(prompt), _clipped(replay.text or ""), cause=cause))
    return found


def _before_and_after(session: Session, incident: Incident, watch: Watch, week: Week) -> Example | None:
    for found in evidence.examples(session, incident, hit_of(incident, watch, week.end), most=1):
        before = None if found.before is None else _clipped(found.before)
        return Example(_clipped(found.prompt), _clipped(found.after), before)
    return None


def _clipped(text: str) -> str:
    """Keeps both ends, where instructions and broken wrappings are."""
    if len(text) <= _LONGEST_TEXT:
        return text
    half = _LONGEST_TEXT // 2
    return f"{text[:half]}\n[{len(text) - _LONGEST_TEXT:,} characters left out]\n{text[-half:]}"


def _move(change: Json) -> Move:
    low, high = change["interval"]
    counts = change["count_before"], change["count_after"]
    return Move(change["metric"], change["before"], change["after"], low, high, *counts, change["lane"])
