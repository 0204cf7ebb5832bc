"""Which routes are watched: the busiest first, up to the cap, until they go quiet."""

import logging
from collections import Counter
from collections.abc import Sequence
from datetime import datetime, timedelta

from sqlmodel import Session, col, select

from detectors.policy.pool import POOL_SIZE
from monitor.config import Config
from monitor.oncall.findings import drop_incidents
from monitor.privacy.scope import route_in_scope
from monitor.store.incidents import open_regressions
from monitor.store.panels import blank_probes
from monitor.store.tables import Event, Pool, Probe, Watch
from monitor.traffic.streams import Stream, WatchKey

log = logging.getLogger(__name__)

_UNSERVED = "no endpoint lists this model under `models`, so its logs are scored but nothing is replayed"
QUIET_FOR = timedelta(days=14)
# To take a watch's place, a newcomer must be this much busier, on this many sampled requests.
_DISPLACING_RATIO = 4
_DISPLACING_COUNT = 20


def key_of(watch: Watch) -> WatchKey:
    return WatchKey(watch.route, watch.endpoint, watch.model)


class Roster:
    """The watches, within one transaction."""

    def __init__(self, session: Session, config: Config, now: datetime) -> None:
        self._session = session
        self._config = config
        self._now = now
        self._all = {key_of(watch): watch for watch in session.exec(select(Watch).order_by(col(Watch.id)))}

    @property
    def active(self) -> dict[WatchKey, Watch]:
        return {key: watch for key, watch in self._all.items() if watch.retired_at is None}

    def admit(self, streams: Sequence[Stream], requests_per_entry: float) -> None:
        """Give each new stream a watch while there is room, or in place of a far quieter one."""
        active = self.active
        for stream in (stream for stream in streams if stream.key not in active):
            rate = len(stream.entries) * requests_per_entry
            if len(active) >= self._config.replay.max_watches:
                quietest = self._displaced_by(rate) if len(stream.entries) >= _DISPLACING_COUNT else None
                if quietest is None:
                    return
                self._retire(active.pop(key_of(quietest)), "displaced by a busier route")
            active[stream.key] = self.enrol(stream.key)
            active[stream.key].requests_per_day = rate

    def enrol(self, key: WatchKey) -> Watch:
        if key not in self._all:
            self._all[key] = Watch(
                **key._asdict(),
                pool_id=self._pool_with_room(key),
                first_seen_at=self._now,
                last_seen_at=self._now,
            )
            self._session.add(self._all[key])
            if not key.endpoint:
                log.warning(_UNSERVED, extra={"route": key.route, "model": key.model})
            self._session.flush()
        watch = self._all[key]
        watch.retired_at, watch.last_seen_at = None, self._now
        return watch

    def retire_quiet(self, streams: Sequence[Stream]) -> None:
        """Only while other routes have traffic: when all the logs stop, no route is at fault."""
        seen = {stream.key for stream in streams}
        for watch in self._dispensable() if seen else ():
            if key_of(watch) not in seen and self._now - watch.last_seen_at > QUIET_FOR:
                self._retire(watch, f"no traffic for {QUIET_FOR.days} days")

    def follow_config(self) -> None:
        """Let go of what an edited config no longer allows, so that none of it is sent again."""
        config = self._config
        for watch in self.active.values():
            moved = WatchKey.of(config, watch.route, watch.model, watch.alias) != key_of(watch)
            excluded = not route_in_scope(config.privacy, watch.route)
            if moved or excluded:
                self._retire(watch, "out of scope" if excluded else "its model now has another endpoint")
                drop_incidents(self._session, config, [watch.id], self._now)
        for watch in self._all.values():
            if config.route(watch.route).numbers_only or not route_in_scope(config.privacy, watch.route):
                probes = self._session.exec(select(Probe.id).where(Probe.watch_id == watch.id)).all()
                blank_probes(self._session, probes, self._now)

    def update_traffic(self, streams: Sequence[Stream], requests_per_entry: float, weight: float) -> None:
        counts = {stream.key: len(stream.entries) for stream in streams}
        for key, watch in self.active.items():
            rate = counts.get(key, 0) * requests_per_entry
            watch.requests_per_day += weight * (rate - watch.requests_per_day)

    def _displaced_by(self, rate: float) -> Watch | None:
        spare = (
            watch
            for watch in self._dispensable()
            if watch.requests_per_day * self._config.route(watch.route).priority * _DISPLACING_RATIO < rate
        )
        return min(spare, key=lambda watch: watch.requests_per_day, default=None)

    def _dispensable(self) -> list[Watch]:
        in_incident = {watch.id for _, watch in open_regressions(self._session)}
        watches = (watch for watch in self.active.values() if watch.id not in in_incident)
        return [watch for watch in watches if not self._config.route(watch.route).pinned]

    def _retire(self, watch: Watch, reason: str) -> None:
        watch.retired_at = self._now
        self._session.add(Event(watch_id=watch.id, at=self._now, kind="retired", text=reason))

    def _pool_with_room(self, key: WatchKey) -> int:
        deployment = (key.endpoint, key.model)
        sizes = Counter(
            watch.pool_id for watch in self._all.values() if (watch.endpoint, watch.model) == deployment
        )
        if roomy := [pool for pool, size in sizes.items() if size < POOL_SIZE]:
            return roomy[0]
        pool = Pool(endpoint=key.endpoint, model=key.model, due_at=self._now)
        self._session.add(pool)
        self._session.flush()
        return pool.id
