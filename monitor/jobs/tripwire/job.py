"""Tripwire: a turn for every deployment that is replayed. Nothing that fails here touches a watch."""

import logging
import threading
from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime
from itertools import chain, islice

from sqlmodel import Session

from detectors.findings import Change, Finding
from detectors.policy.causes import describe_trip
from detectors.policy.settings import Settings
from detectors.tripwire.sensor import BUDGET_SHARE
from monitor.clock import Clock
from monitor.config import Config
from monitor.incidents.lifecycle import record_findings
from monitor.jobs.tripwire.turn import Turn
from monitor.probes.costs import Tariff, Tariffs
from monitor.replay.replayer import Replayer
from monitor.store.incidents import paged_upstream
from monitor.store.leases import Lease
from monitor.store.panels import active_watches, wake_pools
from monitor.store.tables import Watch
from monitor.store.tallies import tally_overhead
from monitor.store.tripwires import Tripwire, all_tripwires

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class TripwireJob:
    config: Config
    settings: Settings
    tariffs: Tariffs
    replayer: Replayer
    clock: Clock
    stopping: threading.Event

    def run(self, lease: Lease) -> None:
        if not self.config.replay.tripwire:
            return
        now, allowance = self.clock(), BUDGET_SHARE * self.settings.daily_cap
        tally_of = f"{now.date()} in {'dollars' if self.config.replay.budget.in_dollars else 'tokens'}"
        with lease.store.read() as session:
            turns = self._turns(session)
        for turn in turns:
            if turn.row.tally_of != tally_of:
                turn.row.tally_of, turn.row.calls, turn.row.spent = tally_of, 0, 0
            turn.begin(self.settings, allowance / len(turns), now)
        try:
            while self._send_some(lease, turns, allowance - sum(turn.row.spent for turn in turns)):
                if any(turn.trip for turn in turns):  # It must not wait for a slow endpoint.
                    self._save(lease, turns)
        finally:  # What was spent must count, or a fault could spend it again and again.
            self._save(lease, turns)

    def _save(self, lease: Lease, turns: list[Turn]) -> None:
        with lease.write() as session:
            paged = paged_upstream(session)
            for turn in turns:
                if (turn.row.endpoint, turn.row.model) in paged:
                    turn.sensor.forget_last_trips()
                if turn.trip:
                    self._announce(session, turn, turn.trip, self.clock())
                tally_overhead(session, turn.busiest.id, "tripwire", turn.untallied, self.clock())
                turn.row.sensor, turn.trip, turn.untallied = turn.sensor.to_json(), None, []
                session.merge(turn.row)

    def _turns(self, session: Session) -> list[Turn]:
        replayed: dict[tuple[str, str], list[tuple[Watch, Tariff]]] = defaultdict(list)
        for watch in active_watches(session):
            if watch.replay_cost is not None and isinstance(tariff := self.tariffs.of(watch), Tariff):
                replayed[watch.endpoint, watch.model].append((watch, tariff))
        rows = all_tripwires(session)
        for endpoint, model in replayed.keys() - rows.keys():
            rows[endpoint, model] = Tripwire(endpoint=endpoint, model=model)
        return [
            Turn(rows[key], pairs[0][1], [watch for watch, _ in pairs]) for key, pairs in replayed.items()
        ]

    def _send_some(self, lease: Lease, turns: list[Turn], money: float) -> bool:
        """Whether there was anything to send."""
        batches = []
        for turn in turns:
            batches.append(turn.next_requests(money))
            money -= len(batches[-1]) * turn.call_cost
        if self.stopping.is_set() or not any(batches):
            return False
        outcomes = iter(self.replayer.send_all(list(chain(*batches)), self.stopping, retry=False))
        lease.note_progress()
        for turn, batch in zip(turns, batches, strict=True):
            turn.take(list(islice(outcomes, len(batch))), self.clock())
        return True

    def _announce(self, session: Session, turn: Turn, trip: Change, now: datetime) -> None:
        turn.row.trip, turn.row.tripped_at = trip, now
        busiest = turn.busiest
        evidence = (
            f"The tripwire of this deployment tripped: {describe_trip(trip)}.",
            "This alone does not mean that replies got worse. Extra replays will test that.",
        )
        record_findings(
            session, self.config, [Finding(busiest.id, "notice", "upstream", (trip,), evidence)], now
        )
        wake_pools(session, {watch.pool_id for watch in turn.watches}, now)
        log.info("tripwire tripped", extra={"endpoint": busiest.endpoint, "model": busiest.shown_model})
