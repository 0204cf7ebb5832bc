"""Sorts exchanges into streams: one route's requests to one deployment."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property, partial
from statistics import fmean
from typing import NamedTuple

from detectors.checks import Checklist
from monitor.config import Config
from monitor.config.endpoints import Endpoint
from monitor.logs.exchange import Exchange, Skip
from monitor.routes.checks import Scorer
from monitor.routes.destination import NotReplayed, destination, endpoint_name
from monitor.routes.patterns import RoutePatterns
from monitor.routes.permissions import Served, may_read
from monitor.routes.personal_labels import with_shared_label
from monitor.routes.replayable import Allowed, SafeRequest, replayable
from monitor.routes.router import Router
from monitor.routes.skipping import attempt, count_skips
from monitor.store.erased import Erased
from monitor.store.tables import Watch

_LONGEST_MODEL_NAME = 300


class WatchKey(NamedTuple):
    route: str
    endpoint: str  # Empty when no endpoint serves the model.
    model: str

    @classmethod
    def of(cls, config: Config, route: str, exchange: Exchange) -> "WatchKey":
        return cls(route, endpoint_name(config, Served.of(exchange)), exchange.model)


def key_of(watch: Watch) -> WatchKey:
    return WatchKey(watch.route, watch.endpoint, watch.model)


def served_of(watch: Watch) -> Served:
    return Served(watch.model, watch.alias, watch.vendor)


@dataclass(frozen=True, repr=False)
class Entry:
    """An exchange with what the daemon makes of it. Its text is still raw."""

    exchange: Exchange
    revision: str
    checklist: Checklist
    allowed: Allowed
    place: int = 0  # In its sample, by time.

    @cached_property
    def request(self) -> SafeRequest | Skip:
        """What a replay would send, or why none can."""
        return replayable(self.exchange, self.allowed)


@dataclass(frozen=True)
class Stream:
    key: WatchKey
    entries: list[Entry] = field(default_factory=list)

    def destination(self, config: Config) -> Endpoint | NotReplayed:
        return destination(config, self.key.route, Served.of(self.entries[-1].exchange))

    @property
    def first_place(self) -> int:
        return min(entry.place for entry in self.entries)

    @property
    def replayable(self) -> list[Entry]:
        return [entry for entry in self.entries if not isinstance(entry.request, Skip)]

    @property
    def replayable_share(self) -> float:
        return len(self.replayable) / len(self.entries)

    @property
    def unreplayable(self) -> str | None:
        """The commonest reason that a request cannot be replayed."""
        reasons = Counter(str(entry.request) for entry in self.entries if isinstance(entry.request, Skip))
        return max(reasons, key=reasons.__getitem__, default=None)

    @property
    def check_names(self) -> Counter[str]:
        """How many requests have each check, the generic ones aside."""
        return Counter(check.name for entry in self.entries for check in entry.checklist.specific)

    @property
    def weakly_covered(self) -> bool:
        return fmean(entry.checklist.weak for entry in self.entries) > 0.5


def sort_traffic(
    exchanges: Sequence[Exchange], config: Config, router: Router, scorer: Scorer, erased: Erased
) -> tuple[list[Stream], Counter[str]]:
    """The streams, busiest first, and what was left out of them."""
    kept = list(erased.removed_from(exchanges))
    # A producer that retries writes a record twice. The id alone will not do: some logs reuse it.
    distinct = {(e.id, e.prompt.turns, e.answer and e.answer.reply): e for e in kept}.values()
    patterns = RoutePatterns(config)
    # The router learns from the whole batch first, so that it places the first exchange as well as the last.
    learnt, unlearnt = count_skips(
        attempt(_learn, exchange, config, patterns, router) for exchange in distinct
    )
    placed, unplaced = count_skips(attempt(_place, exchange, config, router) for exchange in learnt)
    checklists = [attempt(scorer.checklist, key.route, exchange.prompt) for exchange, key, _ in placed]
    streams: dict[WatchKey, Stream] = {}
    allowed_on = cache(partial(Allowed.on, config))
    places = _places([exchange for exchange, _, _ in placed])
    for (exchange, key, revision), checklist, place in zip(placed, checklists, places, strict=True):
        # One whose checks fail keeps its route, which can then say that it has no probes.
        checklist = Checklist() if isinstance(checklist, Skip) else checklist
        entry = Entry(exchange, revision, checklist, allowed_on(key.route), place)
        streams.setdefault(key, Stream(key)).entries.append(entry)
    skipped = Counter(erased=len(exchanges) - len(kept), duplicate=len(kept) - len(distinct))
    busiest_first = sorted(streams.values(), key=lambda stream: -len(stream.entries))
    return busiest_first, skipped + unlearnt + unplaced + count_skips(checklists)[1]


def _places(exchanges: Sequence[Exchange]) -> list[int]:
    """A sample comes one partition or file after another. If any record has no time, that order stands."""
    times = [exchange.time.timestamp() for exchange in exchanges if exchange.time]
    order = range(len(exchanges))
    by_time = sorted(order, key=times.__getitem__) if len(times) == len(exchanges) else order
    return sorted(order, key=by_time.__getitem__)


def _learn(exchange: Exchange, config: Config, patterns: RoutePatterns, router: Router) -> Exchange | Skip:
    needs_route = not exchange.route and "route" in config.privacy.include
    if not needs_route and not may_read(config, exchange):
        return Skip("out_of_scope")
    if not all(map(_is_name, (exchange.model, exchange.alias or ""))):
        return Skip("malformed")
    router.learn(exchange := with_shared_label(exchange, patterns))
    return exchange


def _place(exchange: Exchange, config: Config, router: Router) -> tuple[Exchange, WatchKey, str] | Skip:
    route = router.route_of(exchange)
    if not may_read(config, exchange, route):
        return Skip("out_of_scope")
    return exchange, WatchKey.of(config, route, exchange), router.revision_of(exchange, route)


def _is_name(model: str) -> bool:
    return len(model) <= _LONGEST_MODEL_NAME and model.isprintable()
