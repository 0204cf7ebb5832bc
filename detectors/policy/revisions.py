"""Which revisions of a route are in use, and how each has done in the logs."""

from collections import Counter
from dataclasses import dataclass, field

from detectors.change.effects import Moments
from detectors.findings import Change
from detectors.observation import Metric
from detectors.policy.memory import Tally, Values, count
from detectors.policy.settings import DAY

_WINDOW = 60  # Records, or the whole of a larger sample.
_REMEMBERED = 12  # Beside those in use.
_FOUNDING = 20  # A revision that comes before this many records was there all along.
_LATEST, _STILL_ARRIVING = 30, 3  # Of so many records, so many.
_NEW_FOR = 7 * DAY
# Each is a share of the window to enter, then to stay. The gap keeps a wobble from rebuilding the panel.
_IN_USE = 0.15, 0.05
_COVERED = 0.8, 0.5


@dataclass
class Revision:
    edited_at: float | None
    scores: Tally = field(default_factory=dict)
    seen: int = 0


@dataclass
class Revisions:
    recent: list[str] = field(default_factory=list)
    current: tuple[str, ...] = ()  # Empty if no few revisions cover the traffic.
    known: dict[str, Revision] = field(default_factory=dict)  # The least recently seen comes first.

    def add(self, sample: list[tuple[str, Values]], now: float) -> None:
        edited_at = now if len(self.recent) >= _FOUNDING else None
        for name, values in sample:
            self.known[name] = revision = self.known.pop(name, None) or Revision(edited_at)
            count(revision.scores, values)
            revision.seen += 1
        window = (self.recent + [name for name, _ in sample])[-max(_WINDOW, len(sample)) :]
        self.recent, self.current = window[-_WINDOW:], self._in_use(window)
        for name in [name for name in self.known if name not in self.current][:-_REMEMBERED]:
            del self.known[name]

    def forget_scores(self, metric: Metric) -> None:
        for revision in self.known.values():
            revision.scores.pop(metric, None)

    def explain(self, change: Change, now: float) -> bool:
        """Whether the arrival of a new revision accounts for this change."""
        lives = (life for name, life in self._newcomers(change, now).items() if self._is_edit(name))
        return bool(self.current) and any(_accounts_for(life, change) for life in lives)

    def explain_as_traffic(self, change: Change, now: float) -> bool:
        """Whether the arrival of a new kind of message, under an unchanged prompt, accounts for it."""
        lives = (life for name, life in self._newcomers(change, now).items() if not self._is_edit(name))
        return any(_accounts_for(life, change) for life in lives)

    def _newcomers(self, change: Change, now: float) -> dict[str, Moments]:
        return {
            name: revision.scores[change.metric]
            for name, revision in self.known.items()
            if revision.edited_at is not None and now - revision.edited_at < _NEW_FOR
            if change.metric in revision.scores
        }

    def _is_edit(self, name: str) -> bool:
        edited_at = self.known[name].edited_at or 0
        siblings = {other for other in self.known if other != name and _setup(other) == _setup(name)}
        earlier = [other for other in siblings if (self.known[other].edited_at or 0) < edited_at]
        # If only the messages are new, they must be an earlier kind reworded, and have taken its place.
        reworded = any(
            _kind(other) == _kind(name) and self.known[other].seen >= _FOUNDING for other in earlier
        )
        return not earlier or (reworded and not self._arrive_beside(siblings, name))

    def _arrive_beside(self, others: set[str], name: str) -> bool:
        since = self.recent[self.recent.index(name) :] if name in self.recent else []
        return sum(other in others for other in since[-_LATEST:]) >= _STILL_ARRIVING

    def _in_use(self, window: list[str]) -> tuple[str, ...]:
        shares = {name: seen / len(window) for name, seen in Counter(window).items()}
        used = [name for name in shares if shares[name] >= _IN_USE[name in self.current]]
        covered = sum(shares[name] for name in used) >= _COVERED[bool(self.current)]
        return tuple(sorted(used)) if covered else ()


def _setup(name: str) -> str:
    """A name reads SETUP.KIND.WORDING. The set-up is the model, the system prompt and the parameters."""
    return name.partition(".")[0]


def _kind(name: str) -> str:
    return name.rpartition(".")[0]


def _accounts_for(life: Moments, change: Change) -> bool:
    """A revision is clear if it did well at first, or if the change began without it."""
    move, own = change.after - change.before, life.mean - change.before
    if life.size < 5 or not move or own / move < 0.6:
        return False
    middle = (change.before + change.after) / 2
    variance = life.scatter / life.size if change.metric is Metric.LENGTH else middle * (1 - middle)
    # Log likelihood ratios, times 2 variances. The test chose the onset that fits best, hence the allowance.
    return life.size * own**2 >= 0.65 * change.count_after * move**2 - 3 * variance
