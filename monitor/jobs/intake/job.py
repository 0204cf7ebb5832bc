"""Intake: sample the logs, score the logged replies, and keep the panels full."""

import logging
from collections import Counter
from collections.abc import Sequence
from datetime import datetime, timedelta

from monitor.daemon.runtime import Runtime
from monitor.errors import UserError
from monitor.jobs.intake.live import follow_stream
from monitor.jobs.intake.panels import PanelKeeper
from monitor.logs.exchange import UNREADABLE, Exchange
from monitor.logs.files.whole import nothing_readable
from monitor.logs.sources import open_source
from monitor.routes.router import Router
from monitor.routes.streams import Stream, sort_traffic
from monitor.store.checkpoints import load_checkpoint, save_checkpoint
from monitor.store.database import DatabaseError
from monitor.store.intake import IntakeState
from monitor.store.leases import Lease, LeaseLost
from monitor.store.panels import wake_pools
from monitor.store.tallies import tally_logged
from monitor.watches.config_edits import follow_labels
from monitor.watches.roster import Roster

log = logging.getLogger(__name__)


class Intake:
    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self._config = runtime.config
        self._source = open_source(runtime.config.source)

    def run(self, lease: Lease) -> None:
        now = self._runtime.clock()
        try:
            self._take_sample(lease, now)
        except (LeaseLost, DatabaseError):
            raise
        except Exception as error:
            self._note_failure(lease, error, now)

    def _take_sample(self, lease: Lease, now: datetime) -> None:
        runtime, config = self._runtime, self._config
        with runtime.store.read() as session:
            state = IntakeState.load(session)
            router = Router(
                runtime.key, runtime.redactor.text, load_checkpoint(session, "router"), runtime.labels.name
            )
        sample = self._source.sample(state.position)
        exchanges, skipped = sample.read()
        if state.sampled_at is None and not exchanges and UNREADABLE & skipped.keys():
            raise nothing_readable("the source", skipped)
        exchanges = self._without_echoes(exchanges, skipped)
        streams = sort_traffic(exchanges, config, router, runtime.scorer, skipped)
        span = state.span(exchanges, now)
        per_entry = sample.new / max(len(sample.records), 1) * (timedelta(days=1) / span)

        with lease.write() as session:
            follow_labels(session, config, runtime.labels, _names_by_label(streams), now)
            roster = Roster(session, config, now)
            streams = roster.place(streams)
            if streams:
                state.waiting = roster.admit(streams, per_entry, span, state.waiting)
            roster.retire_quiet(streams)
        watches = roster.active
        if streams:
            roster.update_traffic(streams, per_entry, state.weigh(span, now))
            state.unwatched = sorted({stream.key.route for stream in streams if stream.key not in watches})
        watched = (stream for stream in streams if stream.key in watches and not runtime.stopping.is_set())
        live = [follow_stream(runtime, watches[stream.key], stream, now, skipped) for stream in watched]
        probes = PanelKeeper(runtime, router, watches, skipped).new_probes(streams, now)
        if runtime.stopping.is_set():
            return  # The position stays, so the next start reads these records again.
        urgent = {result.watch.id for result in live if result.urgent} | {probe.watch_id for probe in probes}

        # The position moves with the results, so that a crash neither loses a sample nor counts it twice.
        with lease.write() as session:
            session.add_all([*watches.values(), *probes])
            for result in live:
                session.add_all(result.events)
                tally_logged(session, result.watch.id, result.scorecards, now)
            wake_pools(session, {watch.pool_id for watch in watches.values() if watch.id in urgent}, now)
            state.follow_format(exchanges, skipped)
            state.advance(sample.position, skipped, now)
            state.save(session)
            save_checkpoint(session, "router", router.state())
        facts = {"records": len(sample.records), "skipped": dict(skipped), "new_probes": len(probes)}
        log.log(logging.INFO if sample.records else logging.DEBUG, "intake", extra=facts)

    def _without_echoes(self, exchanges: list[Exchange], skipped: Counter[str]) -> list[Exchange]:
        ids = self._runtime.replayer.response_ids
        ids.sync()
        kept = [e for e in exchanges if not (e.answer and ids.is_echo(e.answer, e.prompt))]
        skipped += Counter(own_replay=len(exchanges) - len(kept))
        return kept

    def _note_failure(self, lease: Lease, error: Exception, now: datetime) -> None:
        """A source that has never answered is a mistake in the config; after that it is an outage."""
        known = isinstance(error, UserError)
        with lease.write() as session:
            state = IntakeState.load(session)
            if known and state.sampled_at is None:
                raise error
            state.problem = str(error) if known else "a fault of driftpanel's own; see the daemon's log."
            state.tried_at, state.failures = now, state.failures + 1
            state.save(session)
        log.warning(
            "cannot read the logs", extra={"problem": state.problem}, exc_info=None if known else error
        )


def _names_by_label(streams: Sequence[Stream]) -> dict[str, str]:
    return {
        e.exchange.route: stream.key.route for stream in streams for e in stream.entries if e.exchange.route
    }
