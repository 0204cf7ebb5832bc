"""Sends an incident's worst-hit probes again. The replies are scored and shown, and reach no detector."""

from dataclasses import dataclass

from sqlmodel import Integer, Session, col, select

from alerts.values import IncidentSummary
from detectors.checks import score
from monitor.clock import Clock
from monitor.config import Config
from monitor.errors import UserError
from monitor.incidents.evidence import before_onset, probe_means, worst_probes
from monitor.incidents.summaries import summarise_incident
from monitor.probes.maker import replay_request
from monitor.replay.outcome import CallOutcome, FailureKind
from monitor.replay.replayer import Replayer
from monitor.routes.checks import Scorer
from monitor.routes.destination import NotReplayed, destination
from monitor.routes.streams import served_of
from monitor.store.database import Store
from monitor.store.incidents import find_incident
from monitor.store.replicas import StoredReplicas
from monitor.store.spending import DailyCap
from monitor.store.tables import Probe, Replay


@dataclass(frozen=True)
class ProbeResult:
    probe: int
    passed_before: float | None  # The share of its replies before the onset; None if there were none.
    length_before: float | None
    verdict: str  # The scorer's, or `rejected` or `no reply`.
    length: int | None
    reasons: list[str]


def reproduce(store: Store, config: Config, number: int, most: int, clock: Clock) -> list[ProbeResult]:
    with store.read() as session:
        row, watch = find_incident(session, number)
        incident = summarise_incident(row, watch, clock())
        probes = _worst_first(session, incident)[:most]
        answered = before_onset(incident) & col(Replay.length).is_not(None)
        passed = probe_means(session, col(Replay.cause).is_(None).cast(Integer), answered)
        lengths = probe_means(session, Replay.length, answered)
    endpoint = destination(config, watch.route, served_of(watch), watch.redacted_under)
    if isinstance(endpoint, NotReplayed) or not probes:
        lacking = endpoint.note if isinstance(endpoint, NotReplayed) else "its route has no panel"
        raise UserError(f"incident {number} cannot be replayed: {lacking}; see `incidents show`")
    requests = [replay_request(probe, endpoint.name, watch.model) for probe in probes]
    with Replayer(
        [endpoint], DailyCap(store, config.replay.budget, clock), StoredReplicas(store)
    ) as replayer:
        outcomes = replayer.send_all(requests)
    scorer = Scorer(config)
    return [
        _result(probe, outcome, scorer, passed.get(probe.id), lengths.get(probe.id))
        for probe, outcome in zip(probes, outcomes, strict=True)
    ]


def _result(
    probe: Probe, outcome: CallOutcome, scorer: Scorer, passed: float | None, length: float | None
) -> ProbeResult:
    if outcome.answer is None:
        rejected = outcome.failure and outcome.failure.kind is FailureKind.REJECTED
        verdict = "rejected" if rejected else "no reply"
        return ProbeResult(probe.id, passed, length, verdict, None, [str(outcome.failure)])
    card = score(scorer.load(probe.checks), outcome.answer.reply)
    reasons = [f"{result.name}: {result.reason}" for result in card.failures]
    return ProbeResult(probe.id, passed, length, card.verdict, card.length, reasons)


def _worst_first(session: Session, incident: IncidentSummary) -> list[Probe]:
    """The panel; where replays single none out, the newest probes come first."""
    panel = session.exec(select(Probe).filter_by(watch_id=incident.watch_id, retired_at=None))
    rank = {probe_id: place for place, probe_id in enumerate(worst_probes(session, incident))}
    return sorted(panel, key=lambda probe: (rank.get(probe.id, len(rank)), -probe.id))
