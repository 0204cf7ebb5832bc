"""Runs the jobs: on a schedule, or for a number of cycles back to back."""

import logging
import threading
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from functools import partial

from apscheduler.executors.pool import ThreadPoolExecutor
from apscheduler.schedulers.background import BackgroundScheduler

from monitor.daemon.heartbeat import Heartbeat
from monitor.daemon.rounds import Rounds
from monitor.daemon.runtime import Runtime
from monitor.daemon.worker import Worker, guarded
from monitor.jobs.health_alerts import review_health
from monitor.jobs.intake.job import Intake
from monitor.jobs.notify.job import Notify
from monitor.jobs.publish.job import Publish
from monitor.jobs.retention import tidy
from monitor.jobs.startup import prepare_panels
from monitor.store.intake import IntakeState
from monitor.store.leases import LEASE_SECONDS, Lease

log = logging.getLogger(__name__)


class Daemon:
    def __init__(self, runtime: Runtime) -> None:
        config, clock = runtime.config, runtime.clock
        self.ready = threading.Event()
        self.runtime = runtime
        self._worker = Worker(runtime)
        self._intake = Intake(runtime)
        self._notify = Notify(config, clock)
        self._publish = Publish(config, clock)
        self._heartbeat = Heartbeat(runtime)
        self.rounds = Rounds(runtime, self._worker)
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
        self.runtime.stopping.set()
        self._scheduler.shutdown()
        self.rounds.close()
        self.runtime.replayer.close()

    def prepare(self) -> None:
        self._worker.run_in_turn("intake", partial(prepare_panels, self.runtime))
        self._worker.run_in_turn("tidy", partial(tidy, self.runtime))
        self.ready.set()

    def cycle(self) -> None:
        """One intake, one round for every pool, and one delivery."""
        self._worker.run_in_turn("intake", self._intake.run)
        self.rounds.run_all()
        self._review_health()
        self._worker.run_in_turn("notify", self._notify.run)

    def run_cycles(self, cycles: int) -> None:
        for _ in range(cycles):
            if not self.runtime.stopping.is_set():
                self.cycle()
        self._worker.run_in_turn("publish", self._publish.run)
        self._worker.run_in_turn("notify", partial(self._notify.run, flush=True))
        self._heartbeat.send()

    def schedule(self) -> list[tuple[timedelta, Callable[[], object]]]:
        """How often each job is asked. Whether it then has work follows from the database and the clock."""
        run, second, minute = self._worker.run, timedelta(seconds=1), timedelta(minutes=1)
        return [
            (self.runtime.config.source.every / 4, partial(run, "intake", self._sample_if_due)),
            (second, self.rounds.start_due),
            (
                min(minute, self.runtime.config.replay.every, self.runtime.config.source.every),
                self._review_health,
            ),
            (second, self._deliver),
            (minute, partial(run, "publish", self._publish.run)),
            (minute, self._heartbeat.send),
            (60 * minute, partial(run, "tidy", partial(tidy, self.runtime))),
        ]

    def serve(self) -> None:
        """Until asked to stop."""
        runtime = self.runtime
        self._worker.run("intake", self._sample_if_due)  # Unguarded, so that a wrong source stops the start.
        for period, work in self.schedule():
            self._every(period, work)
        log.info("running")
        while not runtime.stopping.wait(1):
            self._follow_clock()
        log.info("stopping")

    def _sample_if_due(self, lease: Lease) -> None:
        """Every replica asks, and the first to find the sample due takes it."""
        with self.runtime.store.read() as session:
            last = IntakeState.load(session).tried_at
        if last is None or abs(self.runtime.clock() - last) >= self.runtime.config.source.every * 0.9:
            self._intake.run(lease)

    def _deliver(self) -> None:
        if self._notify.is_due(self.runtime.store):
            self._worker.run("notify", self._notify.run)

    def _review_health(self) -> None:
        with self.runtime.store.write() as session:
            review_health(session, self.runtime.config, self._up_since, self.runtime.clock())

    def _follow_clock(self) -> None:
        """APScheduler plans by the wall clock, and would sleep through the time that it is set back by."""
        now = datetime.now(UTC)
        for job in self._scheduler.get_jobs():
            if job.next_run_time > now + 2 * job.trigger.interval:
                job.modify(next_run_time=now)

    def _every(self, period: timedelta, work: Callable[[], object]) -> None:
        self._scheduler.add_job(guarded, "interval", (work,), seconds=period.total_seconds())
