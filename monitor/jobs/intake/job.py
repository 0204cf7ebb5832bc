"""Intake: sample the logs, score the logged replies, and keep the panels full."""

import logging
import threading
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from itertools import chain

from detectors.conversation import JsonObject
from monitor.clock import Clock
from monitor.config import Config
from monitor.errors import UserError
from monitor.jobs.intake.live import LiveScorer
from monitor.jobs.intake.panels import NewProbes, PanelFiller
from monitor.jobs.intake.switches import SwitchFollower
from monitor.logs.exchange import Exchange
from monitor.logs.files.reader import nothing_readable
from monitor.logs.files.source import FileSource
from monitor.logs.kafka.source import KafkaSource
from monitor.logs.reasons import unreadable
from monitor.replay.replicas import ResponseIds
from monitor.routes.checks import Scorer
from monitor.routes.router import Router
from monitor.routes.safe_names import SafeNames
from monitor.routes.streams import Stream, WatchKey, sort_traffic
from monitor.store.checkpoints import load_checkpoint, save_checkpoint
from monitor.store.database import DatabaseError
from monitor.store.erased import Erased, add_probes
from monitor.store.intake import IntakeState
from monitor.store.leases import Lease, LeaseLost
from monitor.store.panels import retire_probes, wake_pools
from monitor.store.tables import Watch
from monitor.store.tallies import tally_logged
from monitor.watches.config_edits import follow_labels, name_models
from monitor.watches.roster import Roster

log = logging.getLogger(__name__)

# Where a sample began whose panels are still being filled. After a stop, they are filled from there again.
_UNFILLED = "unfilled"


@dataclass(frozen=True)
class IntakeJob:
    config: Config
    source: KafkaSource | FileSource
    own_replies: ResponseIds
    key: bytes = field(repr=False)
    labels: SafeNames
    scorer: Scorer
    live: LiveScorer
    filler: PanelFiller
    clock: Clock
    stopping: threading.Event

    def run(self, lease: Lease, once_scored: Callable[[], object] = lambda: None) -> None:
        """`once_scored` is called when the sample's scores are saved. Many new panels take longer."""
        now = self.clock()
        try:
            self._take_sample(lease, now, once_scored)
        except (LeaseLost, DatabaseError):
            raise
        except Exception as error:
            _note_failure(lease, error, now)

    def run_if_due(self, lease: Lease, once_scored: Callable[[], object] = lambda: None) -> None:
        """Every replica asks, and the first to find the sample due takes it."""
        with lease.store.read() as session:
            last = IntakeState.load(session).tried_at
        if last is None or abs(self.clock() - last) >= self.config.source.every * 0.9:
            self.run(lease, once_scored)

    def _take_sample(self, lease: Lease, now: datetime, once_scored: Callable[[], object]) -> None:
        with lease.store.read() as session:
            state = IntakeState.load(session)
            router = self.labels.router(load_checkpoint(session, "router"))
            erased = Erased.load(session, self.key)
            unfilled = load_checkpoint(session, _UNFILLED)
        sample = self.source.sample(state.position)
        read, unread = sample.exchanges_and_skips()
        if state.sampled_at is None and not read and unreadable(unread):
            raise nothing_readable("the source", unread)
        exchanges = self._without_own_replays(read)
        streams, unsorted = sort_traffic(exchanges, self.config, router, self.scorer, erased)

        span = state.span(exchanges, now)
        per_entry = sample.new / max(len(sample.calls), 1) * (timedelta(days=1) / span)
        unwatched = state.unwatched
        streams, watches = self._find_watches(lease, state, streams, per_entry, span, now)
        switches, live = SwitchFollower(watches, streams, unwatched, router, now), []
        for stream in (stream for stream in switches.in_order() if not self.stopping.is_set()):
            switches.begin(stream)
            live.append(self.live.follow(watches[stream.key], stream, now))
        news = switches.follow({result.watch.id: result.scorecards for result in live})
        urgent = {result.watch.id for result in live if result.urgent} | news.urgent
        batches = self.filler.new_probes(lease.store, watches, streams, news.handovers, urgent, now)
        probes, unredacted, replaced, is_last = next(batches)
        if self.stopping.is_set():
            return  # The position stays, so the next start reads these records again.
        skipped = unread + Counter(own_replay=len(read) - len(exchanges)) + unsorted + unredacted
        skipped = sum((result.skipped for result in live), skipped)
        urgent |= {probe.watch_id for probe in probes}

        # The position moves with the results, so that a crash neither loses a sample nor counts it twice.
        with lease.write() as session:
            session.add_all([*watches.values(), *news.events])
            add_probes(session, probes)
            retire_probes(session, replaced, now)
            for result in live:
                session.add_all(result.events)
                tally_logged(session, result.watch.id, result.scorecards, now)
            wake_pools(session, {watch.pool_id for watch in watches.values() if watch.id in urgent}, now)
            if not (is_last or unfilled):
                save_checkpoint(session, _UNFILLED, {"position": state.position})
            state.follow_format(exchanges, skipped)
            state.advance(sample.position, skipped, now)
            state.save(session)
            save_checkpoint(session, "router", router.state())
        facts = {"records": len(sample.calls), "skipped": dict(skipped), "new_probes": len(probes)}
        log.log(logging.INFO if sample.calls else logging.DEBUG, "intake", extra=facts)
        once_scored()
        if unfilled:
            again = self._streams_since(unfilled["position"], self.labels.router(router.state()), erased)
            batches = chain(batches, self.filler.new_probes(lease.store, watches, again, {}, (), now))
        if unfilled or not is_last:
            self._fill_panels(lease, batches, watches.values())

    def _streams_since(self, position: JsonObject, router: Router, erased: Erased) -> list[Stream]:
        read, _ = self.source.sample(position).exchanges_and_skips()
        return sort_traffic(self._without_own_replays(read), self.config, router, self.scorer, erased)[0]

    def _fill_panels(self, lease: Lease, batches: Iterable[NewProbes], watches: Collection[Watch]) -> None:
        for probes, unredacted, *_ in batches:
            if self.stopping.is_set():
                return
            lease.note_progress()
            filled = {probe.watch_id for probe in probes}
            with lease.write() as session:
                session.add_all(watches)
                add_probes(session, probes)
                wake_pools(session, {watch.pool_id for watch in watches if watch.id in filled}, self.clock())
                state = IntakeState.load(session)
                state.skipped = dict(unredacted + Counter(state.skipped))
                state.save(session)
            log.info("panels", extra={"new_probes": len(probes)})
        with lease.write() as session:
            save_checkpoint(session, _UNFILLED, {})

    def _without_own_replays(self, exchanges: list[Exchange]) -> list[Exchange]:
        self.own_replies.sync()
        return [e for e in exchanges if not (e.answer and self.own_replies.is_echo(e.answer, e.prompt))]

    def _find_watches(
        self,
        lease: Lease,
        state: IntakeState,
        streams: Sequence[Stream],
        per_entry: float,
        span: timedelta,
        now: datetime,
    ) -> tuple[list[Stream], dict[WatchKey, Watch]]:
        """The streams under their watches' keys, and all active watches."""
        names = {e.exchange.route: s.key.route for s in streams for e in s.entries if e.exchange.route}
        # Out here, since it may load the name model.
        models = {stream.key.model: self.labels.model(stream.key.model) for stream in streams}
        with lease.write() as session:
            follow_labels(session, self.config, self.labels, names, now)
            roster = Roster(session, self.config, now)
            if placed := roster.place(streams):
                state.waiting = roster.admit(placed, per_entry, span, state.waiting)
                roster.retire_quiet(placed)
            name_models(session, models)
        watches = roster.active
        if placed:
            roster.update_traffic(placed, per_entry, state.weigh(span, now))
            state.unwatched = sorted({stream.key.route for stream in placed if stream.key not in watches})
        return placed, watches


def _note_failure(lease: Lease, error: Exception, now: datetime) -> None:
    """A source that has never answered is a mistake in the config; after that it is an outage."""
    known = isinstance(error, UserError)
    with lease.write() as session:
        state = IntakeState.load(session)
        if known and state.sampled_at is None:
            raise error
        state.problem = str(error) if known else "an internal error; see the daemon's log."
        state.tried_at, state.failures = now, state.failures + 1
        state.save(session)
    log.warning("cannot read the logs", extra={"problem": state.problem}, exc_info=None if known else error)
