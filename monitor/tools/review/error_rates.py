"""What the reviewers' marks say: how often the scorer is wrong, and how well they agree."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from statistics import fmean

from detectors.change.effects import Moments, level
from detectors.observation import Metric
from monitor.store.reviews import ReviewItem, ReviewMark

_MUTE_ABOVE = 0.1
_FEWEST_TO_MUTE = 2  # Wrong verdicts. One may be a slip of the reviewer's.


@dataclass(frozen=True)
class Rate:
    """`rate` is weighted to all recent verdicts, so it is not `wrong / reviewed`."""

    check: str | None  # None for all checks together.
    reviewed: int
    wrong: int
    rate: float
    interval: tuple[float, float]
    tags: dict[str, int]
    routes: list[str]  # Where it was wrong.

    @property
    def worth_muting(self) -> bool:
        return self.check is not None and self.rate > _MUTE_ABOVE and self.wrong >= _FEWEST_TO_MUTE


@dataclass(frozen=True)
class Agreement:
    reviewers: tuple[str, str]
    shared: int
    agreed: float
    kappa: float | None  # Cohen's; None when both gave one and the same mark throughout.


@dataclass(frozen=True)
class _Reviewed:
    item: ReviewItem
    weight: float
    marks: Sequence[ReviewMark]

    @property
    def wrongness(self) -> float:
        return fmean(mark.wrong for mark in self.marks)


def rates(items: Sequence[ReviewItem], marks: Sequence[ReviewMark]) -> list[Rate]:
    """All checks together, then each check, the worst first. Empty before anything is marked."""
    by_item = defaultdict(list)
    for mark in marks:
        by_item[mark.item_id].append(mark)
    marked = [item for item in items if item.id in by_item]
    sizes = Counter(item.stratum for item in marked)
    reviewed = [_Reviewed(item, item.reach / sizes[item.stratum], by_item[item.id]) for item in marked]
    names = sorted({item.name for item in marked})
    each = [_rate(name, [one for one in reviewed if one.item.name == name]) for name in names]
    return [_rate(None, reviewed), *sorted(each, key=lambda rate: -rate.rate)] if marked else []


def agreements(marks: Sequence[ReviewMark]) -> list[Agreement]:
    by_reviewer: dict[str, dict[int, bool]] = defaultdict(dict)
    for mark in marks:
        by_reviewer[mark.reviewer][mark.item_id] = mark.wrong
    pairs = combinations(sorted(by_reviewer), 2)
    return [
        _agreement(pair, by_reviewer) for pair in pairs if by_reviewer[pair[0]].keys() & by_reviewer[pair[1]]
    ]


def _rate(check: str | None, reviewed: Sequence[_Reviewed]) -> Rate:
    weights = [one.weight for one in reviewed]
    rate = fmean([one.wrongness for one in reviewed], weights)
    size = sum(weights) ** 2 / sum(weight**2 for weight in weights)  # Kish: uneven weights tell less.
    wilson = level(Metric.PASS_RATE, Moments.of_rate(rate, size))
    wrong = [one for one in reviewed if one.wrongness >= 0.5]
    tags = Counter(mark.tag for one in wrong for mark in one.marks if mark.wrong and mark.tag)
    routes = sorted({one.item.route for one in wrong})
    interval = wilson.low, wilson.high
    return Rate(check, len(reviewed), len(wrong), rate, interval, dict(tags.most_common()), routes)


def _agreement(pair: tuple[str, str], by_reviewer: Mapping[str, Mapping[int, bool]]) -> Agreement:
    one, other = (by_reviewer[name] for name in pair)
    shared = one.keys() & other.keys()
    agreed = fmean(one[item] == other[item] for item in shared)
    first, second = (fmean(marks[item] for item in shared) for marks in (one, other))
    by_chance = first * second + (1 - first) * (1 - second)
    return Agreement(
        pair, len(shared), agreed, (agreed - by_chance) / (1 - by_chance) if by_chance < 1 else None
    )
