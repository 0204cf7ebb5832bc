"""Which revisions of a route are in use, and how each has done in the logs."""

from collections import Counter
from dataclasses import dataclass, field

from detectors.findings import Change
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
        """Whether a new revision has shown this change all its life. One that did well at first is clear."""
        if not self.current:
            return False
        edits = (tally for revision, tally in self.scores.items() if revision not in self.original)
        lives = (tally[change.metric] for tally in edits if change.metric in tally)
        move = change.after - change.before
        # The last term is the share of the move in the whole traffic that this revision can account for.
        return any(
            (life.mean - change.before) / move * min(life.size / change.count_after * 1.5, 1) >= 0.7
            for life in lives
            if life.size >= 5 and move
        )
