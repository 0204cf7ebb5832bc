"""The habits of a route's logged replies, revision by revision, and the checks that they never meet."""

from dataclasses import dataclass, field

from detectors.checks.habits import Habits
from detectors.checks.learning import Example, RouteLearner

_REVISIONS = 8


@dataclass
class RevisionHabits:
    learner: RouteLearner | None = field(default_factory=RouteLearner)  # None once it has learnt.
    habits: Habits | None = None
    never_met: list[str] = field(default_factory=list)
    earlier: list[str] = field(default_factory=list)  # The revisions that had learnt when it appeared.


@dataclass
class LoggedHabits:
    revisions: dict[str, RevisionHabits] = field(default_factory=dict)  # The least recently seen comes first.

    def learn(self, revision: str, example: Example) -> bool:
        """Whether the reply was needed for that, and so cannot be held against the habits."""
        if revision not in self.revisions:
            learnt = [name for name, each in self.revisions.items() if each.habits]
            self.revisions[revision] = RevisionHabits(earlier=learnt)
        own = self.revisions[revision] = self.revisions.pop(revision)
        if len(self.revisions) > _REVISIONS:  # A stream of one-off revisions must not push out the others.
            unlearnt = (name for name, each in self.revisions.items() if not each.habits and each is not own)
            del self.revisions[next(unlearnt, next(iter(self.revisions)))]
        if own.learner is None:
            return False
        own.learner.add(example)
        if own.learner.is_full:
            self._conclude(own, own.learner)
        return True

    def of(self, revision: str) -> RevisionHabits:
        return self.revisions.get(revision) or RevisionHabits()

    def _conclude(self, own: RevisionHabits, learner: RouteLearner) -> None:
        """What an edit has broken must not pass for the new revision's own way."""
        own.habits, own.never_met = learner.conclude()
        earlier = [self.revisions[name] for name in own.earlier if name in self.revisions]
        if own.habits and earlier:
            own.never_met = [name for name in own.never_met if any(name in e.never_met for e in earlier)]
            own.habits = own.habits.after([each.habits for each in earlier if each.habits], learner.shares)
        own.learner = None
