"""Scores every reply of a log, and keeps just enough to work out each metric in time order."""

import math
import zlib
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field, fields, replace
from functools import cache
from itertools import islice
from typing import Generic, NamedTuple, TypeVar

import numpy as np
from cachetools import LRUCache
from numpy.typing import NDArray

from detectors.change.ranks import Floats
from detectors.checks import Checklist, Result, Scorecard, score
from detectors.checks.habits import Departure, Habits, learn_request, rates_of, shares_of
from detectors.checks.learning import Example, example_of, learn_route
from detectors.checks.parsing import ParsedReply
from detectors.checks.traits import TraitMaker, Traits, choices_of, is_declared
from detectors.conversation import Prompt
from detectors.observation import LEARNT, RATES, Metric
from detectors.policy.thresholds import WARM_REPLIES
from monitor.config import Config
from monitor.logs.exchange import Exchange
from monitor.routes.checks import Scorer
from monitor.routes.router import Router
from monitor.tools.cores import on_every_core
from monitor.tools.whole_log import seconds_to_score

_ROUTED_AT_ONCE = 1000
_CHECKLISTS_KEPT, _CARDS_KEPT = 10_000, 4000
_CHOICE_FIELDS = 6
_FEWEST_TO_LEARN = 4  # Replies to one request. A request with twice as many has usual values of its own.
_REQUESTS_COMPARED = 30

Order = NDArray[np.intp]
T = TypeVar("T")


@dataclass(slots=True)
class _Repeating(Generic[T]):
    """A long list of which each different entry is kept once."""

    distinct: list[T] = field(default_factory=list)
    places: "array[int]" = field(default_factory=lambda: array("i"))
    _known: dict[object, int] = field(default_factory=dict)

    def append(self, key: object, entry: T) -> None:
        self.places.append(place := self._known.setdefault(key, len(self.distinct)))
        if place == len(self.distinct):
            self.distinct.append(entry)

    def __getitem__(self, record: int) -> T:
        return self.distinct[self.places[record]]


class _Scored(NamedTuple):
    """What one reply gives, whatever the others are."""

    request: int
    input: int
    length: int
    results: tuple[Result, ...]
    example: Example
    choices: dict[str, str]

    @classmethod
    def of(cls, prompt: Prompt, card: Scorecard, maker: TraitMaker) -> "_Scored":
        return cls(
            hash((prompt.turns, repr((prompt.tools, prompt.json_schema, prompt.forced_tool)))),
            hash(tuple(turn for turn in prompt.turns if turn.role != "system")),
            card.length,
            card.results,
            example_of(card, maker, prompt),
            choices_of(card, prompt),
        )


class Column(NamedTuple):
    metric: Metric
    values: Floats  # NaN where unscored. For `choice` they are places in `labels`.
    labels: Sequence[str] = ()
    wavered: Sequence[bool] = ()  # For each request that has usual answers.


@dataclass(slots=True)
class RouteScores:
    """The scores of one route on one model, in the file's order."""

    ids: list[str] = field(default_factory=list)
    places: "array[int]" = field(default_factory=lambda: array("q"))  # In the file.
    requests: "array[int]" = field(default_factory=lambda: array("q"))
    inputs: "array[int]" = field(default_factory=lambda: array("q"))  # The request, less its system prompt.
    times: "array[float]" = field(default_factory=lambda: array("d"))
    lengths: "array[float]" = field(default_factory=lambda: array("d"))
    tokens: "array[float]" = field(default_factory=lambda: array("d"))
    cards: _Repeating[Scorecard] = field(default_factory=_Repeating)
    examples: _Repeating[Example] = field(default_factory=_Repeating)
    choices: _Repeating[dict[str, str]] = field(default_factory=_Repeating)
    declared: dict[str, bool] = field(default_factory=dict)  # By field of `choices`: may its name be shown?

    def add(self, place: int, exchange: Exchange, scored: _Scored) -> None:
        usage = exchange.answer and exchange.answer.usage
        self.ids.append(exchange.id)
        self.places.append(place)
        self.requests.append(scored.request)
        self.inputs.append(scored.input)
        self.times.append(exchange.time.timestamp() if exchange.time else math.nan)
        self.lengths.append(scored.length)
        self.tokens.append(usage.output_tokens if usage and usage.output_tokens else math.nan)
        verdicts = tuple((r.name, r.verdict, r.cause, not r.check.source) for r in scored.results)
        self.cards.append(verdicts, Scorecard(scored.results, ParsedReply(0)))
        traits, choices = scored.example.traits, scored.choices
        self.examples.append(
            hash((traits.marks, *traits.values.items(), traits.exact, verdicts)), scored.example
        )
        self.choices.append(tuple(choices.items()), choices)
        for name in (name for name in choices if name not in self.declared):
            self.declared[name] = is_declared(name, exchange.prompt)

    def extend(self, other: "RouteScores", records: Sequence[int]) -> None:
        self.declared |= other.declared
        for name in (each.name for each in fields(self) if each.name != "declared"):
            column = getattr(self, name)
            for entry in map(getattr(other, name).__getitem__, records):
                if isinstance(column, _Repeating):
                    column.append(id(entry), entry)
                else:
                    column.append(entry)

    def in_time_order(self) -> Order:
        return in_time_order(np.array(self.times))

    def columns(self, order: Order) -> Iterator[Column]:
        records: list[int] = order.tolist()
        habits, never_met = learn_route(replace(self.examples[n], request=self.requests[n]) for n in records)
        rates = [card.setting_aside(never_met).observation.rates for card in self.cards.distinct]
        learnt, wavered = self._learnt(records, habits, never_met)
        for metric in RATES:
            stated = np.array([each.get(metric, math.nan) for each in rates], float)[self.cards.places]
            values = np.where(np.isnan(stated), learnt[metric], stated) if metric in LEARNT else stated
            yield Column(metric, values, wavered=wavered)
        yield Column(Metric.LENGTH, np.array(self.lengths))
        yield Column(Metric.COST, np.array(self.tokens))
        fields = Counter(name for choices in self.choices.distinct for name in choices)
        for name, _ in fields.most_common(_CHOICE_FIELDS):
            labels = list(
                dict.fromkeys(choices[name] for choices in self.choices.distinct if name in choices)
            )
            codes = [labels.index(each[name]) if name in each else math.nan for each in self.choices.distinct]
            shown = name if self.declared[name] else "a field"
            named = [f"{shown}: {label}" if name else label for label in labels]
            yield Column(Metric.CHOICE, np.array(codes, float)[self.choices.places], named)

    def _learnt(
        self, records: list[int], habits: Habits | None, never_met: list[str]
    ) -> tuple[dict[Metric, Floats], list[bool]]:
        """A request that comes often is held to its own first replies, and any other to the route's."""
        by_request: defaultdict[int, list[int]] = defaultdict(list)
        for record in records:
            by_request[self.requests[record]].append(record)

        def first_replies(own: list[int]) -> list[Traits]:
            return [self.examples[n].without(never_met) for n in own[: min(len(own) // 2, WARM_REPLIES) or 1]]

        route = {
            key: shares_of(first_replies(own)) for key, own in islice(by_request.items(), _REQUESTS_COMPARED)
        }
        columns = {metric: np.full(len(records), math.nan) for metric in LEARNT}
        wavered: list[bool] = []
        for request, own in by_request.items():
            usual, departures = habits, list[dict[Metric, Departure | None]]()
            if len(own) >= 2 * _FEWEST_TO_LEARN:
                others = [shares for other, shares in route.items() if other != request]
                usual, departures = learn_request(first_replies(own), others)
                wavered += [usual.wavers] * bool(usual.values or usual.wavers)
            if usual:
                departures += (
                    usual.departures(self.examples[n].without(never_met)) for n in own[len(departures) :]
                )
            for record, found in zip(own, departures, strict=False):
                for metric, rate in rates_of(found).items():
                    columns[metric][record] = rate
        return columns, wavered


def in_time_order(times: Floats) -> Order:
    """Exports often list the newest record first. One with no time stays beside its neighbour."""
    dated = np.flatnonzero(~np.isnan(times))
    if not len(dated):
        return np.arange(len(times))
    return np.argsort(np.interp(np.arange(len(times)), dated, times[dated]), kind="stable")


def score_log(exchanges: Iterable[Exchange], config: Config) -> dict[tuple[str, str], RouteScores]:
    """The scores of each route and requested model."""
    scorer = Scorer(config)
    by_route: defaultdict[tuple[str, str], RouteScores] = defaultdict(RouteScores)
    checklists: LRUCache[tuple[str, int], Checklist] = LRUCache(_CHECKLISTS_KEPT)  # Inference is the work.
    cards: LRUCache[tuple[str, int, int], Scorecard] = LRUCache(_CARDS_KEPT)  # Replies often repeat too.
    maker_of = cache(lambda route: TraitMaker(_short_hash, tuple(config.route(route).muted)))

    def scored(routed: tuple[str, Exchange]) -> _Scored | None:
        route, exchange = routed
        if not exchange.answer:
            return None
        if (key := (route, hash(repr(exchange.prompt)))) not in checklists:
            checklists[key] = scorer.checklist(route, exchange.prompt)
        if not (card := cards.get(pair := (*key, hash(exchange.answer.reply)))):
            card = cards[pair] = score(checklists[key], exchange.answer.reply)
        return _Scored.of(exchange.prompt, card, maker_of(route))

    routed = Router().routed(exchanges, _ROUTED_AT_ONCE)
    with closing(on_every_core(scored, routed, seconds_to_score)) as results:
        for place, ((route, exchange), result) in enumerate(results):
            if result:
                by_route[route, exchange.model].add(place, exchange, result)
    return by_route


def _short_hash(text: str) -> str:
    """To save memory, since nothing here is stored."""
    return text if text.isalnum() and len(text) < 16 else f"{zlib.crc32(text.encode(errors='replace')):x}"
