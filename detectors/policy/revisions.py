"""Which revisions of a route are in use, and how each has done in the logs."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import reduce
from itertools import chain

from detectors.change.effects import Moments
from detectors.findings import Change
from detectors.observation import AMOUNTS, Metric
from detectors.policy import thresholds
from detectors.policy.memory import Totals, Values, count
from detectors.policy.revision_name import RevisionName

_REMEMBERED = 40  # Beside those in use. A route may have many system prompts, and edit them all at once.
_RECURRING = 3  # Recent records for each revision. With fewer, the names are noise and not prompts.


@dataclass
class RevisionRecord:
    edited_at: float | None
    scores: Totals = field(default_factory=dict)
    seen: int = 0
    last_seen_at: float = 0


@dataclass
class RevisionUsage:
    recent: list[str] = field(default_factory=list)
    current: tuple[str, ...] = ()  # Empty if no few revisions cover the traffic.
    known: dict[str, RevisionRecord] = field(default_factory=dict)  # The least recently seen comes first.

    def add(self, sample: list[tuple[str, Values]], now: float) -> None:
        edited_at = now if len(self.recent) >= thresholds.FOUNDING_RECORDS else None
        for name, values in sample:
            self.known[name] = revision = self.known.pop(name, None) or RevisionRecord(edited_at)
            count(revision.scores, values)
            revision.seen, revision.last_seen_at = revision.seen + 1, now
        window = (self.recent + [name for name, _ in sample])[-max(thresholds.REVISION_WINDOW, len(sample)) :]
        self.recent, self.current = window[-thresholds.REVISION_WINDOW :], self._in_use(window)
        for name in [name for name in self.known if name not in self.current][:-_REMEMBERED]:
            del self.known[name]

    def forget_scores(self, metric: Metric) -> None:
        for revision in self.known.values():
            revision.scores.pop(metric, None)

    def explain(self, change: Change, now: float) -> bool:
        """Whether the arrival of a new revision accounts for this change, or that of several together."""
        edits = {name: life for name, life in self._newcomers(change, now).items() if self._is_edit(name)}
        together = (
            reduce(Moments.joined, map(edits.__getitem__, self._beside(name, edits))) for name in edits
        )
        recur = bool(self.current) or len(self.recent) >= _RECURRING * len(set(self.recent))
        return recur and any(accounts_for(life, change) for life in chain(edits.values(), together))

    def explain_as_traffic(self, change: Change, now: float) -> bool:
        """Whether the arrival of a new kind of message, under an unchanged prompt, accounts for it."""
        lives = (life for name, life in self._newcomers(change, now).items() if not self._is_edit(name))
        return any(accounts_for(life, change) for life in lives)

    def _newcomers(self, change: Change, now: float) -> dict[str, Moments]:
        return {
            name: revision.scores[change.metric]
            for name, revision in self.known.items()
            if revision.edited_at is not None and now - revision.edited_at < thresholds.NEW_REVISION_FOR
            if change.metric in revision.scores
        }

    def edits_near(self, onset: float, until: float) -> tuple[list[str], list[str]]:
        """The edits that came nearest to the onset, and the revisions from before them, the latest first."""
        times = {name: each.edited_at for name, each in self.known.items() if each.edited_at is not None}
        edits = [name for name, at in times.items() if at <= until and self._is_edit(name)]
        at = min((times[name] for name in edits), key=lambda time: abs(time - onset), default=0)
        earlier = [name for name in reversed(self.known) if times.get(name, 0) < at]
        return [name for name in edits if times[name] == at], earlier

    def _beside(self, name: str, edits: Iterable[str]) -> list[str]:
        """This edit, and those that came with it or while it was in use, as to a route's other prompts."""
        first, last = self.known[name].edited_at or 0, self.known[name].last_seen_at
        return [other for other in edits if first <= (self.known[other].edited_at or 0) <= max(first, last)]

    def _is_edit(self, name: str) -> bool:
        own, edited_at = RevisionName.parse(name), self.known[name].edited_at or 0
        siblings = {
            other for other in self.known if other != name and RevisionName.parse(other).setup == own.setup
        }
        earlier = [other for other in siblings if (self.known[other].edited_at or 0) < edited_at]
        # If only the messages are new, they must be an earlier kind reworded, and have taken its place.
        established = (other for other in earlier if self.known[other].seen >= thresholds.FOUNDING_RECORDS)
        reworded = any(RevisionName.parse(other).kind == own.kind for other in established)
        return not earlier or (reworded and not self._arrive_beside(siblings, name))

    def _arrive_beside(self, others: set[str], name: str) -> bool:
        since = self.recent[self.recent.index(name) :] if name in self.recent else []
        latest = since[-thresholds.AMONG_LATEST :]
        return sum(other in others for other in latest) >= thresholds.STILL_ARRIVING

    def _in_use(self, window: list[str]) -> tuple[str, ...]:
        shares = {name: seen / len(window) for name, seen in Counter(window).items()}
        used = [name for name in shares if shares[name] >= thresholds.IN_USE[name in self.current]]
        covered = sum(shares[name] for name in used) >= thresholds.COVERED[bool(self.current)]
        return tuple(sorted(used)) if covered else ()


def accounts_for(life: Moments, change: Change) -> bool:
    """A revision is clear if it did well at first, or if the change began without it."""
    move, own = change.move, life.mean - change.before
    if life.size < thresholds.FEWEST_OF_REVISION or not move or own / move < thresholds.REVISION_PART:
        return False
    middle = (change.before + change.after) / 2
    variance = life.scatter / life.size if change.metric in AMOUNTS else middle * (1 - middle)
    # Log likelihood ratios, times 2 variances. The test chose the onset that fits best, hence the allowance.
    return life.size * own**2 >= thresholds.REVISION_FIT * change.count_after * move**2 - 3 * variance
