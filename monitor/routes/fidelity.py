"""How near a route's replays come to what production sent."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

from alerts.phrases import percent
from monitor.config import Config
from monitor.config.endpoints import Endpoint
from monitor.logs.exchange import Skip
from monitor.logs.reasons import counted_as, explained
from monitor.providers.addresses import api_at
from monitor.routes.streams import Entry, Stream

_MOST_REASONS = 8


@dataclass(frozen=True)
class Fidelity:
    """Shares of the route's requests, by the names in monitor/logs/reasons.toml."""

    approximate_share: float = 0
    not_replayed: dict[str, float] = field(default_factory=dict)
    approximate: dict[str, float] = field(default_factory=dict)

    @classmethod
    def of(cls, stream: Stream, config: Config) -> "Fidelity":
        endpoint, total = stream.destination(config), len(stream.entries)
        refusals = Counter(str(entry.request) for entry in stream.entries if isinstance(entry.request, Skip))
        gaps = [
            list(gaps_of(entry, endpoint if isinstance(endpoint, Endpoint) else None))
            for entry in stream.entries
        ]

        def shares(counts: Counter[str]) -> dict[str, float]:
            return {name: number / total for name, number in counts.most_common(_MOST_REASONS)}

        return cls(
            approximate_share=sum(map(bool, gaps)) / total,
            not_replayed=shares(refusals),
            approximate=shares(Counter(gap for own in gaps for gap in own)),
        )

    def in_words(self) -> Iterator[str]:
        for state, reasons in (("not replayed", self.not_replayed), ("approximate", self.approximate)):
            for name, share in reasons.items():
                yield f"{percent(share)} {state} ({name}): {'; '.join(filter(None, explained(name)))}"


def gaps_of(entry: Entry, endpoint: Endpoint | None) -> Iterator[str]:
    if isinstance(entry.request, Skip):
        return
    exchange = entry.exchange
    yield from (counted_as(gap, exchange.format) for gap in sorted(entry.request.gaps))
    if endpoint and api_at(endpoint, exchange.api, exchange.model, served_it=True) != exchange.api:
        yield f"translated {exchange.api}"
