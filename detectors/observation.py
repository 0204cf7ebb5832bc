"""The metrics and what each means, and a scored reply reduced to them."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Literal, NamedTuple


class Metric(StrEnum):
    CONSTRAINTS = "constraints"  # 1 when every scored constraint check is met in full.
    FORMAT = "format"  # Likewise for the format checks.
    INTACT = "intact"  # 1 unless the reply is empty, cut off or looping.
    JUDGED = "judged"  # 1 when the judge answers yes to every question.
    REFUSAL = "refusal"  # 1 when the model refuses or abstains, so higher is worse.
    SHAPE = "shape"  # 1 when the reply keeps the habits of earlier ones.
    ANSWERS = "answers"  # 1 when it gives its probe's usual values, or the expected ones.
    LENGTH = "length"  # Characters of visible text and tool calls, with JSON in its compact form.
    LATENCY = "latency"  # Milliseconds for the whole reply.
    COST = "cost"  # Billed output tokens, hidden reasoning included.
    CHOICE = "choice"  # Which label or tool is chosen.
    WORDING = "wording"  # The replies read differently, and no other metric moved.
    REJECTED = "rejected"  # 1 when the provider refuses a request that it used to accept.
    TRIPWIRE = "tripwire"  # The deployment answers the tripwire's own prompts in a new way.
    PASS_RATE = "pass rate"  # 1 when a reply meets all its rules. Only `compare` measures it.


class Meaning(NamedTuple):
    # A `rate` is scored 0 or 1 in each observation, and a `share` is worked out in some other way.
    scale: Literal["rate", "share", "amount"]
    worse: Literal["lower", "higher", "either"]
    minimum: Literal["min_rate_drop", "min_answers_drop", "min_length_change"] | float  # Or its setting.
    pages: bool
    limit: Literal["max_latency_rise", "max_cost_rise"] | None = None  # If set, it pages from there on.
    unit: str = "points"
    least_move: float = 0  # In that unit, since a ratio says little of small amounts.
    short_move: float = 0  # A move under this must be half as large again as the minimum.
    # Of the minimum, the part that must be beyond doubt. Were it all, 10 points would in effect be 18.
    proven_part: float = 1


MEANINGS = {
    Metric.CONSTRAINTS: Meaning("rate", "lower", "min_rate_drop", pages=True),
    Metric.FORMAT: Meaning("rate", "lower", "min_rate_drop", pages=True),
    Metric.INTACT: Meaning("rate", "lower", "min_rate_drop", pages=True),
    Metric.JUDGED: Meaning("rate", "lower", "min_rate_drop", pages=True),
    Metric.REFUSAL: Meaning("rate", "higher", "min_rate_drop", pages=True),
    Metric.SHAPE: Meaning("rate", "lower", "min_rate_drop", pages=True),
    Metric.ANSWERS: Meaning("rate", "lower", "min_answers_drop", pages=True, proven_part=0.3),
    # Rewording adds or drops a clause, which is a large share of a short reply.
    Metric.LENGTH: Meaning(
        "amount", "either", "min_length_change", pages=True, unit="characters", least_move=10, short_move=35
    ),
    Metric.LATENCY: Meaning("amount", "higher", 1.0, False, "max_latency_rise", "ms", least_move=300),
    Metric.COST: Meaning("amount", "higher", 0.5, False, "max_cost_rise", "tokens", least_move=10),
    Metric.CHOICE: Meaning("share", "higher", 0.15, pages=True),
    Metric.WORDING: Meaning("share", "higher", 0.15, pages=False),
    Metric.REJECTED: Meaning("share", "higher", "min_rate_drop", pages=True),
    Metric.TRIPWIRE: Meaning("share", "higher", 0, pages=False),
    Metric.PASS_RATE: Meaning("share", "lower", "min_rate_drop", pages=False),
}
RATES = tuple(metric for metric, meaning in MEANINGS.items() if meaning.scale == "rate")
AMOUNTS = tuple(metric for metric, meaning in MEANINGS.items() if meaning.scale == "amount")
EXPENSES = (Metric.LATENCY, Metric.COST)
LEARNT = (Metric.SHAPE, Metric.ANSWERS)  # Measured against earlier replies, not against the prompt.
PASS_RATES = tuple(metric for metric in RATES if MEANINGS[metric].worse == "lower")


@dataclass(frozen=True, slots=True)
class Observation:
    rates: Mapping[Metric, int]  # 0 or 1 for each of `RATES` that was scored.
    length: int
    choice: str | None = None
    broken: Metric | None = None  # Where a hard failure shows: invalid JSON, empty, cut off, bad tool call.
    expenses: Mapping[Metric, float] = field(default_factory=dict)  # Those of `EXPENSES` that are known.

    @property
    def values(self) -> dict[str, float]:
        """Its numbers, by metric."""
        return dict([*self.rates.items(), (Metric.LENGTH, self.length), *self.expenses.items()])

    @property
    def fault(self) -> int:
        return fault_of(self.rates)

    @property
    def failed(self) -> bool:
        return self.fault > 0


def fault_of(rates: Mapping[Metric, int], failed_a_check: bool = False) -> int:
    """What the paired test bets on: 1 for any failed check, and 2 more each for a new shape or answer.

    Were it only pass or fail, a new answer would not show on a probe that often fails a check.
    """
    failed = [metric for metric, value in rates.items() if value != (metric in PASS_RATES)]
    learnt = sum(metric in LEARNT for metric in failed)
    return (failed_a_check or len(failed) > learnt) + 2 * learnt
