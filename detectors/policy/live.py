"""The live lane: tests the replies in the logs, which costs no model call."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from random import Random
from typing import Annotated, NamedTuple

from detectors.change.effects import Moments
from detectors.change.live import LiveTest
from detectors.change.minimum_effect import minimum
from detectors.observation import AMOUNTS, RATES, Metric, Observation
from detectors.policy.live_summary import LiveSummary, LoggedChange
from detectors.policy.logged_choices import LoggedChoices
from detectors.policy.logged_habits import LoggedHabits
from detectors.policy.revisions import RevisionUsage
from detectors.policy.settings import Settings
from detectors.policy.thresholds import REPLIES_TO_SHOW_AN_EDIT, VALUES_PER_FALSE_ALARM
from detectors.stored import Stored, StoredLiveTest, stored_as

_NAMES = 8
_CHECKS_REMEMBERED = 300


class Logged(NamedTuple):
    observation: Observation | None  # None if the log holds no reply.
    revision: str
    model: str | None = None  # As served.
    fingerprint: str | None = None
    choices: Mapping[str, str] = {}  # Hashes: by field, the value from a closed set.


@dataclass
class LiveLane(Stored):
    """Splits each metric of one watch into levels. What a new level means is for the pool to say."""

    epoch: str = ""  # The version of the route's checks.
    edited_at: int | None = None  # How many replies had been seen when that last changed.
    checks: list[str] = field(default_factory=list)  # The signatures of those that were applied lately.
    signal: LiveSummary = field(default_factory=LiveSummary)
    tests: dict[Metric, StoredLiveTest] = field(default_factory=dict)
    revisions: RevisionUsage = field(default_factory=RevisionUsage)
    changes_seen: Annotated[int, stored_as("shifts_seen")] = 0
    replies_seen: int = 0
    broken_seen: dict[Metric, int] = field(default_factory=dict)
    habits: LoggedHabits = field(default_factory=LoggedHabits)
    choices: LoggedChoices = field(default_factory=LoggedChoices)

    def follow_checks(self, version: str, applied: Mapping[str, Metric], *, in_incident: bool) -> None:
        """No logged text is kept to score again. So a metric starts anew if an edit brings it a new check."""
        if version != self.epoch:
            self.epoch, self.edited_at = version, self.replies_seen or None
        if self.edited_at is not None and self.replies_seen - self.edited_at <= REPLIES_TO_SHOW_AN_EDIT:
            for metric in {metric for check, metric in applied.items() if check not in self.checks}:
                self.start_anew(metric, in_incident)
                if metric is Metric.SHAPE:
                    self.habits, self.choices = LoggedHabits(), LoggedChoices()
        self.checks = list(dict.fromkeys([*applied, *self.checks]))[:_CHECKS_REMEMBERED]

    def start_anew(self, metric: Metric, in_incident: bool) -> None:
        self.tests.pop(metric, None)
        self.revisions.forget_scores(metric)
        if (logged := self.signal.changes.pop(metric, None)) and in_incident:
            # The logs must still be able to show its end.
            self.signal.changes[metric] = replace(logged, fresh=Moments(), broken=0)

    def update(self, sample: Sequence[Logged], now: float, settings: Settings) -> bool:
        """Take one intake's sample, in log order. Return whether the pool should have a round at once."""
        if not sample:
            return False
        known, models = self._large_changes(settings), self.signal.models
        values = [record.observation.values if record.observation else {} for record in sample]
        self.revisions.add([(record.revision, row) for record, row in zip(sample, values, strict=True)], now)
        # Like requests come in bursts. In log order, each burst would look like a change of level.
        Random(self.replies_seen).shuffle(values)
        replies = [record.observation for record in sample if record.observation]
        for metric in (*RATES, *AMOUNTS):
            broken = sum(reply.broken is metric for reply in replies)
            self._test(metric, [row[metric] for row in values if metric in row], broken, now)
            self.broken_seen[metric] = self.broken_seen.get(metric, 0) + broken
        if change := self.choices.update([record.choices for record in sample], self.replies_seen, now):
            self.changes_seen += 1
            edited = any(self._is_new(name, change.onset) for name in self.revisions.current)
            self.signal.changes[Metric.CHOICE] = LoggedChange(self.changes_seen, change, edited, 0)
        self.replies_seen += len(replies)
        self.signal.has_replies = self.replies_seen > 0
        self.signal.revisions = self.revisions.current
        self.signal.models = _names([record.model for record in sample], models)
        self.signal.fingerprints = _names([r.fingerprint for r in sample], self.signal.fingerprints)
        renamed = models and set(self.signal.models) - set(models)
        return bool(renamed or self._large_changes(settings) - known)

    def _test(self, metric: Metric, values: list[float], broken: int, now: float) -> None:
        if not values:
            return
        if metric not in self.tests:
            self.tests[metric] = LiveTest(metric, VALUES_PER_FALSE_ALARM)
        earlier = self.signal.changes.get(metric)
        if change := self.tests[metric].update(values, now):
            self.changes_seen += 1
            usual = self.broken_seen.get(metric, 0) / max(self.replies_seen, 1)
            edited = self.revisions.explain(change, now)
            new_kind = not edited and self.revisions.explain_as_traffic(change, now)
            logged = LoggedChange(self.changes_seen, change, edited, usual, broken / len(values), new_kind)
            self.signal.changes[metric] = replace(logged, found_at=now)
        elif earlier:
            for value in values:
                earlier.fresh = earlier.fresh.plus(value)
            earlier.broken += broken

    def _is_new(self, revision: str, since: float) -> bool:
        return (self.revisions.known[revision].edited_at or 0) >= since

    def _large_changes(self, settings: Settings) -> set[tuple[int, bool]]:
        return {
            (logged.serial, logged.hard)
            for metric, logged in self.signal.changes.items()
            if logged.difference.size >= minimum(metric, settings)
        }


def _names(given: list[str | None], earlier: tuple[str, ...]) -> tuple[str, ...]:
    """The names seen most recently, the newest last."""
    newest_first = dict.fromkeys(name for name in reversed([*earlier, *given]) if name)
    return tuple(newest_first)[:_NAMES][::-1]
