"""Sending to one endpoint: its workers and its retries."""

import random
import threading
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from datetime import UTC, datetime
from functools import lru_cache

import httpx
from cachetools import TTLCache

from monitor.config.endpoints import Endpoint
from monitor.providers import bodies
from monitor.providers.answer import MISSHAPEN, Unusable
from monitor.replay import incoming
from monitor.replay.batch import Batch
from monitor.replay.budget import Purse
from monitor.replay.line import Line, Received
from monitor.replay.meter import Meter
from monitor.replay.outcome import CallOutcome, Failure, FailureKind
from monitor.replay.outgoing import Outgoing, headers_for, outgoing
from monitor.replay.pace import Pace
from monitor.replay.request import ReplayRequest
from monitor.replay.response_ids import ResponseIds

_FIRST_PAUSE = 0.25
_LONGEST_PAUSE = 60
_PASSING = (
    FailureKind.RATE_LIMIT,
    FailureKind.SERVER,
    FailureKind.UNREACHABLE,
    FailureKind.TIMEOUT,
    FailureKind.CUT_STREAM,
)
_parsed_url = lru_cache(maxsize=1024)(httpx.URL)


class Sender:
    def __init__(self, endpoint: Endpoint, purse: Purse, meter: Meter, pace: Pace, ids: ResponseIds) -> None:
        self.endpoint = endpoint
        self._purse = purse
        self._meter = meter
        self._pace = pace
        self._ids = ids
        self._headers = headers_for(endpoint)
        self._workers = ThreadPoolExecutor(endpoint.concurrency, f"replay-{endpoint.name}")
        self._lines: dict[int, Line] = {}
        # By request, since a cap that leaves room for one prompt may not for a longer one.
        self._refused_caps: TTLCache[int, int] = TTLCache(10_000, ttl=86_400)
        self._lock = threading.Lock()

    def submit(self, request: ReplayRequest, batch: Batch) -> Future[CallOutcome]:
        return self._workers.submit(self._send, request, batch)

    def close(self) -> None:
        self._workers.shutdown()
        for line in self._lines.values():
            line.close()

    def _send(self, request: ReplayRequest, batch: Batch) -> CallOutcome:
        answers_before = batch.answers(request)
        attempts = list(self._attempts(request, batch))
        # A retry that could not be made must not hide the fault that called for it.
        outcome = next((each for each in reversed(attempts) if each.attempted), attempts[-1])
        if outcome.attempted:
            batch.note(request, outcome.failure, answers_before)
        return replace(outcome, lost=sum(each.lost for each in attempts))

    def _attempts(self, request: ReplayRequest, batch: Batch) -> Iterator[CallOutcome]:
        retries = 0
        while True:
            endpoint = self.endpoint
            try:
                calls = outgoing(endpoint, request)
            except (Unusable, *MISSHAPEN):
                yield _unsent(Failure(FailureKind.MALFORMED))
                return
            outcome, asked_pause = self._first_accepted(request, calls, batch)
            yield outcome
            if outcome.failure is None or batch.verdict(request):
                return
            if self.endpoint.gateway != endpoint.gateway:
                continue  # Now with the fields that the gateway needs.
            if outcome.failure.kind not in _PASSING:
                return
            if asked_pause is not None and asked_pause > _LONGEST_PAUSE:
                batch.give_up(request, outcome.failure)
                return
            self._pace.pause(asked_pause or 0)
            if retries == endpoint.retries or not batch.retry:
                return
            if asked_pause is None:
                batch.stopped.wait(min(_FIRST_PAUSE * 3**retries, _LONGEST_PAUSE) * random.uniform(0.5, 1))
            retries += 1

    def _first_accepted(
        self, request: ReplayRequest, calls: list[Outgoing], batch: Batch
    ) -> tuple[CallOutcome, float | None]:
        """Servers word the refusal of a cap in too many ways to tell, and a rejection costs nothing."""
        key = hash((request.model, calls[-1].payload))
        with self._lock:
            refused = self._refused_caps.get(key, 0)
        for call in calls[min(refused, len(calls) - 1) :]:
            worst = self._meter.worst_case(request.model, call)
            with batch.losses.risking(worst):
                outcome, asked_pause = self._attempt(request, call, worst, batch)
                batch.losses.add(outcome.lost, outcome.failure)
            failure = outcome.failure
            if failure is None or failure.kind is not FailureKind.REJECTED or failure.status == 404:
                break
        if outcome.answer and call is not calls[0]:
            with self._lock:
                self._refused_caps[key] = calls.index(call)
        return replace(outcome, parameters=call.parameters, dropped=call.dropped), asked_pause

    def _attempt(
        self, request: ReplayRequest, call: Outgoing, worst: float, batch: Batch
    ) -> tuple[CallOutcome, float | None]:
        """One reserved sending, and the pause that the endpoint asked for."""
        if not batch.verdict(request):
            self._pace.wait_turn(batch.stopped)
        if foregone := batch.verdict(request):
            return _unsent(foregone), None
        with self._purse.reserved(worst) as reservation:
            if reservation is None:
                return _unsent(Failure(FailureKind.OVER_BUDGET)), None
            if foregone := batch.verdict(request):  # The wait for the budget may have been long.
                reservation.spent = 0
                return _unsent(foregone), None
            sent_at = datetime.now(UTC)
            received = self._post(call.url, call.payload, request.stream, batch)
            if incoming.litellm_stepped_in(received.headers):
                self.endpoint = self.endpoint.model_copy(update={"gateway": "litellm"})
            result = incoming.result_of(received, self.endpoint.api, call.body)
            timed = CallOutcome(sent_at, latency=received.latency, first_token=received.first_token)
            if isinstance(result, Failure):
                if result.kind is FailureKind.CACHED or not incoming.may_be_billed(received):
                    reservation.spent = 0
                failed = replace(timed, failure=result, lost=reservation.spent)
                return failed, incoming.retry_after(received.headers)
            bill = self._meter.bill(request.model, call, result)
            reservation.spent = bill.amount
        if self._ids.is_repeat(self.endpoint.name, result, bodies.prompt_of(self.endpoint.api, call.body)):
            return replace(timed, failure=Failure(FailureKind.CACHED), lost=bill.amount), None
        if not batch.make_room(result.reply):
            return replace(timed, failure=Failure(FailureKind.TOO_LARGE), lost=bill.amount), None
        return replace(timed, answer=result, usage=bill.usage, cost=bill.dollars), None

    def _post(self, url: str, payload: bytes, streamed: bool, batch: Batch) -> Received:
        if (worker := threading.get_ident()) not in self._lines:
            self._lines[worker] = Line(self.endpoint, self._headers)
        line = self._lines[worker]
        batch.lines.add(line)
        try:
            return line.post(_parsed_url(url), payload, streamed)
        finally:
            batch.lines.discard(line)


def _unsent(failure: Failure) -> CallOutcome:
    return CallOutcome(datetime.now(UTC), failure=failure, attempted=False)
