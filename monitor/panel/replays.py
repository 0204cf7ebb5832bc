"""Sends probes, scores the replies, and makes the rows that record them."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

from detectors.checks import Scorecard, score
from detectors.conversation import Reply
from detectors.observation import RATES, Observation
from detectors.policy import views
from monitor.panel.probes import replay_request
from monitor.privacy.redactor import RedactionFailed, Redactor
from monitor.replay.outcome import FailureKind, Outcome
from monitor.runtime import Runtime
from monitor.store.panels import whole_probes
from monitor.store.tables import Pool, Probe, Replay
from monitor.wire import bodies

_NEVER_SENT = (FailureKind.OVER_BUDGET, FailureKind.STOPPED)
_EXAMPLE_EVERY = timedelta(days=7)
LONGEST_EXAMPLE = 4000
_COST_SMOOTHING = 0.2


@dataclass(repr=False)
class Replayed:
    probe: Probe
    sent: Outcome
    row: Replay
    card: Scorecard | None = None  # None when no reply came.
    observation: Observation | None = None

    @property
    def reply(self) -> Reply:
        assert self.sent.answer
        return self.sent.answer.reply

    @property
    def was_sent(self) -> bool:
        return self.row.failure not in _NEVER_SENT

    def set_score(self, card: Scorecard, observation: Observation) -> None:
        self.card, self.observation = card, observation
        for metric in RATES:
            setattr(self.row, metric, observation.rates.get(metric))
        self.row.length, self.row.cause = card.length, card.cause
        self.row.verdicts = [result.verdict for result in card.results]

    def add_cost(self, spent: float) -> None:
        """What else this replay cost joins its probe's usual cost, by which the budget is paced."""
        self.probe.cost += _COST_SMOOTHING * spent

    def for_policy(self) -> views.Outcome:
        row, answer, failure = self.row, self.sent.answer, self.sent.failure
        if answer and self.observation:
            text = answer.reply.content
            return views.Reply(self.observation, text, row.served_model, row.fingerprint, row.host)
        if failure and failure.kind is FailureKind.REJECTED:
            return views.Rejection(failure.parameter)
        if row.failure == FailureKind.CACHED:
            return views.Miss("cached")
        return views.Miss("error" if self.was_sent else "unsent")

    def keep_text_if_telling(self, redactor: Redactor, eventful_watches: Collection[int]) -> None:
        """Text is a liability. Keep one example a week of each way that a probe passes or fails, and all
        replies only while something is wrong."""
        if not (self.sent.answer and self.card):
            return
        probe, row = self.probe, self.row
        kind = str(self.card.cause or "pass")
        last = probe.examples_kept.get(kind)
        recent = last and row.sent_at - datetime.fromisoformat(last) < _EXAMPLE_EVERY
        if recent and probe.watch_id not in eventful_watches:
            return
        try:
            text = self.sent.answer.reply.content
            prompt = bodies.prompt_of(probe.api, probe.request).text
            # Cut after redaction as well as before, so that no value is left half hidden at the cut.
            row.text = redactor.reply(text[: 2 * LONGEST_EXAMPLE], prompt)[:LONGEST_EXAMPLE]
        except RedactionFailed:
            return
        probe.examples_kept = probe.examples_kept | {kind: row.sent_at.isoformat()}


def replay_probes(runtime: Runtime, pool: Pool, ids: Sequence[int]) -> list[Replayed]:
    """In send order."""
    with runtime.store.read() as session:
        probes = whole_probes(session, set(ids))
    # A probe that was erased a moment ago is not sent.
    present = [probes[id] for id in ids if id in probes]
    started = runtime.clock()
    requests = [replay_request(probe, pool.endpoint, pool.model) for probe in present]
    sent = runtime.replayer.send_all(
        requests, runtime.stopping, on_outcome=lambda _: runtime.pulse.beat(pool.lease)
    )
    # Times are on the daemon's clock, which the demo and the tests run fast.
    shift = started - min((outcome.sent_at for outcome in sent), default=started)
    return [
        _scored(runtime, pool, probe, outcome, outcome.sent_at + shift)
        for probe, outcome in zip(present, sent, strict=True)
    ]


def outcomes_of(ids: Sequence[int], replayed: Sequence[Replayed]) -> list[views.Outcome]:
    """One for each of `ids`, as the policy wants them."""
    present, replays = {replay.probe.id for replay in replayed}, iter(replayed)
    return [next(replays).for_policy() if id in present else views.Miss("unsent") for id in ids]


def _scored(runtime: Runtime, pool: Pool, probe: Probe, sent: Outcome, sent_at: datetime) -> Replayed:
    facts: dict[str, Any] = {}
    if answer := sent.answer:
        facts |= {
            "served_model": runtime.safe_name(answer.served_model),
            "fingerprint": runtime.safe_name(answer.fingerprint),
            "host": runtime.safe_name(answer.host),
        }
    if sent.usage:
        facts |= {"input_tokens": sent.usage.input_tokens, "output_tokens": sent.usage.output_tokens}
        spent = sent.cost if runtime.cap.in_dollars else sent.usage.tokens
        probe.cost += _COST_SMOOTHING * ((spent or probe.cost) - probe.cost)
    row = Replay(
        watch_id=probe.watch_id,
        probe_id=probe.id,
        sent_at=sent_at,
        requested_model=pool.model,
        parameters=sent.parameters | ({"dropped": sent.dropped} if sent.dropped else {}),
        scorer_version=probe.epoch,
        failure=sent.failure.kind if sent.failure else None,
        usd=sent.cost,
        latency_ms=sent.latency and sent.latency * 1000,
        first_token_ms=sent.first_token and sent.first_token * 1000,
        **facts,
    )
    replayed = Replayed(probe, sent, row)
    if answer:
        card = score(runtime.scorer.load(probe.checks), answer.reply)
        replayed.set_score(card, card.observation)
    return replayed
