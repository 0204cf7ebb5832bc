"""Which revisions of a route are in use, and how each has done in the logs."""

from collections import Counter
from dataclasses import dataclass, field

from detectors.change.effects import Moments
from detectors.findings import Change
from detectors.observation import Metric
from detectors.policy.memory import Tally, Values, count

_WINDOW = 60
_REMEMBERED = 6
_ENTER, _STAY = 0.25, 0.1  # Shares of the window. They differ so that a panel is not rebuilt on every wobble.
_COVERED = 0.7


@dataclass
class Revisions:
    recent: list[str] = field(default_factory=list)
    current: tuple[str, ...] = ()
    original: list[str] = field(default_factory=list)  # In use when the watch began, so no edit.
    scores: dict[str, Tally] = field(default_factory=dict)  # The least recently seen comes first.

    def add(self, sample: list[tuple[str, Values]]) -> None:
        if not self.recent:
            self.original = sorted({revision for revision, _ in sample[:10]})
        for revision, values in sample:
            self.scores[revision] = tally = self.scores.pop(revision, {})
            count(tally, values)
        self.recent = (self.recent + [revision for revision, _ in sample])[-_WINDOW:]
        self.current = self._in_use()
        spare = [revision for revision in self.scores if revision not in self.current]
        for revision in spare[:-_REMEMBERED]:
            del self.scores[revision]

    def _in_use(self) -> tuple[str, ...]:
        shares = {name: seen / len(self.recent) for name, seen in Counter(self.recent).items()}
        used = [name for name in shares if shares[name] >= (_STAY if name in self.current else _ENTER)]
        return tuple(sorted(used)) if sum(shares[name] for name in used) >= _COVERED else ()

    def explain(self, change: Change) -> bool:
        """Whether the arrival of a new revision accounts for this change."""
        edits = (tally for revision, tally in self.scores.items() if revision not in self.original)
        lives = [tally[change.metric] for tally in edits if change.metric in tally]
        return bool(self.current) and any(_accounts_for(life, change) for life in lives)


def _accounts_for(life: Moments, change: Change) -> bool:
    """A revision is clear if it did well at first, or if the change began without it."""
    move, own = change.after - change.before, life.mean - change.before
    if life.size < 5 or not move or own / move < 0.7:
        return False
    middle = (change.before + change.after) / 2
    variance = life.scatter / life.size if change.metric is Metric.LENGTH else middle * (1 - middle)
    # Log likelihood ratios, times 2 variances. The test chose the onset that fits best, hence the allowance.
    return life.size * own**2 >= 0.85 * change.count_after * move**2 - 3 * variance
