"""A scored reply, reduced to what the change tests need."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum


class Metric(StrEnum):
    CONSTRAINTS = "constraints"  # 1 when every scored constraint check is met in full.
    FORMAT = "format"  # Likewise for the format checks.
    INTACT = "intact"  # 1 unless the reply is empty, cut off or looping.
    JUDGED = "judged"  # 1 when the judge answers yes to every question.
    REFUSAL = "refusal"  # 1 when the model refuses or abstains, so higher is worse.
    LENGTH = "length"  # Characters of visible text and tool calls.
    CHOICE = "choice"  # Which label or tool is chosen.
    WORDING = "wording"  # The replies read differently, and no other metric moved.
    REJECTED = "rejected"  # 1 when the provider refuses a request that it used to accept.


PASS_RATES = (Metric.CONSTRAINTS, Metric.FORMAT, Metric.INTACT, Metric.JUDGED)
RATES = (*PASS_RATES, Metric.REFUSAL)


@dataclass(frozen=True, slots=True)
class Observation:
    rates: Mapping[Metric, int]  # 0 or 1 for each of `RATES` that was scored.
    length: int
    choice: str | None = None
    broken: Metric | None = None  # Where a hard failure shows: invalid JSON, empty, cut off, bad tool call.

    @property
    def failed(self) -> bool:
        return any(value == (metric is Metric.REFUSAL) for metric, value in self.rates.items())
