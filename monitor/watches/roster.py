"""Which routes are watched: the busiest first, up to the cap, until they go quiet."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from datetime import datetime, timedelta

from sqlmodel import Session, col, select

from detectors.policy.pool import POOL_SIZE
from monitor.config import Config
from monitor.routes.destination import deciding_alias, endpoint_name
from monitor.routes.permissions import Served
from monitor.routes.streams import Stream, WatchKey, key_of, served_of
from monitor.store.incidents import open_regressions
from monitor.store.intake import Waiting
from monitor.store.panels import expect_round, retire_watch, wake_pools
from monitor.store.tables import Pool, Watch
from monitor.watches.state import at_start

QUIET_FOR = timedelta(days=14)
# To take a watch's place, a newcomer must be this much busier, on this many sampled requests.
_DISPLACING_RATIO = 4
_DISPLACING_COUNT = 20
_MOST_WAITING = 500


class Roster:
    """The watches, within one transaction."""

    def __init__(self, session: Session, config: Config, now: datetime) -> None:
        self._session = session
        self._config = config
        self._now = now
        self._all = {key_of(watch): watch for watch in session.exec(select(Watch).order_by(col(Watch.id)))}
        self._woken: set[int] = set()
        self._pool_sizes: defaultdict[tuple[str, str], Counter[int]] = defaultdict(Counter)
        for key, watch in self._all.items():
            self._pool_sizes[key.endpoint, key.model][watch.pool_id] += 1

    @property
    def active(self) -> dict[WatchKey, Watch]:
        return {key: watch for key, watch in self._all.items() if watch.retired_at is None}

    def place(self, streams: Sequence[Stream]) -> list[Stream]:
        """Requests that have lost their endpoint stay with the watch that has their baseline."""
        taken = {stream.key for stream in streams}
        homeless = {stream.key for stream in streams if not stream.key.endpoint} - self.active.keys()
        homes = {
            key._replace(endpoint=""): key
            for key, watch in (self.active.items() if homeless else ())
            if key._replace(endpoint="") in homeless and key not in taken
            # Without a label's hash it has not been seen under today's rules, which know more vendors.
            if watch.label_hash is None or endpoint_name(self._config, served_of(watch)) != key.endpoint
        }
        return [Stream(homes.get(stream.key, stream.key), stream.entries) for stream in streams]

    def admit(
        self, streams: Sequence[Stream], per_entry: float, span: timedelta, waiting: dict[str, Waiting]
    ) -> dict[str, Waiting]:
        """Give each new stream a watch while there is room, or in place of a far quieter one.

        An entry stands for `per_entry` requests a day over `span`. Returns those who go on waiting.
        """
        active = self.active
        waiting = {name: each.later(span) for name, each in waiting.items() if each.span < QUIET_FOR}
        for stream in (stream for stream in streams if stream.key not in active):
            name = "\n".join(stream.key)
            seen = waiting.pop(name, Waiting(span=span)).plus(len(stream.entries), per_entry, span)
            if len(active) >= self._config.replay.max_watches:
                if seen.sampled < _DISPLACING_COUNT:
                    waiting[name] = seen
                    continue
                if not (quietest := self._displaced_by(seen, {stream.key for stream in streams})):
                    continue
                retire_watch(
                    self._session, active.pop(key_of(quietest)), "displaced by a busier route", self._now
                )
            active[stream.key] = self.enrol(stream)
            active[stream.key].requests_per_day = seen.requests_per_day
        return dict(sorted(waiting.items(), key=lambda item: -item[1].sampled)[:_MOST_WAITING])

    def enrol(self, stream: Stream) -> Watch:
        """A new watch has no id until the session is flushed."""
        key, served = stream.key, Served.of(stream.entries[-1].exchange)
        if key not in self._all:
            self._all[key] = Watch(
                **key._asdict(),
                pool_id=self._join_pool(key),
                first_seen_at=self._now,
                last_seen_at=self._now,
            )
            self._session.add(self._all[key])
        watch = self._all[key]
        if watch.retired_at or not watch.stale_at:
            watch.stale_at = expect_round(self._now, self._config.replay.every)
            watch.sqlmodel_update(at_start()._asdict())
            if watch.pool_id not in self._woken:
                self._woken.add(watch.pool_id)
                wake_pools(self._session, [watch.pool_id], self._now)
        watch.alias, watch.vendor = deciding_alias(self._config, served) or watch.alias, served.vendor
        watch.retired_at, watch.last_seen_at = None, self._now
        return watch

    def retire_quiet(self, streams: Sequence[Stream]) -> None:
        """Call it only while other routes have traffic: when all the logs stop, no route is at fault."""
        seen = {stream.key for stream in streams}
        for watch in self._dispensable():
            if key_of(watch) not in seen and self._now - watch.last_seen_at > QUIET_FOR:
                retire_watch(self._session, watch, f"no traffic for {QUIET_FOR.days} days", self._now)

    def update_traffic(self, streams: Sequence[Stream], per_entry: float, weight: float) -> None:
        counts = {stream.key: len(stream.entries) for stream in streams}
        for key, watch in self.active.items():
            rate = counts.get(key, 0) * per_entry
            watch.requests_per_day += weight * (rate - watch.requests_per_day)

    def _displaced_by(self, newcomer: Waiting, arriving: set[WatchKey]) -> Watch | None:
        def traffic(watch: Watch) -> float:
            # One that has been silent for longer than it ever spoke was a one-off, however large.
            over = self._now - watch.last_seen_at > watch.last_seen_at - watch.first_seen_at
            return 0 if over and key_of(watch) not in arriving else watch.requests_per_day

        spare = (
            watch
            for watch in self._dispensable()
            if traffic(watch) * self._config.route(watch.route).priority * _DISPLACING_RATIO
            < newcomer.requests_per_day
        )
        return min(spare, key=lambda watch: (traffic(watch), watch.requests_per_day), default=None)

    def _dispensable(self) -> list[Watch]:
        in_incident = {watch.id for _, watch in open_regressions(self._session)}
        watches = (watch for watch in self.active.values() if watch.id not in in_incident)
        return [watch for watch in watches if not self._config.route(watch.route).pinned]

    def _join_pool(self, key: WatchKey) -> int:
        """The deployment's first pool with room, or a new one."""
        sizes = self._pool_sizes[key.endpoint, key.model]
        if (id := next((pool for pool, size in sizes.items() if size < POOL_SIZE), None)) is None:
            self._session.add(pool := Pool(endpoint=key.endpoint, model=key.model, due_at=self._now))
            self._session.flush()
            id = pool.id
        sizes[id] += 1
        return id
