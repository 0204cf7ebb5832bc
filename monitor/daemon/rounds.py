"""Starts the pools' rounds, each endpoint's apart, so that a slow one holds up no other."""

import threading
from collections import defaultdict
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime, timedelta
from functools import partial

from monitor.clock import Clock
from monitor.daemon.worker import Worker, guarded
from monitor.store.leases import Lease, leases_held
from monitor.store.panels import active_pools
from monitor.store.tables import Pool

# Two keep an endpoint's connections busy between rounds; more would only keep work from other replicas.
_ROUNDS_PER_ENDPOINT = 2
_LONGEST_PAUSE = timedelta(minutes=5)


class Rounds:
    def __init__(
        self, watch: Callable[[int, Lease], None], worker: Worker, every: timedelta, clock: Clock
    ) -> None:
        self._watch = watch
        self._worker = worker
        self._every = every
        self._clock = clock
        self._threads: dict[str, ThreadPoolExecutor] = defaultdict(
            lambda: ThreadPoolExecutor(_ROUNDS_PER_ENDPOINT)
        )
        self._running: dict[str, set[int]] = defaultdict(set)
        self._failed_at: dict[int, datetime] = {}
        self._changed = threading.Condition()

    def run_all(self) -> None:
        """One round for every pool, due or not."""
        with self._worker.store.read() as session:
            pools = active_pools(session)
        rounds = [
            self._threads[pool.endpoint].submit(
                self._worker.run_in_turn, pool.lease, partial(self._watch, pool.id)
            )
            for pool in pools
        ]
        for round_ in rounds:
            round_.result()

    def start_due(self) -> None:
        self._worker.pulse.beat("scheduler")
        with self._changed, self._worker.store.read() as session:
            taken, now = leases_held(session), self._clock()
            # The furthest from its time goes first, be it overdue or planned too far ahead, so none starves.
            for pool in sorted(active_pools(session), key=lambda pool: -abs(now - pool.due_at)):
                running = self._running[pool.endpoint]
                free = pool.lease not in taken and pool.id not in running
                if free and len(running) < _ROUNDS_PER_ENDPOINT and self._is_due(pool):
                    running.add(pool.id)
                    self._threads[pool.endpoint].submit(self._run, pool)

    def wait(self) -> None:
        """Until no round is running."""
        with self._changed:
            self._changed.wait_for(lambda: not any(self._running.values()))

    def close(self) -> None:
        for threads in list(self._threads.values()):
            threads.shutdown()

    def _run(self, pool: Pool) -> None:
        if not guarded(self._worker.run, pool.lease, partial(self._watch_if_due, pool.id)):
            # Its replays may have been paid for and lost. Retrying at once could spend the whole budget so.
            self._failed_at[pool.id] = self._clock()
        with self._changed:
            self._running[pool.endpoint].remove(pool.id)
            guarded(self.start_due)
            self._changed.notify_all()

    def _watch_if_due(self, pool_id: int, lease: Lease) -> None:
        with self._worker.store.read() as session:
            due = self._is_due(session.get_one(Pool, pool_id))
        if due:  # Another replica may have just had its turn.
            self._watch(pool_id, lease)

    def _is_due(self, pool: Pool) -> bool:
        now, failed_at = self._clock(), self._failed_at.get(pool.id)
        pause = min(self._every, _LONGEST_PAUSE)
        if self._worker.stopping.is_set() or (failed_at and abs(now - failed_at) < pause):
            return False
        # A round that is due far ahead was planned before the clock was set back.
        return not now < pool.due_at <= now + 2 * self._every
