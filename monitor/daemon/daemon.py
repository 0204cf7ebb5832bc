"""Runs the jobs: on a schedule, or for a number of cycles back to back.

The jobs never call each other. Intake leaves probes, and a summary of the logs, in the database, and the
tripwire its trips. The watch job leaves incidents and queued messages there, and notify sends those.
"""

import logging
import threading
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from functools import cache, partial

from apscheduler.executors.pool import ThreadPoolExecutor
from apscheduler.schedulers.background import BackgroundScheduler

from detectors.tripwire.sensor import TURNS_PER_CYCLE
from monitor.clock import Clock, utc_now
from monitor.config import Config
from monitor.daemon.heartbeat import Heartbeat
from monitor.daemon.liveness import Pulse
from monitor.daemon.rounds import Rounds
from monitor.daemon.wiring import wire
from monitor.daemon.worker import Worker, guarded
from monitor.incidents.health_alerts import review_health
from monitor.store.database import Store
from monitor.store.leases import LEASE_SECONDS

log = logging.getLogger(__name__)


class Daemon:
    """Unless `paced`, cycles run back to back and the budget is only a cap."""

    def __init__(self, config: Config, store: Store, *, paced: bool, clock: Clock = utc_now) -> None:
        self.config = config
        self.store = store
        self.clock = clock
        self.ready, self.stopping, self.pulse = threading.Event(), threading.Event(), Pulse()
        self._jobs = wire(config, store, clock, self.stopping, paced=paced)
        self._worker = Worker(store, self.pulse, self.stopping)
        self._heartbeat = Heartbeat(config.daemon, store, self.pulse, clock)
        self.rounds = Rounds(self._jobs.watch.run, self._worker, config.replay.every, clock)
        self._scheduler = BackgroundScheduler(
            timezone=UTC,
            executors={"default": ThreadPoolExecutor(8)},
            job_defaults={"misfire_grace_time": None},
        )
        self._up_since = clock()

    def __enter__(self) -> "Daemon":
        self._every(timedelta(seconds=LEASE_SECONDS / 4), self._worker.leases.renew)
        self._scheduler.start()
        return self

    def __exit__(self, *_: object) -> None:
        """Rounds in flight send no more, and save what they have."""
        self.stopping.set()
        self._scheduler.shutdown()
        self.rounds.close()
        self._jobs.replayer.close()

    def prepare(self) -> None:
        for job in self._jobs.at_start:
            self._worker.run_in_turn("intake", job)
        self._worker.run_in_turn("retention", self._jobs.retention)
        self.ready.set()

    def cycle(self) -> None:
        """One intake, one turn for every tripwire, one round for every pool, and one delivery."""
        self._worker.run_in_turn("intake", self._jobs.intake.run)
        guarded(self._worker.run_in_turn, "tripwire", self._jobs.tripwire.run)
        self.rounds.run_all()
        self._review_health()
        self._worker.run_in_turn("notify", self._jobs.notify.run)

    def run_cycles(self, cycles: int) -> None:
        for _ in range(cycles):
            if not self.stopping.is_set():
                self.cycle()
        self._worker.run_in_turn("publish", self._jobs.publish.run)
        self._worker.run_in_turn("notify", partial(self._jobs.notify.run, flush=True))
        self._heartbeat.send()

    def schedule(self) -> list[tuple[timedelta, Callable[[], object]]]:
        """How often each job is asked. Whether it then has work follows from the database and the clock."""
        config, jobs, run = self.config, self._jobs, self._worker.run
        second, minute = timedelta(seconds=1), timedelta(minutes=1)
        return [
            (config.source.every / 4, partial(run, "intake", jobs.intake.run_if_due)),
            (max(config.replay.every / TURNS_PER_CYCLE, second), partial(run, "tripwire", jobs.tripwire.run)),
            (second, self.rounds.start_due),
            (min(minute, config.replay.every, config.source.every), self._review_health),
            (second, self._deliver),
            (minute, partial(run, "publish", jobs.publish.run)),
            (minute, self._heartbeat.send),
            (60 * minute, partial(run, "retention", jobs.retention)),
        ]

    def serve(self) -> None:
        """Until asked to stop."""
        start = cache(self._start_schedule)  # Pages and rounds need not wait for the first panels.
        # Unguarded, so that a wrong source stops the start.
        self._worker.run("intake", partial(self._jobs.intake.run_if_due, once_scored=start))
        start()
        while not self.stopping.wait(1):
            self._follow_clock()
        log.info("stopping")

    def _start_schedule(self) -> None:
        for period, work in self.schedule():
            self._every(period, work)
        log.info("running")

    def _deliver(self) -> None:
        if self._jobs.notify.is_due(self.store):
            self._worker.run("notify", self._jobs.notify.run)

    def _review_health(self) -> None:
        with self.store.write() as session:
            review_health(session, self.config, self._up_since, self.clock())

    def _follow_clock(self) -> None:
        """APScheduler plans by the wall clock, and would sleep through the time that it is set back by."""
        now = datetime.now(UTC)
        for job in self._scheduler.get_jobs():
            if job.next_run_time > now + 2 * job.trigger.interval:
                job.modify(next_run_time=now)

    def _every(self, period: timedelta, work: Callable[[], object]) -> None:
        self._scheduler.add_job(guarded, "interval", (work,), seconds=period.total_seconds())
