"""The attempts at a request: when each is made, and when no more are."""

import random
import threading
import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from datetime import UTC, datetime
from functools import partial

import orjson
from cachetools import TTLCache

from detectors.conversation import Reply
from monitor.config.endpoints import Endpoint
from monitor.providers import bodies
from monitor.providers.answer import MISSHAPEN, Unusable
from monitor.providers.signing import NoCredentials, Signer
from monitor.replay.budget import Budget
from monitor.replay.outcome import MOST_BATCH_MB, MOST_REPLY_MB, CallOutcome, Failure, FailureKind
from monitor.replay.replicas import Replicas, ResponseIds
from monitor.replay.request import HttpCall, ReplayRequest, calls_for
from monitor.replay.reserve import CostMeter, LossLimit
from monitor.replay.send import EndpointConnection

_FIRST_PAUSE = 0.25
_LONGEST_PAUSE = 60
_FAILURES_IN_A_ROW = 5
_NO_OUTAGE = (FailureKind.REJECTED, FailureKind.CACHED, FailureKind.OVER_BUDGET, FailureKind.STOPPED)
_BEFORE_ANY_ANSWER = (Failure(FailureKind.UNREACHABLE), Failure(FailureKind.AUTH))  # With no HTTP status.
_PASSING = (
    FailureKind.RATE_LIMIT,
    FailureKind.SERVER,
    FailureKind.UNREACHABLE,
    FailureKind.TIMEOUT,
    FailureKind.CUT_STREAM,
)


class ReplayBatch:
    """What the requests of one `send_all` know of each other.

    It gives up on a deployment that is plainly down, so that a cycle does not wait out every probe.
    """

    def __init__(self, loss_limit: float, retry: bool) -> None:
        self.losses = LossLimit(loss_limit)
        self.retry = retry
        self.stopped = threading.Event()
        self.answers: Counter[tuple[str, str]] = Counter()
        self.given_up: dict[tuple[str, str] | str, Failure] = {}  # Deployments, and whole endpoints.
        self._streaks: Counter[tuple[str, str]] = Counter()
        self._kept_mb = 0.0
        self._lock = threading.Lock()

    def known_failure(self, request: ReplayRequest) -> Failure | None:
        """The failure that the request would meet, where that is known without sending it."""
        if self.stopped.is_set():
            return Failure(FailureKind.STOPPED)
        given_up = self.given_up.get(request.endpoint) or self.given_up.get(request.deployment)
        return given_up or self.losses.used_up_by

    def note(self, request: ReplayRequest, failure: Failure | None, answers_before: int) -> None:
        """A failure says nothing of the deployment if others were answered while it was tried."""
        deployment = request.deployment
        with self._lock:
            if failure is None:
                self.answers[deployment] += 1
                self._streaks[deployment] = 0
            elif self.answers[deployment] > answers_before:
                return
            elif failure.status == 401 or failure in _BEFORE_ANY_ANSWER:
                self.given_up[request.endpoint] = failure
            elif failure.kind not in _NO_OUTAGE:
                self._streaks[deployment] += 1
                if self._streaks[deployment] >= _FAILURES_IN_A_ROW:
                    self.given_up[deployment] = failure

    def make_room(self, reply: Reply) -> bool:
        """Whether the reply may be kept until the batch ends."""
        megabytes = len(orjson.dumps(reply.content)) / 1e6
        with self._lock:
            fits = megabytes <= min(MOST_REPLY_MB, MOST_BATCH_MB - self._kept_mb)
            self._kept_mb += megabytes if fits else 0
            return fits


class EndpointSender:
    """One endpoint's worker threads, each with a connection of its own."""

    def __init__(self, endpoint: Endpoint, budget: Budget, replicas: Replicas, ids: ResponseIds) -> None:
        self.endpoint = endpoint
        self._budget = budget
        self._replicas = replicas
        self._ids = ids
        self._meter = CostMeter(endpoint, budget.in_dollars)
        self._workers = ThreadPoolExecutor(endpoint.concurrency, f"replay-{endpoint.name}")
        self._signer = Signer(endpoint)
        connect = partial(EndpointConnection, endpoint)
        self._connections: dict[int, EndpointConnection] = defaultdict(connect)  # By thread.
        # By request, since a cap that leaves room for one prompt may not for a longer one.
        self._refused_caps: TTLCache[int, int] = TTLCache(10_000, ttl=86_400)
        self._paused_until = 0.0
        self._lock = threading.Lock()

    def submit(self, request: ReplayRequest, batch: ReplayBatch) -> Future[CallOutcome]:
        return self._workers.submit(self._send, request, batch)

    def hang_up_if_due(self) -> None:
        for connection in list(self._connections.values()):
            connection.hang_up_if_due()

    def close(self) -> None:
        self._workers.shutdown()
        for connection in self._connections.values():
            connection.close()

    def _send(self, request: ReplayRequest, batch: ReplayBatch) -> CallOutcome:
        answers_before = batch.answers[request.deployment]
        attempts = list(self._attempts(request, batch))
        # A retry that could not be made must not hide the fault that called for it.
        outcome = next((each for each in reversed(attempts) if each.attempted), attempts[-1])
        if outcome.attempted:
            batch.note(request, outcome.failure, answers_before)
        return replace(outcome, lost=sum(each.lost for each in attempts))

    def _attempts(self, request: ReplayRequest, batch: ReplayBatch) -> Iterator[CallOutcome]:
        retries = 0
        while True:
            endpoint = self.endpoint
            try:
                calls = calls_for(endpoint, request)
            except (Unusable, *MISSHAPEN):
                yield _unsent(Failure(FailureKind.MALFORMED))
                return
            yield (outcome := self._first_accepted(request, calls, batch))
            if (failure := outcome.failure) is None or batch.known_failure(request):
                return
            if self.endpoint.gateway != endpoint.gateway:
                continue  # Now with the fields that the gateway needs.
            if failure.kind not in _PASSING:
                return
            if (asked_pause := failure.retry_after or 0) > _LONGEST_PAUSE:
                batch.given_up[request.deployment] = failure
                return
            with self._lock:
                self._paused_until = max(self._paused_until, time.monotonic() + asked_pause)
            if retries == endpoint.retries or not batch.retry:
                return
            if failure.retry_after is None:
                batch.stopped.wait(min(_FIRST_PAUSE * 3**retries, _LONGEST_PAUSE) * random.uniform(0.5, 1))
            retries += 1

    def _first_accepted(
        self, request: ReplayRequest, calls: list[HttpCall], batch: ReplayBatch
    ) -> CallOutcome:
        """Servers word the refusal of a cap in too many ways to tell, and a rejection costs nothing."""
        key = hash((request.model, calls[-1].payload))
        with self._lock:
            refused = self._refused_caps.get(key, 0)
        for call in calls[min(refused, len(calls) - 1) :]:
            worst = self._meter.worst_case(request.model, call)
            with batch.losses.risking(worst):
                outcome = self._attempt(request, call, worst, batch)
                batch.losses.add(outcome.lost, outcome.failure)
            failure = outcome.failure
            if failure is None or failure.kind is not FailureKind.REJECTED or failure.status == 404:
                break
        if outcome.answer and call is not calls[0]:
            with self._lock:
                self._refused_caps[key] = calls.index(call)
        return replace(outcome, parameters=call.parameters, dropped=call.dropped)

    def _attempt(
        self, request: ReplayRequest, call: HttpCall, worst: float, batch: ReplayBatch
    ) -> CallOutcome:
        """One sending, with its worst case reserved."""
        if not batch.known_failure(request):
            self._wait_turn(batch.stopped)
        if failure := batch.known_failure(request):
            return _unsent(failure)
        if (ticket := self._budget.reserve(worst)) is None:
            return _unsent(Failure(FailureKind.OVER_BUDGET))
        spent = worst
        try:
            if failure := batch.known_failure(request):  # The wait for the budget may have been long.
                spent = 0
                return _unsent(failure)
            outcome = self._signed_and_sent(call, batch.stopped)
            answer, failure = outcome.answer, outcome.failure
            if failure and failure.litellm_stepped_in:
                self.endpoint = self.endpoint.model_copy(update={"gateway": "litellm"})
            if answer is None:
                spent = worst if failure and failure.may_be_billed else 0
                return replace(outcome, lost=spent)
            usage, dollars, spent = self._meter.charge(request.model, call, answer)
        finally:
            self._budget.settle(ticket, spent)
        if self._ids.is_repeat(self.endpoint.name, answer, bodies.prompt_of(call.api, call.body)):
            return replace(outcome, answer=None, failure=Failure(FailureKind.CACHED), lost=spent)
        if not batch.make_room(answer.reply):
            return replace(outcome, answer=None, failure=Failure(FailureKind.TOO_LARGE), lost=spent)
        return replace(outcome, usage=usage, cost=dollars)

    def _signed_and_sent(self, call: HttpCall, stopped: threading.Event) -> CallOutcome:
        try:
            credentials = self._signer.headers(call.api, call.url, call.payload)
        except NoCredentials:
            return CallOutcome(datetime.now(UTC), failure=Failure(FailureKind.AUTH))
        outcome = self._connections[threading.get_ident()].send(call, credentials, stopped)
        if outcome.failure and outcome.failure.kind is FailureKind.AUTH:
            self._signer.forget()
        return outcome

    def _wait_turn(self, stopped: threading.Event) -> None:
        """Spaces out the requests of all replicas, and holds ours back when the endpoint asks for a pause."""
        while not stopped.wait(self._paused_until - time.monotonic()):
            if per_minute := self.endpoint.requests_per_minute:
                stopped.wait(self._replicas.book_turn(self.endpoint.name, 60 / per_minute))
            if self._paused_until <= time.monotonic():  # Else a pause began meanwhile, and the turn is lost.
                return


def _unsent(failure: Failure) -> CallOutcome:
    return CallOutcome(datetime.now(UTC), failure=failure, attempted=False)
