"""Sending many requests to their endpoints at once, under one budget."""

import math
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Future, wait
from contextlib import suppress
from queue import Empty, SimpleQueue
from typing import Self

from monitor.config.endpoints import Endpoint
from monitor.providers.costs import known_price
from monitor.replay.budget import Budget
from monitor.replay.outcome import CallOutcome
from monitor.replay.replicas import NoReplicas, Replicas, ResponseIds
from monitor.replay.request import ReplayRequest
from monitor.replay.reserve import WaitingBudget
from monitor.replay.retry import EndpointSender, ReplayBatch

_POLL_SECONDS = 0.05


class Replayer:
    """Several threads may share one. Raises `UserError` at once if an endpoint's key is missing."""

    def __init__(
        self, endpoints: Sequence[Endpoint], budget: Budget, replicas: Replicas | None = None
    ) -> None:
        budget, replicas = WaitingBudget(budget), replicas or NoReplicas()
        self.response_ids = ResponseIds(replicas)
        self._in_dollars = budget.in_dollars
        self._senders = {
            each.name: EndpointSender(each, budget, replicas, self.response_ids) for each in endpoints
        }

    def send_all(
        self,
        requests: Sequence[ReplayRequest],
        stop: threading.Event | None = None,
        on_outcome: Callable[[CallOutcome], object] | None = None,
        *,
        loss_limit: float = math.inf,
        retry: bool = True,
    ) -> list[CallOutcome]:
        """An outcome for each request, in their order. Setting `stop` ends calls in flight too.

        Once attempts that brought no reply have cost `loss_limit`, in the budget's unit, the rest fail
        unsent. One call is let through while any of it is left, so it can be passed by less than one call.
        """
        for name, model in {(request.endpoint, request.model) for request in requests}:
            endpoint = self._senders[name].endpoint
            if self._in_dollars:
                known_price(endpoint, model)  # Raises before anything is sent.
        self.response_ids.sync()
        batch, stop = ReplayBatch(loss_limit, retry), stop or threading.Event()
        if stop.is_set():
            batch.stopped.set()
        futures: list[Future[CallOutcome]] = []
        finished: SimpleQueue[Future[CallOutcome]] = SimpleQueue()
        try:
            for request in requests:
                futures.append(self._senders[request.endpoint].submit(request, batch))
                futures[-1].add_done_callback(finished.put)
            for _ in futures:
                outcome = self._next_finished(finished, batch, stop).result()
                if on_outcome:
                    on_outcome(outcome)
        except BaseException:  # Ctrl-C, or the budget's database is down: leave nothing running.
            batch.stopped.set()
            while wait(futures, _POLL_SECONDS).not_done:
                self._hang_up_if_due()
            raise
        self.response_ids.sync()
        return [future.result() for future in futures]

    def _next_finished(
        self, finished: SimpleQueue[Future[CallOutcome]], batch: ReplayBatch, stop: threading.Event
    ) -> Future[CallOutcome]:
        """While it waits, the calling thread hangs up on calls that are late or no longer wanted."""
        while True:
            if stop.is_set():
                batch.stopped.set()
            self._hang_up_if_due()
            self.response_ids.sync_if_due()
            with suppress(Empty):
                return finished.get(timeout=_POLL_SECONDS)

    def _hang_up_if_due(self) -> None:
        for sender in self._senders.values():
            sender.hang_up_if_due()

    def close(self) -> None:
        for sender in self._senders.values():
            sender.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
