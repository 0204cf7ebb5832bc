"""The shares of a route's labels, enums and booleans in the logs, where requests do not repeat."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from random import Random

from detectors.change.live import LiveTest
from detectors.findings import Change
from detectors.observation import Metric
from detectors.policy.thresholds import VALUES_PER_FALSE_ALARM
from detectors.stored import StoredLiveTest

_MOST_TESTS, _OF_ONE_FIELD = 9, 3  # The first labels to turn up are mostly the commonest.


@dataclass
class LoggedChoices:
    tests: dict[str, dict[str, StoredLiveTest]] = field(default_factory=dict)  # By field, then by label.
    usual: dict[str, float] = field(default_factory=dict)  # A label's share before it first moved.

    def update(self, sample: Sequence[Mapping[str, str]], seed: int, now: float) -> Change | None:
        """The largest move. Its values are how far the label's share is from its usual one."""
        shuffled = Random(seed).sample(sample, len(sample))
        for name, label in dict.fromkeys(pair for choices in shuffled for pair in choices.items()):
            has_room = sum(map(len, self.tests.values())) < _MOST_TESTS
            if has_room and len(labels := self.tests.setdefault(name, {})) < _OF_ONE_FIELD:
                labels.setdefault(label, LiveTest(Metric.CHOICE, VALUES_PER_FALSE_ALARM * _MOST_TESTS))
        changes = []
        for name, labels in self.tests.items():
            given = [choices[name] for choices in shuffled if name in choices]
            for label, test in labels.items():
                if change := test.update([float(each == label) for each in given], now):
                    usual = self.usual.setdefault(f"{name} {label}", change.before)
                    changes.append(
                        replace(change, before=abs(change.before - usual), after=abs(change.after - usual))
                    )
        return max(changes, key=lambda change: abs(change.move), default=None)
