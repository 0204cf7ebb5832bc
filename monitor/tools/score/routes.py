"""Scores a log route by route, so that each reply is also held against its route's other replies."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass, field
from functools import cache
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
from monitor.tools.cores import on_every_core
from monitor.tools.whole_log import seconds_to_score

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
    maker_of = cache(lambda route: TraitMaker(muted=tuple(config.route(route).muted)))

    def scored(routed: tuple[str, Exchange]) -> tuple[Scorecard, Example | None]:
        route, exchange = routed
        reply = exchange.answer.reply if exchange.answer else None
        card = score(scorer.checklist(route, exchange.prompt, expected_of(exchange)), reply)
        return card, example_of(card, maker_of(route), None, hash(exchange.prompt.turns)) if reply else None

    so_far: defaultdict[str, _RouteSoFar] = defaultdict(_RouteSoFar)
    routed = (pair for pair in Router().routed(exchanges, _BATCH) if only in (None, pair[0]))
    with closing(on_every_core(scored, routed, seconds_to_score)) as results:
        while batch := list(islice(results, _BATCH)):
            for (route, _), (_, example) in batch:
                if example:
                    so_far[route].add(example)
            learnt = {route: so_far[route].conclude() for route in {route for (route, _), _ in batch}}
            for (route, exchange), (card, example) in batch:
                habits, never_met = learnt[route]
                departure = habits.broken_habit(example.without(never_met)) if habits and example else None
                yield ScoredRecord(route, exchange, card.setting_aside(never_met), habits, departure)
            batch.clear()  # Before the next is read.
