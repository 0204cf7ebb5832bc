"""Scores a log route by route, so that each reply is also held against its route's other replies."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice
from typing import NamedTuple

from detectors.checks import Scorecard, score
from detectors.checks.habits import Departure, Habits
from detectors.checks.learning import Example, RouteLearner, example_of, is_never_met
from detectors.checks.traits import TraitMaker
from monitor.config import Config
from monitor.logs.exchange import Exchange
from monitor.routes.checks import Scorer, expected_of
from monitor.routes.router import Router

_BATCH = 2000  # Routes, and what they never meet, are learnt from this many records at a time.


class ScoredRecord(NamedTuple):
    route: str
    exchange: Exchange
    card: Scorecard
    habits: Habits | None
    departure: Departure | None  # Its text is raw.


@dataclass
class _RouteSoFar:
    learner: RouteLearner = field(default_factory=RouteLearner)
    replies: int = 0
    unmet: Counter[str] = field(default_factory=Counter)

    def add(self, example: Example) -> None:
        self.replies += 1
        self.unmet.update(example.unmet)
        if not self.learner.is_full:
            self.learner.add(example)

    def conclude(self) -> tuple[Habits | None, list[str]]:
        """All its replies say what is never met: an export may start with its newest, broken ones."""
        habits, _ = self.learner.conclude()
        return habits, [name for name, n in self.unmet.items() if habits and is_never_met(n / self.replies)]


def scored_records(
    exchanges: Iterable[Exchange], config: Config, scorer: Scorer, only: str | None
) -> Iterator[ScoredRecord]:
    so_far: defaultdict[str, _RouteSoFar] = defaultdict(_RouteSoFar)
    routed = (pair for pair in Router().routed(exchanges, _BATCH) if only in (None, pair[0]))
    while batch := list(islice(routed, _BATCH)):
        makers = {route: TraitMaker(muted=tuple(config.route(route).muted)) for route in dict(batch)}
        scored = []
        for route, exchange in batch:
            reply = exchange.answer.reply if exchange.answer else None
            card = score(scorer.checklist(route, exchange.prompt, expected_of(exchange)), reply)
            example = example_of(card, makers[route], None, hash(exchange.prompt.turns)) if reply else None
            scored.append((route, exchange, card, example))
            if example:
                so_far[route].add(example)
        learnt = {route: so_far[route].conclude() for route in makers}
        for route, exchange, card, example in scored:
            habits, never_met = learnt[route]
            departure = habits.broken_habit(example.without(never_met)) if habits and example else None
            yield ScoredRecord(route, exchange, card.setting_aside(never_met), habits, departure)
