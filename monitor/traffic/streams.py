"""Sorts exchanges into streams: one route's requests to one deployment."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from statistics import fmean
from typing import NamedTuple

from detectors.checks import Checklist
from detectors.conversation import JsonObject
from monitor.config import Config
from monitor.logs.exchange import Exchange, Skip
from monitor.logs.routes import Router
from monitor.privacy.redactor import RedactionFailed
from monitor.privacy.scope import in_scope
from monitor.replay.requests import replayable
from monitor.replay.routing import endpoint_for
from monitor.scoring import Scorer

_LONGEST_MODEL_NAME = 300


class WatchKey(NamedTuple):
    route: str
    endpoint: str  # Empty when no endpoint serves the model.
    model: str

    @classmethod
    def of(cls, config: Config, route: str, model: str, alias: str | None) -> "WatchKey":
        endpoint = endpoint_for(config.endpoints, model, alias)
        return cls(route, endpoint.name if endpoint else "", model)


@dataclass(frozen=True, repr=False)
class Entry:
    """An exchange with what the daemon makes of it. Its text is still raw."""

    exchange: Exchange
    revision: str
    checklist: Checklist

    @cached_property
    def request(self) -> JsonObject | Skip:
        """What a replay would send, or why none can."""
        return replayable(self.exchange)


@dataclass(frozen=True)
class Stream:
    key: WatchKey
    entries: list[Entry] = field(default_factory=list)

    @property
    def replayable(self) -> list[Entry]:
        return [entry for entry in self.entries if not isinstance(entry.request, Skip)]

    @property
    def replayable_share(self) -> float:
        return len(self.replayable) / len(self.entries)

    @property
    def unreplayable(self) -> str | None:
        """The commonest reason that a request cannot be replayed."""
        reasons = Counter(entry.request.reason for entry in self.entries if isinstance(entry.request, Skip))
        return max(reasons, key=reasons.__getitem__, default=None)

    @property
    def check_names(self) -> Counter[str]:
        """How many requests have each check, the generic ones aside."""
        return Counter(check.name for entry in self.entries for check in entry.checklist.specific)

    @property
    def weakly_covered(self) -> bool:
        return fmean(entry.checklist.weak for entry in self.entries) > 0.5


def sort_traffic(
    exchanges: Sequence[Exchange], config: Config, router: Router, scorer: Scorer, skipped: Counter[str]
) -> list[Stream]:
    """The streams, busiest first. What is left out is added to `skipped`."""
    routed = _routed(_once_each(exchanges, skipped), config, router, skipped)
    streams: dict[WatchKey, Stream] = {}
    for exchange, route in routed:
        key = WatchKey.of(config, route, exchange.model, exchange.alias)
        entry = Entry(exchange, router.revision_of(exchange, route), scorer.checklist(route, exchange.prompt))
        streams.setdefault(key, Stream(key)).entries.append(entry)
    return sorted(streams.values(), key=lambda stream: -len(stream.entries))


def _once_each(exchanges: Sequence[Exchange], skipped: Counter[str]) -> list[Exchange]:
    """A producer that retries writes a record twice. The id alone will not do: some logs reuse it."""
    distinct = {(e.id, e.prompt.turns, e.answer and e.answer.reply): e for e in exchanges}
    skipped += Counter(duplicate=len(exchanges) - len(distinct))
    return list(distinct.values())


def _routed(
    exchanges: Sequence[Exchange], config: Config, router: Router, skipped: Counter[str]
) -> list[tuple[Exchange, str]]:
    learnt = []
    # The router learns from the whole batch first, so that it places the first exchange as well as the last.
    for exchange in exchanges:
        needs_route = not exchange.route and "route" in config.privacy.include
        if not needs_route and not in_scope(config.privacy, exchange):
            skipped["out_of_scope"] += 1
        elif len(exchange.model) > _LONGEST_MODEL_NAME:
            skipped["malformed"] += 1
        else:
            try:
                router.learn([exchange])
                learnt.append(exchange)
            except RedactionFailed:
                skipped["redaction_failed"] += 1
    routed = [(exchange, router.route_of(exchange)) for exchange in learnt]
    kept = [(exchange, route) for exchange, route in routed if in_scope(config.privacy, exchange, route)]
    skipped += Counter(out_of_scope=len(routed) - len(kept))
    return kept
