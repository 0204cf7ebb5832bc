"""Running sums of a route's scorecards."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field

from detectors.checks import Check, Result, Scorecard, Verdict
from detectors.checks.habits import Departure, Habits
from detectors.checks.scorecard import NEVER_MET


@dataclass
class Mean:
    total: float = 0
    count: int = 0

    def add(self, value: float | None) -> None:
        if value is not None:
            self.total += value
            self.count += 1

    def __str__(self) -> str:
        if not self.count:
            return "-"
        share = self.total / self.count
        return f"{min(share, 0.99) if share < 1 else 1:.0%}"  # 100% is kept for no failure at all.


@dataclass
class CheckTally:
    example: Check | None = None
    varies: bool = False
    never_met: bool = False
    strict: Mean = field(default_factory=Mean)
    lenient: Mean = field(default_factory=Mean)
    causes: Counter[str] = field(default_factory=Counter)

    def add(self, result: Result) -> None:
        self.example = self.example or result.check
        self.varies = self.varies or self.example.rule != result.check.rule
        self.never_met = result.reason == NEVER_MET
        if result.verdict is not Verdict.UNSCORED:
            self.strict.add(result.verdict is Verdict.FULL)
            self.lenient.add(result.lenient is Verdict.FULL)
        if result.cause and result.verdict.failed:
            self.causes[result.cause] += 1


@dataclass
class RouteTally:
    records: int = 0
    weak: int = 0
    meet_all: Mean = field(default_factory=Mean)
    checks_met: Mean = field(default_factory=Mean)
    steps: Mean = field(default_factory=Mean)
    wrapping_only: int = 0
    checks: dict[str, CheckTally] = field(default_factory=lambda: defaultdict(CheckTally))
    habits: Habits | None = None
    broken: Counter[str] = field(default_factory=Counter)  # By the mark that was lost, or was new.

    def add(self, card: Scorecard, habits: Habits | None, departure: Departure | None) -> None:
        self.habits = habits
        self.broken.update([departure.what] if departure else [])
        self.records += 1
        self.weak += all(result.check.rule.generic for result in card.results)
        self.wrapping_only += card.wrapping_only
        self.meet_all.add(None if card.verdict is Verdict.UNSCORED else card.verdict is Verdict.FULL)
        self.checks_met.add(card.share_met)
        self.steps.add(card.step_completeness)
        for result in card.results:
            self.checks[result.name].add(result)
