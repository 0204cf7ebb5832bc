"""A week's incidents, events and typical failures. Text is read only for routes that share examples."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from sqlalchemy import func
from sqlmodel import Session, col, select

from alerts.report.values import Example, IncidentSummary, Move, Note
from monitor.config import Config
from monitor.oncall import evidence
from monitor.oncall.stories import hit_of
from monitor.reporting.sums import Week
from monitor.store.incidents import Incident
from monitor.store.tables import Event, Json, Probe, Replay, Watch
from monitor.wire import bodies

_EVENTS = {"model": "Served model changed", "prompt": "Prompt edited", "retired": "Retired"}
_TYPICAL_FAILURES = 3  # For each watch.
_EXAMPLES = 20  # For all incidents together: one bad model can open hundreds.
_LONGEST_TEXT = 2000


def incidents(session: Session, config: Config, week: Week) -> dict[int, list[IncidentSummary]]:
    """By watch; open ones first, then the newest."""
    query = select(Incident, Watch).join(Watch).where(Incident.opened_at < week.end)
    query = query.where(col(Incident.closed_at).is_(None) | (col(Incident.closed_at) >= week.start))
    query = query.order_by(col(Incident.closed_at).desc().nulls_first(), col(Watch.route))
    found = defaultdict(list)
    looked_up = 0
    for incident, watch in session.exec(query).all():
        example = None
        if (
            incident.severity == "regression"
            and config.shares_examples(watch.route)
            and looked_up < _EXAMPLES
        ):
            example = _before_and_after(session, incident, watch, week)
            looked_up += 1
        found[watch.id].append(summarise(incident, example))
    return found


def summarise(incident: Incident, example: Example | None = None) -> IncidentSummary:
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
        example=example,
    )


def events(session: Session, week: Week) -> dict[int, list[Note]]:
    found = defaultdict(list)
    for event in session.exec(select(Event).where(week.holds(Event.at)).order_by(col(Event.at).desc())):
        found[event.watch_id].append(Note(event.at, describe(event)))
    return found


def describe(event: Event) -> str:
    return f"{_EVENTS.get(event.kind, event.kind)}: {event.text}"


def typical_failures(
    session: Session, week: Week, causes: Mapping[int, Sequence[str]]
) -> dict[int, list[Example]]:
    """The newest kept reply for each of a watch's commonest causes."""
    newest = select(func.max(Replay.id)).filter_by(purpose="watch").where(week.holds(Replay.sent_at))
    newest = newest.where(col(Replay.watch_id).in_(causes), col(Replay.text).is_not(None))
    newest = newest.group_by(col(Replay.watch_id), col(Replay.cause))
    rows = session.exec(select(Replay, Probe).join(Probe).where(col(Replay.id).in_(newest)))
    kept = {(replay.watch_id, replay.cause): (replay, probe) for replay, probe in rows if probe.request}
    found = defaultdict(list)
    for watch, names in causes.items():
        pairs = [kept[watch, cause] for cause in names if (watch, cause) in kept]
        found[watch] = [_example(probe, replay) for replay, probe in pairs[:_TYPICAL_FAILURES]]
    return found


def _before_and_after(session: Session, incident: Incident, watch: Watch, week: Week) -> Example | None:
    for found in evidence.examples(session, incident, hit_of(incident, watch, week.end), most=1):
        before = None if found.before is None else _clipped(found.before)
        return Example(_clipped(found.prompt), _clipped(found.after), before)
    return None


def _example(probe: Probe, replay: Replay) -> Example:
    prompt = bodies.prompt_of(probe.api, probe.request).text
    return Example(_clipped(prompt), _clipped(replay.text or ""), cause=replay.cause)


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
