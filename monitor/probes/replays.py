"""Sends probes, scores the replies, and makes the rows that record them."""

from collections import Counter, deque
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import partial
from typing import Any

from detectors.checks import Scorecard, score
from detectors.conversation import Reply
from detectors.observation import RATES, Observation
from detectors.policy import inputs
from detectors.policy.round import Round
from monitor.daemon.runtime import Runtime
from monitor.privacy.redactor import RedactionFailed, Redactor
from monitor.probes.maker import replay_request
from monitor.providers import bodies
from monitor.replay.outcome import CallOutcome, FailureKind
from monitor.routes.isolation import isolated
from monitor.store.panels import whole_probes
from monitor.store.tables import Pool, Probe, Replay

_EXAMPLE_EVERY = timedelta(days=7)
LONGEST_EXAMPLE = 4000
_MISSES = {FailureKind.CACHED: inputs.Miss("cached"), FailureKind.AUTH: inputs.Miss("bad key")}


@dataclass(repr=False)
class Replayed:
    probe: Probe
    sent: CallOutcome
    row: Replay
    card: Scorecard | None = None  # None when no reply came.
    observation: Observation | None = None
    spent: float = 0  # On its reply and the judge's votes, in the budget's unit.

    @property
    def reply(self) -> Reply:
        assert self.sent.answer
        return self.sent.answer.reply

    @property
    def was_sent(self) -> bool:
        return self.sent.attempted and self.row.failure != FailureKind.STOPPED

    @property
    def problem(self) -> str | None:
        """Why it gave no observation, in words."""
        if self.card or not self.was_sent:
            return None
        return str(self.sent.failure or "a check failed with an error; see the daemon's log")

    def set_score(self, card: Scorecard, observation: Observation) -> None:
        self.card, self.observation = card, observation
        for metric in RATES:
            setattr(self.row, metric, observation.rates.get(metric))
        self.row.length, self.row.cause = card.length, card.cause
        self.row.verdicts = [result.verdict for result in card.results]

    def for_policy(self) -> inputs.ReplayResult:
        row, answer, failure = self.row, self.sent.answer, self.sent.failure
        if answer and self.observation:
            text = answer.reply.content
            return inputs.ObservedReply(self.observation, text, row.served_model, row.fingerprint, row.host)
        if failure and failure.kind is FailureKind.REJECTED:
            return inputs.Rejection(failure.parameter)
        if not self.was_sent:
            return inputs.Miss("unfunded" if row.failure == FailureKind.OVER_BUDGET else "unsent")
        return (failure and _MISSES.get(failure.kind)) or inputs.Miss("error")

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


def replay_probes(runtime: Runtime, pool: Pool, round_: Round) -> list[Replayed]:
    """In send order."""
    ids = [probe.id for probe in round_.probes]
    with runtime.store.read() as session:
        probes = whole_probes(session, set(ids))
    # A probe that was erased a moment ago is not sent.
    present = [probes[id] for id in ids if id in probes]
    started = runtime.clock()
    requests = [replay_request(probe, pool.endpoint, pool.model) for probe in present]
    send = partial(
        runtime.replayer.send_all,
        stop=runtime.stopping,
        on_outcome=lambda _: runtime.pulse.beat(pool.lease),
        loss_limit=round_.loss_limit,
    )
    sent = send(requests[:1], retry=False) if round_.on_trial else []
    if not any(trial.failure and trial.failure.kind is not FailureKind.REJECTED for trial in sent):
        sent += send(requests[len(sent) :])
    # Times are on the daemon's clock, which the demo and the tests run fast.
    shift = started - min((outcome.sent_at for outcome in sent), default=started)
    faults: Counter[str] = Counter()
    return [
        _scored(runtime, pool, probe, outcome, outcome.sent_at + shift, faults)
        for probe, outcome in zip(present, sent, strict=False)
    ]


def outcomes_of(round_: Round, replayed: Sequence[Replayed]) -> list[inputs.ReplayResult]:
    """One for each of the round's probes, as the policy wants them."""
    replays, outcomes = deque(replayed), []
    for probe in round_.probes:
        has_one = replays and replays[0].probe.id == probe.id
        outcomes.append(replays.popleft().for_policy() if has_one else inputs.Miss("unsent"))
    return outcomes


def _scored(
    runtime: Runtime, pool: Pool, probe: Probe, sent: CallOutcome, sent_at: datetime, faults: Counter[str]
) -> Replayed:
    facts: dict[str, Any] = {}
    if answer := sent.answer:
        facts |= {
            "served_model": runtime.safe_name(answer.served_model),
            "fingerprint": runtime.safe_name(answer.fingerprint),
            "host": runtime.safe_name(answer.host),
        }
    if sent.usage:
        facts |= {"input_tokens": sent.usage.input_tokens, "output_tokens": sent.usage.output_tokens}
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
    spent = sent.cost if runtime.cap.in_dollars else sent.usage and sent.usage.tokens
    replayed = Replayed(probe, sent, row, spent=spent or 0)
    if answer:
        row.failure = "unscorable"
        with isolated(faults):
            card = score(runtime.scorer.load(probe.checks), answer.reply)
            replayed.set_score(card, card.observation)
            row.failure = None
    return replayed
