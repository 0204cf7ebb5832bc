"""Sends a round's probes, and scores the replies."""

import threading
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import partial

from detectors.checks import Scorecard, score
from detectors.policy.inputs import Miss, ReplayResult
from detectors.policy.round import Round
from monitor.clock import Clock
from monitor.probes.maker import replay_request
from monitor.probes.replays import ScoredReplay
from monitor.replay.outcome import CallOutcome, FailureKind
from monitor.replay.replayer import Replayer
from monitor.routes.checks import Scorer
from monitor.routes.safe_names import SafeNames
from monitor.routes.skipping import attempt
from monitor.store.leases import Lease
from monitor.store.panels import whole_probes
from monitor.store.tables import Pool, Probe


@dataclass(frozen=True)
class RoundSender:
    replayer: Replayer
    scorer: Scorer
    labels: SafeNames
    in_dollars: bool
    clock: Clock
    stopping: threading.Event

    def send(self, lease: Lease, pool: Pool, round_: Round) -> list[ScoredReplay]:
        """In send order."""
        ids = [probe.id for probe in round_.probes]
        with lease.store.read() as session:
            stored = whole_probes(session, set(ids))
        probes = [stored[id] for id in ids if id in stored]  # One that was just erased is not sent.
        started = self.clock()
        requests = [replay_request(probe, pool.endpoint, pool.model) for probe in probes]
        send = partial(
            self.replayer.send_all,
            stop=self.stopping,
            on_outcome=lambda _: lease.note_progress(),
            loss_limit=round_.loss_limit,
        )
        calls = send(requests[:1], retry=False) if round_.on_trial else []
        if not any(trial.failure and trial.failure.kind is not FailureKind.REJECTED for trial in calls):
            calls += send(requests[len(calls) :])
        # Times are on the daemon's clock, which the demo and the tests run fast.
        shift = started - min((call.sent_at for call in calls), default=started)
        sent = zip(probes, calls, strict=False)
        return [self._scored(probe, call, call.sent_at + shift) for probe, call in sent]

    def _scored(self, probe: Probe, call: CallOutcome, sent_at: datetime) -> ScoredReplay:
        replay = ScoredReplay(probe, call, sent_at, call.spent(self.in_dollars))
        if call.answer:
            replay.served_as = self.labels.served_as(call.answer)
            card = attempt(lambda: score(self.scorer.load(probe.checks), replay.reply))
            if isinstance(card, Scorecard):
                replay.card, replay.observation = card, card.observation
        return replay


def results_of(round_: Round, replays: Sequence[ScoredReplay]) -> list[ReplayResult]:
    """One for each of the round's probes, as the policy wants them."""
    waiting, results = deque(replays), []
    for probe in round_.probes:
        has_one = waiting and waiting[0].probe.id == probe.id
        results.append(waiting.popleft().for_policy() if has_one else Miss("unsent"))
    return results
