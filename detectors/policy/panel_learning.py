"""A panel's new probes learn their habits beside each other."""

from collections.abc import Iterable

from detectors.checks.learning import Example
from detectors.policy.inputs import WatchView


def learn(view: WatchView, examples: Iterable[tuple[int, Example]]) -> None:
    """From a round's replies, each with its probe's id. Only after a round that leaves the watch calm."""
    learners = {probe.id: probe for probe in view.probes if not probe.memory.usual.habits}
    for id, example in examples:
        if id in learners:
            learners[id].memory.usual.add(example)
    for probe in (probe for probe in learners.values() if probe.memory.usual.can_conclude):
        others = [p.memory.usual for p in view.probes if p is not probe and p.revision == probe.revision]
        probe.memory.conclude_habits(others)
