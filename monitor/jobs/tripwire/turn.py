"""One tripwire's turn: the requests that are due, and what their outcomes come to."""

from dataclasses import dataclass
from datetime import datetime

from detectors.findings import Change
from detectors.policy.settings import Settings
from detectors.tripwire.prompts import PROMPTS, SYSTEM
from detectors.tripwire.sensor import METHODS, Sensor, TinyReply
from monitor.probes.costs import Tariff
from monitor.providers import bodies
from monitor.providers.addresses import api_at
from monitor.providers.logprobs import asking_for_logprobs
from monitor.replay.outcome import CallOutcome, FailureKind
from monitor.replay.request import ReplayRequest
from monitor.store.tables import Watch
from monitor.store.tripwires import Tripwire

_AT_ONCE = 2  # Few, so that the calls stop soon after a trip.
_LEAST_CAP = {"openai-responses": 16}
_FAILURES_IN_A_ROW = 3


@dataclass
class Turn:
    row: Tripwire
    tariff: Tariff
    watches: list[Watch]

    def __post_init__(self) -> None:
        self.sensor = Sensor.from_json(self.row.sensor)
        self.trip: Change | None = None
        self.untallied: list[CallOutcome] = []
        self._due = self._failures = 0
        self._prompts: list[int] = []

    @property
    def call_cost(self) -> float:
        return self.row.spent / self.row.calls if self.row.calls else self.tariff.of_tiny_call()

    @property
    def busiest(self) -> Watch:
        """Incidents and tallies belong to a watch, so this one stands for the deployment."""
        return max(self.watches, key=lambda watch: watch.requests_per_day)

    def begin(self, settings: Settings, daily_share: float, now: datetime) -> None:
        cycles, affordable = 1.0, float("inf")
        if settings.paced:
            since = (now - self.row.last_turn_at).total_seconds() if self.row.last_turn_at else settings.every
            cycles = min(max(since / settings.every, 0), 1)
            affordable = daily_share / settings.cycles_per_day / (self.call_cost or 1e-12)
        self._due = self.sensor.calls_due(cycles, cycles / settings.day, affordable)
        self.row.last_turn_at = now

    def next_requests(self, money: float) -> list[ReplayRequest]:
        """None once the turn is over. The day's first call goes alone, since it shows what one costs."""
        affordable = int(money / self.call_cost) if self.call_cost else _AT_ONCE
        most = min(self._due, affordable, _AT_ONCE if self.row.calls else 1)
        self._prompts = self.sensor.next_prompts(most) if most > 0 else []
        self._due -= len(self._prompts)
        return list(map(self._request, self._prompts))

    def take(self, outcomes: list[CallOutcome], now: datetime) -> None:
        """In the order of `next_requests`."""
        method = self.sensor.method
        self.untallied += outcomes
        for prompt, outcome in zip(self._prompts, outcomes, strict=True):
            if outcome.answer or outcome.lost:
                spent = outcome.lost + outcome.spent(self.tariff.in_dollars)
                self.row.calls, self.row.spent = self.row.calls + 1, self.row.spent + spent
            if not self.trip and not self.sensor.is_resting and self.sensor.method == method:
                self._take(prompt, outcome, now)
        if self.trip or self._failures >= _FAILURES_IN_A_ROW:
            self._due = 0

    def _take(self, prompt: int, outcome: CallOutcome, now: datetime) -> None:
        answer, failure = outcome.answer, outcome.failure
        self.row.failure = str(failure) if failure else None
        if failure and failure.kind is not FailureKind.REJECTED:
            self.sensor.skip()
            self._failures += _FAILURES_IN_A_ROW if failure.kind is FailureKind.TIMEOUT else 1
            return
        self._failures = 0
        reply = TinyReply(answer.reply.text, answer.first_logprobs or {}) if answer else None
        self.trip = self.sensor.take(prompt, reply, now.timestamp())

    def _request(self, prompt: int) -> ReplayRequest:
        endpoint, model, method = self.tariff.endpoint, self.tariff.model, self.sensor.method
        api = api_at(endpoint, "openai-chat", model, served_it=False)
        cap = max(METHODS[method].output_tokens, _LEAST_CAP.get(api, 0))
        messages = [{"role": "system", "content": SYSTEM}, {"role": "user", "content": PROMPTS[prompt]}]
        chat = {"model": model, "messages": messages, "temperature": 0, "max_tokens": cap}
        body = bodies.translate(chat, "openai-chat", api)
        return ReplayRequest(
            endpoint.name, model, api, asking_for_logprobs(api, body) if method == "logprobs" else body
        )
