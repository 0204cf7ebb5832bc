"""Sends an incident's worst-hit probes again. The replies are scored and shown, and reach no detector."""

from dataclasses import dataclass

from sqlmodel import Session, select

from alerts.fault_wording import describe_fault
from alerts.values import IncidentSummary
from detectors.checks import score
from detectors.checks.learning import example_of
from detectors.checks.traits import TraitMaker
from detectors.observation import LEARNT, Metric
from detectors.policy.memory import Memory
from monitor.clock import Clock
from monitor.config import Config
from monitor.errors import UserError
from monitor.incidents.evidence import worst_probes
from monitor.incidents.faults import departure_name
from monitor.incidents.stored_replays import before, probe_means, read_replays, usual_values
from monitor.incidents.summaries import summarise_incident
from monitor.privacy.redactor import Redactor
from monitor.probes.maker import replay_request
from monitor.providers import bodies
from monitor.replay.outcome import CallOutcome, FailureKind
from monitor.replay.replayer import Replayer
from monitor.routes.checks import Scorer
from monitor.routes.destination import NotReplayed, destination
from monitor.routes.safe_names import SafeNames
from monitor.routes.streams import served_of
from monitor.store.database import Store
from monitor.store.incidents import find_incident
from monitor.store.keys import key_of_store
from monitor.store.replicas import StoredReplicas
from monitor.store.spending import DailyCap
from monitor.store.tables import Probe


@dataclass(frozen=True)
class ProbeResult:
    probe: int
    passed_before: float | None  # The share of its replies before the onset; None if there were none.
    length_before: float | None
    verdict: str  # The scorer's, or `rejected` or `no reply`.
    length: int | None
    reasons: list[str]
    usual: bool | None = None  # Whether it has its probe's usual shape and values. None if those are unknown.
    latency_ms: float | None = None
    output_tokens: int | None = None

    @property
    def fails(self) -> bool:
        return self.verdict in ("partial", "none", "rejected") or self.usual is False


def reproduce(store: Store, config: Config, number: int, most: int, clock: Clock) -> list[ProbeResult]:
    with store.read() as session:
        row, watch = find_incident(session, number)
        incident = summarise_incident(row, watch, clock())
        probes = _worst_first(session, incident)[:most]
        earlier = read_replays(session, before(watch.id, incident.onset))
    answered = [each for each in earlier if Metric.LENGTH in each.values]
    passed = probe_means((each.probe, not (each.cause or any(map(each.fails, LEARNT)))) for each in answered)
    lengths = usual_values(answered, Metric.LENGTH)
    endpoint = destination(config, watch.route, served_of(watch), watch.redacted_under)
    if isinstance(endpoint, NotReplayed) or not probes:
        lacking = endpoint.note if isinstance(endpoint, NotReplayed) else "its route has no panel"
        raise UserError(f"incident {number} cannot be replayed: {lacking}; see `incidents show`")
    key = key_of_store(config, store)
    names = SafeNames(config, Redactor(config.privacy, key), key)
    maker = TraitMaker(names.conceal, tuple(config.route(watch.route).muted))
    requests = [replay_request(probe, endpoint.name, watch.model) for probe in probes]
    with Replayer(
        [endpoint], DailyCap(store, config.replay.budget, clock), StoredReplicas(store)
    ) as replayer:
        outcomes = replayer.send_all(requests)
    scorer = Scorer(config)
    return [
        _result(probe, outcome, scorer, maker, passed.get(probe.id), lengths.get(probe.id))
        for probe, outcome in zip(probes, outcomes, strict=True)
    ]


def _result(
    probe: Probe,
    outcome: CallOutcome,
    scorer: Scorer,
    maker: TraitMaker,
    passed: float | None,
    length: float | None,
) -> ProbeResult:
    if outcome.answer is None:
        rejected = outcome.failure and outcome.failure.kind is FailureKind.REJECTED
        verdict = "rejected" if rejected else "no reply"
        return ProbeResult(probe.id, passed, length, verdict, None, [str(outcome.failure)])
    card = score(scorer.load(probe.checks), outcome.answer.reply)
    usual = Memory.from_bytes(probe.memory).usual
    example = example_of(card, maker, bodies.prompt_of(probe.api, probe.request))
    card, departures = usual.compared(card, example)
    reasons = [f"{result.name}: {result.reason}" for result in card.failures]
    reasons += [describe_fault(*departure_name(*departure)) for departure in departures.values()]
    is_usual = not departures if usual.habits else None
    expenses = (
        outcome.latency and outcome.latency * 1000,
        outcome.usage.output_tokens if outcome.usage else None,
    )
    return ProbeResult(probe.id, passed, length, card.verdict, card.length, reasons, is_usual, *expenses)


def _worst_first(session: Session, incident: IncidentSummary) -> list[Probe]:
    """The panel; where replays single none out, the newest probes come first."""
    panel = session.exec(select(Probe).filter_by(watch_id=incident.watch_id, retired_at=None))
    rank = {probe_id: place for place, probe_id in enumerate(worst_probes(session, incident))}
    return sorted(panel, key=lambda probe: (rank.get(probe.id, len(rank)), -probe.id))
