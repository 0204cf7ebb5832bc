"""Holds each replay against its probe's usual shape and values."""

from dataclasses import dataclass, replace

from detectors.checks.catalog.expected import Expected
from detectors.checks.habits import Departure
from detectors.checks.learning import example_of
from detectors.checks.traits import TraitMaker
from detectors.observation import Metric
from detectors.policy.memory import Memory
from monitor.config import Config
from monitor.privacy.redactor import Redactor
from monitor.privacy.reply_names import harmless_names
from monitor.probes.replays import ScoredReplay
from monitor.routes.safe_names import SafeNames


@dataclass(frozen=True)
class HabitScorer:
    config: Config
    names: SafeNames
    redactor: Redactor

    def score(self, replay: ScoredReplay, route: str, memory: Memory, *, calm: bool) -> None:
        """Adds `shape` and `answers` to its observation, and leaves out the checks that are never met."""
        if not (replay.card and replay.observation):
            return
        maker, usual = TraitMaker(self.names.conceal, tuple(self.config.route(route).muted)), memory.usual
        names = maker.names(replay.card.parsed)
        if unnamed := {id: names[id] for id in usual.unnamed(names)}:
            harmless = harmless_names(self.redactor, unnamed.values(), replay.reply, replay.prompt.text)
            usual.names |= {id: name if name in harmless else "" for id, name in unnamed.items()}
        replay.to_learn = example_of(replay.card, maker, replay.prompt)
        card, replay.departures = usual.compared(replay.card, replay.to_learn)
        for result in card.results:
            if isinstance(rule := result.check.rule, Expected):  # It outranks the usual values.
                replay.departures.pop(Metric.ANSWERS, None)
                for name in rule.wrong_fields(replay.reply)[:1]:
                    replay.departures[Metric.ANSWERS] = Departure("wrong", name)

        rates = {**card.learnt, **replay.observation.rates}
        if usual.never_met:  # Else what a grader has made of the rules' metrics stands.
            rates = {**card.observation.rates, **{m: rate for m, rate in rates.items() if m is Metric.JUDGED}}
        length = memory.comparable_length(card.length, len(replay.reply.content), calm=calm)
        replay.card, replay.observation = card, replace(replay.observation, rates=rates, length=length)
