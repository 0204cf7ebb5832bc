"""A replay with its score: what the policy is told of it, and the row that records it."""

from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from functools import cached_property

from detectors.checks import Scorecard
from detectors.checks.habits import Departure
from detectors.checks.learning import Example
from detectors.conversation import Prompt, Reply
from detectors.observation import Metric, Observation
from detectors.policy.inputs import Miss, ObservedReply, Rejection, ReplayResult
from monitor.privacy.redactor import RedactionFailed, Redactor
from monitor.providers import bodies
from monitor.providers.answer import Usage
from monitor.replay.outcome import CallOutcome, FailureKind
from monitor.store.tables import Probe, Replay

LONGEST_EXAMPLE = 4000
_EXAMPLE_EVERY = timedelta(days=7)
_MISSES = {FailureKind.CACHED: Miss("cached"), FailureKind.AUTH: Miss("bad key")}


@dataclass(repr=False)
class ScoredReplay:
    probe: Probe
    call: CallOutcome
    sent_at: datetime
    spent: float  # On its reply and its grading, in the budget's unit.
    served_as: tuple[str | None, str | None, str | None] = (None, None, None)  # Model, fingerprint and host.
    card: Scorecard | None = None  # None when no reply came, or it could not be scored.
    observation: Observation | None = None
    departures: dict[Metric, Departure] = field(default_factory=dict)
    to_learn: Example | None = None  # For a probe that has yet to learn its habits.
    example: str | None = None  # The redacted reply, if it is to be kept.

    @cached_property
    def prompt(self) -> Prompt:
        return bodies.prompt_of(self.probe.api, self.probe.request)

    @property
    def reply(self) -> Reply:
        assert self.call.answer
        return self.call.answer.reply

    @property
    def failure(self) -> FailureKind | None:
        return self.call.failure.kind if self.call.failure else None

    @property
    def was_sent(self) -> bool:
        return self.call.attempted and self.failure is not FailureKind.STOPPED

    @property
    def problem(self) -> str | None:
        """Why it gave no observation, in words."""
        if self.card or not self.was_sent:
            return None
        return str(self.call.failure or "a check failed with an error; see the daemon's log")

    def for_policy(self) -> ReplayResult:
        if self.observation:
            seen = replace(self.observation, expenses=self.call.expenses)
            return ObservedReply(seen, self.reply.content, *self.served_as)
        if self.call.failure and self.failure is FailureKind.REJECTED:
            return Rejection(
                self.call.failure.parameter, self.call.failure.status, self.call.failure.filtered
            )
        if not self.was_sent:
            return Miss("unfunded" if self.failure is FailureKind.OVER_BUDGET else "unsent")
        return (self.failure and _MISSES.get(self.failure)) or Miss("error")

    def keep_as_example(self, redactor: Redactor, *, eventful: bool) -> None:
        """Text is a liability. Keep one example a week of each way that a probe passes or fails, and all
        replies only while something is wrong."""
        if not self.card:
            return
        good = "usual" if self.card.learnt else "pass"  # Until it has learnt, no reply looks odd.
        probe, kind = self.probe, str(self.card.cause or next(iter(self.departures), good))
        last = probe.examples_kept.get(kind)
        if last and self.sent_at - datetime.fromisoformat(last) < _EXAMPLE_EVERY and not eventful:
            return
        try:
            # Cut after redaction as well as before, so that no value is left half hidden at the cut.
            redacted = redactor.reply(self.reply.content[: 2 * LONGEST_EXAMPLE], self.prompt.text)
        except RedactionFailed:
            return
        self.example = redacted[:LONGEST_EXAMPLE]
        probe.examples_kept = probe.examples_kept | {kind: self.sent_at.isoformat()}

    def row(self, requested_model: str) -> Replay:
        call, card, usage = self.call, self.card, self.call.usage or Usage(0, 0)
        row = Replay(
            watch_id=self.probe.watch_id,
            probe_id=self.probe.id,
            sent_at=self.sent_at,
            requested_model=requested_model,
            parameters=call.parameters | ({"dropped": call.dropped} if call.dropped else {}),
            scorer_version=self.probe.epoch,
            failure=self.failure or (None if card else "unscorable"),
            input_tokens=usage.input_tokens,
            output_tokens=usage.output_tokens,
            usd=call.cost,
            latency_ms=call.latency and call.latency * 1000,
            first_token_ms=call.first_token and call.first_token * 1000,
            # Always given, since pydantic is slow to fill in a default list.
            verdicts=[result.verdict for result in card.results] if card and self.observation else [],
            departures={metric.value: list(found) for metric, found in self.departures.items()},
            text=self.example,
        )
        row.served_model, row.fingerprint, row.host = self.served_as
        if card and self.observation:
            row.sqlmodel_update({metric.value: rate for metric, rate in self.observation.rates.items()})
            row.length, row.cause = card.length, card.cause
        return row
