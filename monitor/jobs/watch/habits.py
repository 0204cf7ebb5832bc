"""Holds each replay against its probe's usual shape and values, and lets new probes learn theirs."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from detectors.checks.catalog.expected import Expected
from detectors.checks.habits import Departure, rates_of
from detectors.checks.learning import example_of
from detectors.checks.traits import TraitMaker
from detectors.observation import Metric
from detectors.policy.inputs import WatchView
from detectors.policy.memory import Memory
from monitor.config import Config
from monitor.privacy.redactor import RedactionFailed, Redactor
from monitor.probes.replays import ScoredReplay
from monitor.routes.safe_names import SafeNames
from monitor.store.tables import Watch


@dataclass(frozen=True)
class HabitScorer:
    config: Config
    names: SafeNames
    redactor: Redactor

    def score(self, replay: ScoredReplay, watch: Watch, memory: Memory, *, calm: bool) -> None:
        """Adds `shape` and `answers` to its observation, and leaves out the checks that are never met."""
        if not (replay.card and replay.observation):
            return
        maker, own = TraitMaker(self.names.conceal, tuple(self.config.route(watch.route).muted)), memory.usual
        example = example_of(replay.card, maker, replay.prompt)
        length = memory.comparable_length(replay.card.length, len(replay.reply.content), calm=calm)
        departures: dict[Metric, Departure | None] = {}
        if own.habits:
            self._name_habits(replay, memory, maker.names(replay.card.parsed))
            departures = own.habits.departures(example.without(own.never_met))
        else:
            replay.to_learn = example
        card = replace(replay.card.setting_aside(own.never_met), learnt=rates_of(departures))
        # What a grader made of the rules' own metrics stands, unless some of their checks are set aside.
        rates = {**card.learnt, **replay.observation.rates}
        if own.never_met:
            rates = {**card.observation.rates, **{m: r for m, r in rates.items() if m is Metric.JUDGED}}
        replay.card, replay.observation = card, replace(replay.observation, rates=rates, length=length)
        replay.departures = {m: own.named(found) for m, found in departures.items() if found and not rates[m]}
        for result in card.failures:
            if isinstance(rule := result.check.rule, Expected):
                replay.departures[Metric.ANSWERS] = Departure("wrong", rule.wrong_fields(replay.reply)[0])

    def _name_habits(self, replay: ScoredReplay, memory: Memory, names: Mapping[str, str]) -> None:
        for id in memory.usual.unnamed(names):
            with suppress(RedactionFailed):
                memory.usual.names[id] = self.redactor.reply(names[id], replay.prompt.text)


def learn(view: WatchView, replays: Sequence[ScoredReplay]) -> None:
    """After a round that leaves the watch calm. A revision's probes learn beside each other."""
    probes = {probe.id: probe for probe in view.probes}
    learners = [(probes[r.probe.id], r.to_learn) for r in replays if r.to_learn and r.probe.id in probes]
    for probe, example in learners:
        probe.memory.usual.add(example)
    for probe in dict.fromkeys(probe for probe, _ in learners):
        if probe.memory.usual.can_conclude:
            others = [p.memory.usual for p in view.probes if p is not probe and p.revision == probe.revision]
            probe.memory.conclude_habits(others)
