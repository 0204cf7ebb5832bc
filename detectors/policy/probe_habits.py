"""Each probe learns its usual shape and values from its first replies, and later ones are held to those."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace

from detectors.checks.habits import Departure, Habits, Shares, learn_request, rates_of, shares_of
from detectors.checks.learning import Example, never_met, unmet_shares
from detectors.checks.scorecard import Scorecard
from detectors.checks.traits import fixed_words_of
from detectors.observation import Metric
from detectors.policy.thresholds import MOST_WAVERING, WARM_REPLIES, WAVERING


@dataclass
class ProbeHabits:
    """Hashes and fixed words, but for `names`."""

    examples: list[Example] = field(default_factory=list)  # Until it has learnt.
    habits: Habits | None = None
    never_met: list[str] = field(default_factory=list)
    # What its first replies had, for the panel's other probes to learn beside:
    marks: dict[str, float] = field(default_factory=dict)
    unmet: dict[str, float] = field(default_factory=dict)
    names: dict[str, str] = field(default_factory=dict)  # The redacted text of its habits and fields.

    @property
    def can_conclude(self) -> bool:
        return len(self.examples) >= WARM_REPLIES

    def add(self, example: Example) -> None:
        self.examples.append(example)
        self.marks = shares_of([each.traits for each in self.examples])
        self.unmet = unmet_shares(self.examples)

    def conclude(self, others: Sequence["ProbeHabits"]) -> list[tuple[bool, dict[Metric, int]]]:
        """For each reply that it learnt from: whether it failed a check, and its shape and answers."""
        route: list[Shares] = [other.marks for other in others if other.marks]
        self.never_met = never_met([self.unmet, *(other.unmet for other in others if other.marks)])
        replies = [example.without(self.never_met) for example in self.examples]
        self.habits, departures = learn_request(replies, route)
        self.examples = []
        return [(reply.failed, rates_of(each)) for reply, each in zip(replies, departures, strict=True)]

    def compared(self, card: Scorecard, example: Example) -> tuple[Scorecard, dict[Metric, Departure]]:
        """The card with `shape` and `answers`, and without the checks that are never met."""
        departures = self.habits.departures(example.without(self.never_met)) if self.habits else {}
        card = replace(card.setting_aside(self.never_met), learnt=rates_of(departures))
        return card, {metric: self._named(found) for metric, found in departures.items() if found}

    def unnamed(self, names: Mapping[str, str]) -> list[str]:
        """Those of these ids that it may have to name, and cannot yet."""
        ids = (*self.habits.marks, *self.habits.values, *self.habits.ranges) if self.habits else ()
        return [id for id in ids if id in names and id not in self.names]

    def _named(self, departure: Departure) -> Departure:
        """With its text for its id. A mark whose text is unknown keeps only its kind."""
        how, id = departure
        return Departure(how, self.names.get(id) or fixed_words_of(id))


def allowance_for_wavering(wavered: Collection[bool]) -> float:
    """What is added to the minimum fall of `answers`, given whether each probe wavered while it learnt.

    A value that a wavering model gave nearly every time was partly luck, which later replies do not share.
    """
    return min(WAVERING * sum(wavered) / (len(wavered) or 1), MOST_WAVERING)
