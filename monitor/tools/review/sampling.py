"""Draws the verdicts to review: failures, passes and disagreements in equal numbers, however rare each is."""

import random
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain, zip_longest

from detectors.checks import Check, Verdict
from monitor.routes.checks import needs_judge
from monitor.store.reviews import ReviewItem
from monitor.tools.review.verdicts import VerdictGroup


@dataclass
class _Cell:
    """One probe's verdicts of one kind from one check. Any example of them stands for them all."""

    route: str
    name: str
    replays: int = 0
    examples: list[tuple[int, str]] = field(default_factory=list)


def draw(history: Iterable[VerdictGroup], size: int, chance: random.Random) -> list[ReviewItem]:
    """The strata take turns, so that a review which stops early still has some of each."""
    drawn = []
    for stratum, cells in _strata(history).items():
        items = []
        for cell in chance.sample(cells, min(size, len(cells))):
            replay, verdict = chance.choice(cell.examples)
            item = ReviewItem(
                replay_id=replay,
                route=cell.route,
                name=cell.name,
                verdict=verdict,
                stratum=stratum,
                reach=cell.replays * len(cells),
            )
            items.append(item)
        drawn.append(items)
    return list(filter(None, chain.from_iterable(zip_longest(*drawn))))[:size]


def _strata(history: Iterable[VerdictGroup]) -> dict[str, list[_Cell]]:
    cells: dict[tuple[str, int, str, bool], _Cell] = {}
    for group in history:
        for stratum, check, verdict in _classified(group):
            key = (stratum, group.probe, check.name, verdict.failed)
            cell = cells.setdefault(key, _Cell(group.watch.route, check.name))
            cell.replays += group.replays
            if group.example is not None:
                cell.examples.append((group.example, verdict))
    strata = defaultdict(list)
    for (stratum, *_), cell in sorted(cells.items()):
        if cell.examples:
            strata[stratum].append(cell)
    return strata


def _classified(group: VerdictGroup) -> Iterator[tuple[str, Check, Verdict]]:
    """Passes of generic checks, such as not being empty, are left out: they would only flatter the rate."""
    scored = [(check, Verdict(verdict)) for check, verdict in group.verdicts if verdict != Verdict.UNSCORED]
    telling = [(check, verdict) for check, verdict in scored if verdict.failed or not check.rule.generic]
    scorers = {needs_judge(check) for check, _ in telling}
    objectors = {needs_judge(check) for check, verdict in telling if verdict.failed}
    failure = "disagreement" if objectors != scorers else "failure"
    for check, verdict in telling:
        yield failure if verdict.failed else "pass", check, verdict
