"""Sending to one endpoint: its workers, its rate limit and its retries."""

import random
import threading
import time
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from datetime import UTC, datetime
from functools import lru_cache

import httpx
import orjson

from monitor.config.endpoints import Endpoint
from monitor.config.prices import Price
from monitor.replay import costs, incoming
from monitor.replay.batch import Batch
from monitor.replay.budget import Purse
from monitor.replay.line import Line, Received
from monitor.replay.outcome import Failure, FailureKind, Outcome
from monitor.replay.outgoing import Outgoing, headers_for, outgoing
from monitor.replay.requests import ReplayRequest
from monitor.replay.response_ids import ResponseIds
from monitor.wire import bodies
from monitor.wire.answer import MISSHAPEN, Answer, Unusable, Usage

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


class Pace:
    """Spaces out an endpoint's requests, and holds them all back when it asks for a pause."""

    def __init__(self, per_minute: float | None) -> None:
        self._gap = 60 / per_minute if per_minute else 0
        self._next = 0.0
        self._lock = threading.Lock()

    def wait_turn(self, stopped: threading.Event) -> None:
        while True:
            with self._lock:
                if (wait := self._next - time.monotonic()) <= 0:
                    self._next = time.monotonic() + self._gap
                    return
            if stopped.wait(wait):
                return

    def pause(self, seconds: float) -> None:
        with self._lock:
            self._next = max(self._next, time.monotonic() + seconds)


class Sender:
    def __init__(self, endpoint: Endpoint, purse: Purse, in_dollars: bool) -> None:
        self.endpoint = endpoint
        self._purse = purse
        self._in_dollars = in_dollars
        self._headers = headers_for(endpoint)
        self._workers = ThreadPoolExecutor(endpoint.concurrency, f"replay-{endpoint.name}")
        self._lines: dict[int, Line] = {}
        self._pace = Pace(endpoint.requests_per_minute)
        self.response_ids = ResponseIds()

    def price(self, model: str) -> Price | None:
        return (costs.known_price if self._in_dollars else costs.price_of)(self.endpoint, model)

    def submit(self, request: ReplayRequest, price: Price | None, batch: Batch) -> Future[Outcome]:
        return self._workers.submit(self._send, request, price, batch)

    def close(self) -> None:
        self._workers.shutdown()
        for line in self._lines.values():
            line.close()

    def _send(self, request: ReplayRequest, price: Price | None, batch: Batch) -> Outcome:
        answers_before = batch.answers(request)
        attempts = list(self._attempts(request, price, batch))
        # A retry that could not be made must not hide the fault that called for it.
        outcome = next((each for each in reversed(attempts) if each.attempted), attempts[-1])
        if outcome.attempted:
            batch.note(request, outcome.failure, answers_before)
        return replace(outcome, lost=sum(each.lost for each in attempts))

    def _attempts(self, request: ReplayRequest, price: Price | None, batch: Batch) -> Iterator[Outcome]:
        retries = 0
        while True:
            endpoint = self.endpoint
            try:
                call = outgoing(endpoint, request)
            except (Unusable, *MISSHAPEN):
                yield _unsent(Failure(FailureKind.MALFORMED))
                return
            worst = self._amount(costs.worst_case(endpoint, call.body), price)
            with batch.losses.risking(worst):
                outcome, asked_pause = self._attempt(request, call, price, worst, batch)
                batch.losses.add(outcome.lost, outcome.failure)
            yield replace(outcome, parameters=call.parameters, dropped=call.dropped)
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

    def _attempt(
        self, request: ReplayRequest, call: Outgoing, price: Price | None, worst: float, batch: Batch
    ) -> tuple[Outcome, float | None]:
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
            received = self._post(call.url, orjson.dumps(call.body), request.stream, batch)
            if incoming.litellm_stepped_in(received.headers):
                self.endpoint = self.endpoint.model_copy(update={"gateway": "litellm"})
            result = incoming.result_of(received, self.endpoint.api, call.body)
            timed = Outcome(sent_at, latency=received.latency, first_token=received.first_token)
            if isinstance(result, Failure):
                if result.kind is FailureKind.CACHED or not incoming.may_be_billed(received):
                    reservation.spent = 0
                failed = replace(timed, failure=result, lost=reservation.spent)
                return failed, incoming.retry_after(received.headers)
            usage = _usage(result, call)
            reservation.spent = self._amount(usage, price)
        if self.response_ids.is_repeat(result, bodies.prompt_of(self.endpoint.api, call.body)):
            return replace(timed, failure=Failure(FailureKind.CACHED), lost=reservation.spent), None
        return replace(timed, answer=result, usage=usage, cost=price.cost(usage) if price else None), None

    def _post(self, url: str, payload: bytes, streamed: bool, batch: Batch) -> Received:
        if (worker := threading.get_ident()) not in self._lines:
            self._lines[worker] = Line(self.endpoint, self._headers)
        line = self._lines[worker]
        batch.lines.add(line)
        try:
            return line.post(_parsed_url(url), payload, streamed)
        finally:
            batch.lines.discard(line)

    def _amount(self, usage: Usage, price: Price | None) -> float:
        return price.cost(usage) if price and self._in_dollars else usage.tokens


def _unsent(failure: Failure) -> Outcome:
    return Outcome(datetime.now(UTC), failure=failure, attempted=False)


def _usage(answer: Answer, call: Outgoing) -> Usage:
    """A server that reports nothing, or zeros, must not make replays look free."""
    if answer.usage and answer.usage.tokens:
        return answer.usage
    return Usage(costs.estimate_input_tokens(call.body), costs.estimate_tokens(answer.reply.content))
