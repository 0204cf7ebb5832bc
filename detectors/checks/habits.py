"""What replies usually look like and say, learnt from earlier ones, and how a new reply departs from that."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from detectors.checks.parsing.lapses import LAPSES
from detectors.checks.parsing.parts import FIXED_FIELDS, STAND_INS, TRACE
from detectors.checks.traits import Traits, fixed_words_of
from detectors.checks.usual_values import USUAL, changed_field, usual_ranges, usual_values, wavers
from detectors.observation import Metric

# For each kind of mark, the share of a route's other requests that must have it too. That keeps content
# out, such as one reply's headings. The first kind whose mark goes missing names the fault.
_RECURRENCE = {
    "call": 0,
    "form": 0,
    "calls": 0,
    "language": 0,
    "key": 0.01,
    "type": 0.01,
    "label": 0.25,
    "tag": 0.25,
    "feature": 0.25,
    "marker": 0.25,
    "heading": 0.5,
    "term": 0.75,
    "entries": 0.75,
    "layout": 0.75,
    "lines": 0.75,
}
_RANK = {kind: rank for rank, kind in enumerate(_RECURRENCE)}
_FEWEST_OTHERS = 2
# Marks that break a reply by appearing, where at most this share of the route's replies have had them.
_UNWANTED = {
    "feature reasoning": 0.1,
    "feature a stop in mid-sentence": 0.1,
    "feature no accents": 0.1,
    "feature unclosed brackets": 0.1,
    **dict.fromkeys(map(str, LAPSES), 0.02),
    "feature tags": 0.02,
    "feature a code fence": 0.02,
    "layout headings": 0,
    "layout a table": 0,
}
_FAULTS = [mark for mark, share in _UNWANTED.items() if share >= 0.1]
_NEVER_MISSED = (*_FAULTS, str(TRACE), *map(str, LAPSES))

Shares = Mapping[str, float]  # Of some replies, how many have each mark.


class Departure(NamedTuple):
    """How a reply differs from the usual: a mark is `lost` or `new`, or a field's value `changed`."""

    how: str
    what: str

    def without_text(self) -> "Departure":
        is_fixed = self.how in ("lost", "new") or self.what in FIXED_FIELDS
        return Departure(self.how, (fixed_words_of(self.what) or self.what) if is_fixed else "")


@dataclass
class Habits:
    marks: list[str] = field(default_factory=list)
    absent: list[str] = field(default_factory=list)
    values: dict[str, str] = field(default_factory=dict)
    fails: bool = False  # These replies mostly fail a stated check, so one that passes is no worse.
    wavers: bool = False  # The model did not always give one answer.
    ranges: dict[str, str] = field(default_factory=dict)

    @classmethod
    def of_request(cls, replies: Sequence[Traits], others: Sequence[Shares]) -> "Habits":
        """From replies to one request. `others` has the marks of each other request of its route."""
        own = shares_of(replies)
        marks = (mark for mark, share in own.items() if share >= USUAL and _recurs(mark, others))
        route = {mark: sum(other.get(mark, 0) for other in others) / (len(others) or 1) for mark in _UNWANTED}
        absent = [mark for mark, most in _UNWANTED.items() if mark not in own and route[mark] <= most]
        fails = 2 * sum(reply.failed for reply in replies) > len(replies)
        values = usual_values(replies)
        return cls(_in_order(marks), absent, values, fails, wavers(replies), usual_ranges(replies, values))

    @classmethod
    def of_route(cls, replies: Sequence[Traits]) -> "Habits":
        """From replies to different requests."""
        shares = shares_of(replies)
        absent = [mark for mark, most in _UNWANTED.items() if shares.get(mark, 0) <= most]
        fails = 2 * sum(reply.failed for reply in replies) > len(replies)
        return cls(_in_order(mark for mark, share in shares.items() if share >= USUAL), absent, {}, fails)

    def after(self, earlier: Sequence["Habits"], shares: Shares) -> "Habits":
        """With what all the `earlier` revisions kept to, unless this one has plainly been told otherwise.

        A habit that an edit was meant to end is gone from nearly all replies. One that it broke wavers.
        """
        kept = (mark for mark in earlier[0].marks if all(mark in each.marks for each in earlier))
        marks = {*self.marks, *(mark for mark in kept if shares.get(mark, 0) > 1 - USUAL)}
        absent = [
            mark
            for mark in _UNWANTED
            if mark in self.absent
            or (all(mark in each.absent for each in earlier) and (mark in _FAULTS or mark not in self.marks))
        ]
        return Habits(_in_order(marks), absent, {}, self.fails and all(each.fails for each in earlier))

    def departures(self, reply: Traits) -> dict[Metric, Departure | None]:
        """For `shape` and, if replies hold values, `answers`. None where the reply is as usual."""
        found = {Metric.SHAPE: self.broken_habit(reply)}
        if self.values or self.ranges or self.wavers:
            found[Metric.ANSWERS] = None if self._is_outdone_by(reply) else self._changed_value(reply)
        return found

    def broken_habit(self, reply: Traits) -> Departure | None:
        if not reply.marks or self._is_outdone_by(reply):  # An empty reply is another metric's news.
            return None
        for mark in self.marks:
            is_kept = mark in reply.marks or STAND_INS.get(mark) in reply.marks
            if not (is_kept or (_is_language(mark) and self._may_be_its_language(reply))):
                return Departure("lost", mark)
        return next((Departure("new", mark) for mark in self.absent if mark in reply.marks), None)

    def _is_outdone_by(self, reply: Traits) -> bool:
        return self.fails and not reply.failed

    def _may_be_its_language(self, reply: Traits) -> bool:
        languages = set(filter(_is_language, reply.marks))
        return not languages or not languages.isdisjoint(self.marks)

    def _changed_value(self, reply: Traits) -> Departure | None:
        name = changed_field(self.values, self.ranges, reply)
        return None if name is None else Departure("changed", name)


def shares_of(replies: Sequence[Traits]) -> dict[str, float]:
    counts = Counter(mark for reply in replies for mark in reply.marks)
    return {mark: count / len(replies) for mark, count in counts.items()}


def rates_of(departures: Mapping[Metric, Departure | None]) -> dict[Metric, int]:
    return {metric: int(departure is None) for metric, departure in departures.items()}


def learn_request(
    replies: Sequence[Traits], others: Sequence[Shares]
) -> tuple[Habits, list[dict[Metric, Departure | None]]]:
    """A request's habits, and how each of these first replies stands against them.

    A reply would flatter habits that it has shaped. So each is held against those of the rest, and later
    replies against those of just as many: then the same share departs, until something changes.
    """
    if all(reply == replies[0] for reply in replies):  # As at temperature 0: each would give the same habits.
        without = [Habits.of_request(replies[1:], others)] * len(replies)
    else:
        without = [Habits.of_request([*replies[:n], *replies[n + 1 :]], others) for n in range(len(replies))]
    return without[-1], [habits.departures(reply) for habits, reply in zip(without, replies, strict=True)]


def _recurs(mark: str, others: Sequence[Shares]) -> bool:
    least = _RECURRENCE[mark.partition(" ")[0]]
    also = sum(other.get(mark, 0) >= 0.5 for other in others) if least else 0
    return not least or also >= max(_FEWEST_OTHERS, least * len(others))


def _in_order(marks: Iterable[str]) -> list[str]:
    return sorted((m for m in marks if m not in _NEVER_MISSED), key=lambda m: (_RANK[m.partition(" ")[0]], m))


def _is_language(mark: str) -> bool:
    return mark.startswith("language ")
