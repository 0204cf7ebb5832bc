"""Tells what is filled in from what is edited.

An edit brings one new value, which then stays. A filled-in part brings one new value after another.
Time is counted in a route's requests.
"""

from dataclasses import dataclass, field
from itertools import islice

_BURST_GAP = 20
_SLOT_VALUES = 6
_MAX_DRAFTS, _MAX_FRAMES, _MAX_CONSTANTS, _MAX_LAPSES = 40, 100, 3000, 500
_FIRST_TEXTS, _STREAK = 12, 20


@dataclass
class Burst:
    """The different values that have come in quick succession."""

    values: set[int] = field(default_factory=set)
    last: int = 0
    varies: bool = False

    def add(self, value: int, now: int, enough: int = _SLOT_VALUES) -> None:
        if self.varies or value in self.values or now == self.last:
            return
        if now - self.last > _BURST_GAP:
            self.values.clear()
        self.values.add(value)
        self.last = now
        if len(self.values) >= enough:
            self.values, self.varies = set(), True


@dataclass
class Draft:
    size: int  # Of the first sentence, so that what is shared cannot dwindle step by step.
    shared: set[int]
    burst: Burst = field(default_factory=Burst)


@dataclass
class Slots:
    """Sentences with something filled in, each known by the words and pairs of words around that."""

    frames: list[set[int]] = field(default_factory=list)
    drafts: list[Draft] = field(default_factory=list)

    def frame_of(self, features: set[int]) -> int | None:
        return next((sum(frame) for frame in self.frames if frame <= features), None)

    def learn(self, sentence: int, features: set[int], now: int) -> bool:
        """Take note of a sentence that fits no frame; true if that completes a new one."""

        def similarity(draft: Draft) -> float:
            return len(draft.shared & features) / max(draft.size, len(features))

        draft = max(self.drafts, key=similarity, default=None)
        if draft is None or similarity(draft) < 0.4:
            draft = Draft(len(features), features)
            self.drafts = [
                *sorted(self.drafts, key=lambda it: len(it.burst.values))[1 - _MAX_DRAFTS :],
                draft,
            ]
        elif now == draft.burst.last:
            return False  # A like sentence of the same prompt, not another value.
        elif now - draft.burst.last > _BURST_GAP:
            draft.size, draft.shared, draft.burst = len(features), features, Burst()
        draft.shared = draft.shared & features
        draft.burst.add(sentence, now)
        if draft.burst.varies:
            self.drafts.remove(draft)
            self.frames = [*self.frames[1 - _MAX_FRAMES :], draft.shared]
        return draft.burst.varies


@dataclass
class Constants:
    """The parts that one different text after another has had in common."""

    texts: int = 0
    streaks: dict[int, int] = field(default_factory=dict)
    known: set[int] = field(default_factory=set)
    lapses: dict[int, int] = field(default_factory=dict)  # How often a part has gone while the rest stayed.
    dropped: int = 0  # The sum of the parts that proved only common, so that digests can outlast their loss.

    def learn(self, parts: set[int]) -> bool:
        """Take note of one more text; true if that changes which parts are constant."""
        self.texts += 1
        self._count_lapses(parts)
        self.streaks = {part: self.streaks.get(part, 0) + 1 for part in parts}
        needed = self.texts if self.texts <= _FIRST_TEXTS else _STREAK
        lasting = {part for part, streak in self.streaks.items() if streak >= needed} - self.lapses.keys()
        before = self.known
        if self.texts <= _FIRST_TEXTS or len(before) > max(_MAX_CONSTANTS, 2 * len(parts)):
            self.known = lasting
        else:
            # An edit makes a constant lapse once. What lapses again was only common.
            self.known = lasting | {part for part in before if self.lapses.get(part, 0) < 2}
            self.dropped = (self.dropped + sum(before - self.known)) % 2**48
        return self.known != before

    def _count_lapses(self, parts: set[int]) -> None:
        regular = {part for part, streak in self.streaks.items() if streak >= 3 or part in self.known}
        gone = regular - parts
        if len(gone) <= len(regular) / 2:
            for part in gone:
                self.lapses[part] = self.lapses.pop(part, 0) + 1
            for part in list(islice(self.lapses, max(len(self.lapses) - _MAX_LAPSES, 0))):
                del self.lapses[part]
