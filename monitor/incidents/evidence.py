"""Replies and charts that show an incident. They are looked up each time, so erased text stays erased."""

from collections.abc import Callable, Sequence
from datetime import datetime
from statistics import fmean

from sqlmodel import Session, col

from alerts.values import ExampleReplies, IncidentSummary
from detectors.findings import Change
from detectors.observation import RATES, Metric
from monitor.incidents.faults import fault_name, with_faults
from monitor.incidents.stored_replays import (
    COLUMNS,
    StoredReplay,
    before,
    during,
    part_of_move,
    probe_means,
    read_replays,
    usual_values,
)
from monitor.providers import bodies
from monitor.store.tables import Probe, Replay

_CHART_REPLAYS = 1000  # Read on each side of the onset.
_CHART_POINTS = 20  # On each side too.
_KEPT = col(Replay.text).is_not(None)
_NO_EXAMPLES = (Metric.REJECTED, Metric.LATENCY, Metric.COST, Metric.TRIPWIRE)  # No reply's text shows these.
_CLEAR_PART = 0.5  # Of the change's move, that an example of an amount must show.


def worst_probes(session: Session, incident: IncidentSummary) -> list[int]:
    """Probe ids, those that moved furthest with its lead change first; those that did not are left out."""
    change = next(iter(incident.worst_first), None)
    if change is None:
        return []
    usual = usual_values(read_replays(session, before(incident.watch_id, incident.onset)), change.metric)
    moves = probe_means(
        (probe, part_of_move(change, usual.get(probe, change.before), mean))
        for probe, mean in usual_values(read_replays(session, during(incident)), change.metric).items()
    )
    return sorted((probe for probe, move in moves.items() if move > 0), key=lambda p: (-moves[p], p))


def examples(session: Session, incident: IncidentSummary, most: int) -> list[ExampleReplies]:
    """For the worst-hit prompts, a reply with the lead fault beside a good one from before the onset."""
    change = next(iter(incident.worst_first), None)
    if change is None or change.metric in _NO_EXAMPLES:
        return []
    if not incident.faults:
        incident = with_faults(session, incident, shows_text=True)
    if incident.reproduced is False and not incident.lead_fault:
        return []
    recent = list(filter(_shows_the_fault(incident), read_replays(session, during(incident), _KEPT)))[::-1]
    ranked = worst_probes(session, incident) if change.metric in COLUMNS else [each.probe for each in recent]
    found: list[ExampleReplies] = []
    for probe in (session.get_one(Probe, probe_id) for probe_id in dict.fromkeys(ranked)):
        later = [replay for replay in recent if replay.probe == probe.id]
        if not (later and probe.request):
            continue
        own = col(Replay.probe_id) == probe.id, col(Replay.sent_at) < incident.onset
        if pair := _clearest_pair(change, read_replays(session, *own, _KEPT, most=20)[::-1], later):
            prompt = bodies.prompt_of(probe.api, probe.request).text
            found.append(ExampleReplies(incident.route, prompt, *pair))
        if sum(example.before is not None for example in found) == most:
            break
    return sorted(found, key=lambda example: example.before is None)[:most]


def series(session: Session, incident: IncidentSummary, change: Change) -> list[tuple[datetime, float]]:
    """The metric's mean over runs of replays, none of which straddles the onset."""
    if change.metric not in COLUMNS or (change.lane != "replay" and incident.cause != "upstream"):
        return []
    points = []
    for side in (before(incident.watch_id, incident.onset), during(incident)):
        rows = read_replays(session, side, COLUMNS[change.metric].is_not(None), most=_CHART_REPLAYS)
        runs = min(max(len(rows) // 15, 1), _CHART_POINTS, len(rows))
        for run in (rows[len(rows) * n // runs : len(rows) * (n + 1) // runs] for n in range(runs)):
            points.append((run[len(run) // 2].sent_at, fmean(each.values[change.metric] for each in run)))
    return points


def _shows_the_fault(incident: IncidentSummary) -> Callable[[StoredReplay], bool]:
    fault = incident.lead_fault

    def shows(replay: StoredReplay) -> bool:
        if fault is None:
            return True
        name = fault_name(replay, fault.metric)
        return name is not None and name[:2] == (fault.how, fault.kind) and fault.text in (name.text, "")

    return shows


def _clearest_pair(
    change: Change, earlier: Sequence[StoredReplay], later: Sequence[StoredReplay]
) -> tuple[str | None, str] | None:
    """The texts of the two replies that differ most in the way that `change` says."""
    metric = change.metric

    def gap(old: StoredReplay | None, new: StoredReplay) -> float:
        if old and old.text == new.text:
            return 0
        if metric not in COLUMNS:
            return old is not None
        # A probe's first replies teach it its habits, and are not scored against them.
        was = old.values.get(metric, change.before) if old else change.before
        part = part_of_move(change, was, new.values.get(metric, was))
        return part if metric in RATES or part >= _CLEAR_PART else 0

    def is_good(old: StoredReplay | None) -> tuple[bool, bool]:
        return (not any(map(old.fails, RATES)), metric in old.values) if old else (False, False)

    olds: Sequence[StoredReplay | None] = earlier or [None]
    pairs = [(old, new) for old in olds for new in later if gap(old, new) > 0]
    if not pairs:
        return None
    old, new = max(pairs, key=lambda pair: (is_good(pair[0]), gap(*pair)))
    return old.text if old else None, new.text or ""
