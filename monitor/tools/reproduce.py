"""Sends an incident's worst-hit probes again. The replies are scored and shown, and reach no detector."""

from dataclasses import dataclass

from sqlmodel import Integer, Session, col, func, select

from detectors.checks import Checklist, score
from monitor.clock import Clock
from monitor.config import Config
from monitor.errors import UserError
from monitor.incidents.evidence import before_onset, worst_probes
from monitor.incidents.summaries import hit_of
from monitor.probes.maker import replay_request
from monitor.replay.outcome import CallOutcome, FailureKind
from monitor.replay.replayer import Replayer
from monitor.routes.checks import Scorer
from monitor.routes.destination import NotReplayed, destination
from monitor.routes.streams import served_of
from monitor.store.database import Store
from monitor.store.incidents import Incident, find_incident
from monitor.store.replicas import StoredReplicas
from monitor.store.spending import DailyCap
from monitor.store.tables import Probe, Replay


@dataclass(frozen=True)
class Trial:
    probe: int
    passed_before: float | None  # The share of its replies before the onset; None if there were none.
    length_before: float | None
    verdict: str  # The scorer's, or `rejected` or `no reply`.
    length: int | None
    reasons: list[str]


def reproduce(store: Store, config: Config, number: int, most: int, clock: Clock) -> list[Trial]:
    with store.read() as session:
        incident, watch = find_incident(session, number)
        shifts = hit_of(incident, watch, clock()).shifts
        probes = _worst_first(session, watch.id, worst_probes(session, incident, shifts[0]) if shifts else [])
        probes = probes[:most]
        before = _baselines(session, incident)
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
    trials = []
    for probe, outcome in zip(probes, outcomes, strict=True):
        passed_before, length_before = before.get(probe.id, (None, None))
        trials.append(
            Trial(probe.id, passed_before, length_before, *_judge(scorer.load(probe.checks), outcome))
        )
    return trials


def _baselines(session: Session, incident: Incident) -> dict[int, tuple[float, float]]:
    """Each probe's pass rate and mean length before the onset."""
    passed = col(Replay.cause).is_(None).cast(Integer)
    means = select(Replay.probe_id, func.avg(passed), func.avg(Replay.length)).group_by(col(Replay.probe_id))
    rows = session.exec(means.where(before_onset(incident), col(Replay.length).is_not(None)))
    return {probe: (float(share), float(length)) for probe, share, length in rows}


def _judge(checklist: Checklist, outcome: CallOutcome) -> tuple[str, int | None, list[str]]:
    if outcome.answer is None:
        rejected = outcome.failure and outcome.failure.kind is FailureKind.REJECTED
        return "rejected" if rejected else "no reply", None, [str(outcome.failure)]
    card = score(checklist, outcome.answer.reply)
    return card.verdict, card.length, [f"{result.name}: {result.reason}" for result in card.failures]


def _worst_first(session: Session, watch_id: int, worst: list[int]) -> list[Probe]:
    """The panel; where replays single none out, the newest probes come first."""
    panel = session.exec(select(Probe).filter_by(watch_id=watch_id, retired_at=None))
    rank = {probe_id: place for place, probe_id in enumerate(worst)}
    return sorted(panel, key=lambda probe: (rank.get(probe.id, len(rank)), -probe.id))
