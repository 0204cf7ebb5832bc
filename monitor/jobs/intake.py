"""Intake: sample the logs, score the logged replies, and keep the panels full."""

import logging
from collections import Counter
from datetime import datetime, timedelta

from sqlmodel import Session

from monitor.errors import UserError
from monitor.logs.exchange import UNREADABLE, Exchange
from monitor.logs.files import nothing_readable
from monitor.logs.routes import Router
from monitor.logs.sources import open_source
from monitor.oncall.health import report_health
from monitor.panel.keeper import PanelKeeper
from monitor.runtime import Runtime
from monitor.store.checkpoints import recall, remember
from monitor.store.leases import Lease
from monitor.store.panels import wake_pools
from monitor.store.tallies import tally_logged
from monitor.traffic.live import follow_stream
from monitor.traffic.roster import Roster
from monitor.traffic.state import IntakeState
from monitor.traffic.streams import sort_traffic

log = logging.getLogger(__name__)

_FAILURES_BEFORE_ALERT = 3
_FORMAT_CHANGED = (
    "Cannot read the logs: most new records hold no request and reply that driftpanel knows. "
    "If their format has changed, `driftpanel score` on a sample shows why they are skipped."
)


class Intake:
    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self._config = runtime.config
        self._source = open_source(runtime.config.source)

    def run(self, lease: Lease) -> None:
        runtime, config, now = self._runtime, self._config, self._runtime.clock()
        with runtime.store.read() as session:
            state = IntakeState.load(session)
            router = Router(runtime.key, runtime.redactor.text, recall(session, "router"))
        state.tried_at = now
        try:
            sample = self._source.sample(state.position)
        except UserError as error:
            self._note_failure(lease, state, error, now)
            return
        exchanges, skipped = sample.read(config.source)
        if state.sampled_at is None and not exchanges and UNREADABLE & skipped.keys():
            raise nothing_readable("the source", skipped)
        exchanges = self._without_echoes(exchanges, skipped)
        streams = sort_traffic(exchanges, config, router, runtime.scorer, skipped)
        span = state.span(exchanges, now)
        requests_per_entry = sample.new / max(len(sample.records), 1) * (timedelta(days=1) / span)

        with lease.write() as session:
            roster = Roster(session, config, now)
            roster.admit(streams, requests_per_entry)
            roster.retire_quiet(streams)
        watches = roster.active
        if streams:
            roster.update_traffic(streams, requests_per_entry, state.weigh(span, now))
            state.unwatched = sorted({stream.key.route for stream in streams if stream.key not in watches})
        live = [follow_stream(runtime, watches[s.key], s, now) for s in streams if s.key in watches]
        probes = PanelKeeper(runtime, router, watches, skipped).new_probes(streams, now)
        urgent = {result.watch.id for result in live if result.alarmed} | {probe.watch_id for probe in probes}

        # The position moves with the results, so that a crash neither loses a sample nor counts it twice.
        with lease.write() as session:
            session.add_all([*watches.values(), *probes])
            for result in live:
                session.add_all(result.events)
                tally_logged(session, result.watch.id, result.scorecards, now)
            wake_pools(session, {watch.pool_id for watch in watches.values() if watch.id in urgent}, now)
            self._report_health(session, state, state.stopped_parsing(exchanges, skipped), now)
            state.advance(sample.position, skipped, now)
            state.save(session)
            remember(session, "router", router.state())
        facts = {"records": len(sample.records), "skipped": dict(skipped), "new_probes": len(probes)}
        log.log(logging.INFO if sample.records else logging.DEBUG, "intake", extra=facts)

    def _without_echoes(self, exchanges: list[Exchange], skipped: Counter[str]) -> list[Exchange]:
        ids = self._runtime.replayer.response_ids
        ids.sync()
        kept = [e for e in exchanges if not (e.answer and ids.is_echo(e.answer, e.prompt))]
        skipped += Counter(own_replay=len(exchanges) - len(kept))
        return kept

    def _note_failure(self, lease: Lease, state: IntakeState, error: UserError, now: datetime) -> None:
        """A source that has never answered is a mistake in the config; after that it is an outage."""
        if state.sampled_at is None:
            raise error
        state.failures += 1
        log.warning("cannot read the logs", extra={"problem": str(error)})
        with lease.write() as session:
            state.save(session)
            if state.failures >= _FAILURES_BEFORE_ALERT:
                report_health(session, self._config, "logs", f"Cannot read the logs: {error}", now)

    def _report_health(
        self, session: Session, state: IntakeState, unreadable: bool | None, now: datetime
    ) -> None:
        if unreadable is not None or state.failures:
            report_health(session, self._config, "logs", _FORMAT_CHANGED if unreadable else None, now)
