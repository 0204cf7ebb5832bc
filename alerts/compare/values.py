"""What a comparison of models or prompts found, as plain values. Rates are shares; amounts have units."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from alerts.values import ExampleReplies, Spread
from detectors.findings import Change
from detectors.observation import Metric

ALL = "all"


class GateResult(StrEnum):
    PASS = "pass"
    REGRESSION = "regression"
    INCONCLUSIVE = "inconclusive"  # Too few replies came.


@dataclass(frozen=True)
class SliceChange:
    by: str  # `all`, `route`, `dimension`, `type` or `complexity`.
    name: str
    change: Change
    matters: bool  # The estimate is for the worse, by the minimum effect.
    gates: bool  # Its metric can fail the gate.
    findable: float  # The smallest difference that would probably have been significant.

    @property
    def regression(self) -> bool:
        return self.gates and self.matters and self.change.significant

    @property
    def allowed(self) -> bool:
        """It would be a regression, if its metric could fail the gate."""
        return not self.gates and self.matters and self.change.significant


@dataclass(frozen=True)
class StudySummary:
    kind: str  # `robustness` or `ablation`.
    variants: Mapping[str, Change]  # How each moves the pass rate of the prompts as written; the best first.

    @property
    def spread(self) -> float:
        moves = [0, *(change.move for change in self.variants.values())]
        return max(moves) - min(moves)


@dataclass(frozen=True)
class SideSummary:
    """One side on its own."""

    name: str
    sent: int
    replies: int
    rejected: int
    errors: Mapping[str, int]  # Why no reply came, the commonest reason first.
    dropped_parameters: Sequence[str]
    length: Spread | None
    latency_ms: Spread | None
    first_token_ms: Spread | None  # Only streamed requests have one.
    tokens_per_task: float | None
    usd_per_task: float | None
    studies: Sequence[StudySummary]
    standings: Sequence[Mapping[str, Any]]  # On a suite: for each dimension, the replies at each level.


@dataclass(frozen=True)
class TypicalFailure:
    route: str
    cause: str
    metric: Metric | None  # `shape` or `answers` for a departure from the old side's habits; else None.
    before: float  # The share of the route's replies that failed for this cause.
    after: float
    probes: int  # On which it is commoner than it was,
    of_probes: int  # of those that were answered.
    example: ExampleReplies | None = None


@dataclass(frozen=True)
class SideComparison:
    """A new side against the old one."""

    new: SideSummary
    verdict: GateResult
    rows: Sequence[SliceChange]
    failures: Sequence[TypicalFailure]
    set_aside: Mapping[str, Sequence[str]]  # By route, the checks that neither side meets.


@dataclass(frozen=True)
class CheapestSide:
    """The cheapest side that holds up on a route."""

    route: str
    model: str
    tokens_per_task: float | None
    usd_per_task: float | None
    at_worst: float | None  # The low end of the pass rate's change. None for the old side.


@dataclass(frozen=True)
class ComparisonSummary:
    old: SideSummary
    comparisons: Sequence[SideComparison]
    choices: Sequence[CheapestSide]
    undecided_routes: Sequence[str]  # There is too little evidence to choose for these.
    probes: int
    repeats: int
    planned_repeats: int
    warnings: Sequence[str]

    @property
    def sides(self) -> list[SideSummary]:
        return [self.old, *(each.new for each in self.comparisons)]

    @property
    def verdict(self) -> GateResult:
        verdicts = {each.verdict for each in self.comparisons}
        return next(
            v for v in (GateResult.REGRESSION, GateResult.INCONCLUSIVE, GateResult.PASS) if v in verdicts
        )
