"""Which faults lie behind an incident's figures, and which of its metrics only repeat a better one."""

import math
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from sqlmodel import Session

from alerts.values import Fault, IncidentSummary
from detectors.checks.parsing.parts import FIXED_FIELDS, FIXED_KINDS
from detectors.checks.verdict import Cause
from detectors.findings import Change
from detectors.observation import MEANINGS, RATES, Metric
from monitor.incidents import stored_replays
from monitor.incidents.logged_causes import logged_cause
from monitor.incidents.stored_replays import StoredReplay, part_of_move, probe_means, read_replays

_MOST_FAULTS = 3  # For each metric.
_SCHEMA_PROBES = 3  # A name that so many probes share is the product's own, and not someone's data.
_SCHEMA_KINDS = ("key", "type", "entries", "field")
FIXED_WORDS = (*FIXED_KINDS, "check", "part")
_PUBLIC_KINDS = (*FIXED_WORDS, "call", "calls")
# For these causes, the habit that broke says more: which key, or which language.
_EXACT_KINDS: dict[str | None, str] = {
    Cause.MISSING_KEY: "key",
    Cause.WRONG_TYPE: "type",
    Cause.WRONG_LANGUAGE: "language",
}
_LEAST_PART = 0.1  # Of a change's move, that a fault must account for.
_OWN_PART = 1 / 3  # Of its move, that a metric must show in replies with no better-named fault.
_CLEAR = 3  # Standard errors.


class FaultName(NamedTuple):
    how: str
    kind: str
    text: str


def with_faults(session: Session, incident: IncidentSummary, *, shows_text: bool) -> IncidentSummary:
    """Without `shows_text`, a fault's name has only fixed words, tools, and fields that probes share."""
    if not incident.changes:
        return incident
    earlier = read_replays(session, stored_replays.before(incident.watch_id, incident.onset))
    later = read_replays(
        session, stored_replays.since(incident.watch_id, incident.onset, incident.updated_at)
    )
    faults: dict[tuple[str, ...], Fault] = {}
    told: list[Metric] = []
    for change in incident.worst_first:
        measured = [replay for replay in later if change.metric in replay.values]
        if change.lane == "replay":  # The replies that its figures are from.
            measured = measured[-change.count_after :]
        if not _is_explained(change, told, earlier, measured):
            told.append(change.metric)
            proven = incident.cause == "upstream" or change.lane == "replay"
            for fault in _faults(change, earlier, measured, shows_text, proven=proven):
                faults.setdefault((fault.how, fault.kind, fault.text), fault)
    explained = [change.metric for change in incident.changes if change.metric not in told]
    incident = replace(incident, faults=list(faults.values()), explained=explained)
    if incident.lead_fault:
        return incident
    return replace(incident, logged_cause=logged_cause(session, incident, incident.worst_first[0]))


def fault_name(replay: StoredReplay, metric: Metric) -> FaultName | None:
    """How the reply fails on that metric, if it does."""
    if not replay.fails(metric):
        return None
    if metric in replay.departures:
        return departure_name(*replay.departures[metric])
    habit = departure_name(*replay.departures[Metric.SHAPE]) if Metric.SHAPE in replay.departures else None
    if habit and habit.kind == _EXACT_KINDS.get(replay.cause):
        return habit
    # A refusal that the prompt allows fails no check.
    cause = replay.cause or (Cause.REFUSED if metric is Metric.REFUSAL else None)
    return FaultName("failed", "check", str(cause)) if cause else None


def departure_name(how: str, what: str) -> FaultName:
    if how in ("lost", "new"):
        kind, _, text = what.partition(" ")
        return FaultName(how, kind, text)
    is_label = what.endswith(":") or what.startswith("<")  # The reply's own words, as a JSON key is not.
    return FaultName(how, "part" if what in FIXED_FIELDS else "label" if is_label else "field", what)


def _faults(
    change: Change,
    earlier: Sequence[StoredReplay],
    later: Sequence[StoredReplay],
    shows_text: bool,
    *,
    proven: bool,
) -> Iterator[Fault]:
    """Those that grew most. Hard prompts always fail now and then, and that is no news."""
    metric = change.metric
    if metric not in RATES or (change.move > 0) != (MEANINGS[metric].worse == "higher"):
        return
    earlier = [replay for replay in earlier if metric in replay.values]
    probes = defaultdict(set)
    for replay in later:
        if name := fault_name(replay, metric):
            probes[name].add(replay.probe)
    shown = shown_names(probes, shows_text)
    names = {
        replay.id: shown.get(name, name._replace(text=""))
        for replay in (*earlier, *later)
        if (name := fault_name(replay, metric))
    }
    found = []
    for name in dict.fromkeys(shown.values()):
        old, new = ([(each.probe, names.get(each.id) == name) for each in side] for side in (earlier, later))
        was, now = (sum(has for _, has in side) / max(len(side), 1) for side in (old, new))
        # Replays that have not confirmed the change may differ by chance.
        chance = 0 if proven else _CLEAR * math.sqrt(now * (1 / len(new) + 1 / max(len(old), 1)))
        if now - was >= max(_LEAST_PART * abs(change.move), chance):
            usual, shares = probe_means(old), probe_means(new)
            hit = [probe for probe, share in shares.items() if share > usual.get(probe, 0)]
            found.append(Fault(metric, *name, was, now, len(hit), len(shares)))
    yield from sorted((f for f in found if f.probes), key=lambda f: f.before - f.after)[:_MOST_FAULTS]


def shown_names(probes: Mapping[FaultName, Collection[int]], shows_text: bool) -> dict[FaultName, FaultName]:
    """Each name as it is told, given the probes that have it. Those that lose their text count as one."""

    def keeps_text(name: FaultName) -> bool:
        recurs = len(probes[name]) >= _SCHEMA_PROBES
        if name.kind in _PUBLIC_KINDS or (recurs and name.kind in _SCHEMA_KINDS):
            return True
        return shows_text and (recurs or sum(other.kind == name.kind for other in probes) <= _MOST_FAULTS)

    return {name: name if keeps_text(name) else name._replace(text="") for name in probes}


def _is_explained(
    change: Change, better: Sequence[Metric], earlier: Sequence[StoredReplay], later: Sequence[StoredReplay]
) -> bool:
    """Whether it moved only in replies that fail on a better metric, as length does when calls double."""
    better = [metric for metric in better if metric in RATES]
    if not better or change.metric not in stored_replays.COLUMNS:
        return bool(better)
    usual = stored_replays.usual_values(earlier, change.metric)
    known = [replay for replay in later if replay.probe in usual]
    parts = [(each, part_of_move(change, usual[each.probe], each.values[change.metric])) for each in known]
    whole = sum(part for _, part in parts)
    own = sum(part for replay, part in parts if not any(map(replay.fails, better)))
    return whole > _OWN_PART * len(parts) and own < _OWN_PART * whole
