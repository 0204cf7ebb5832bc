"""Learning from a route's first replies: its habits, and the inferred checks that it never meets."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from statistics import fmean

from detectors.checks.habits import Habits, Shares, shares_of
from detectors.checks.scorecard import Scorecard
from detectors.checks.traits import TraitMaker, Traits
from detectors.conversation import Prompt

ROUTE_REPLIES = 30  # From which a route's habits are learnt,
_EACH_REQUEST = 6  # with at most so many to one request, so that no one request's content passes for a habit.
_FEWEST_REPLIES, _FEWEST_REQUESTS = 10, 3  # To say anything at all of a short log.
# Of a route's replies. That is nearly all, with room for the few that a check does not apply to.
_NEVER_MET = 0.85


@dataclass(frozen=True, slots=True)
class Example:
    """A reply to learn from. `traits.failed` leaves out the inferred checks, which are in `unmet`."""

    traits: Traits
    unmet: tuple[str, ...]
    request: int = 0  # A hash.

    def without(self, never_met: Collection[str]) -> Traits:
        failed = self.traits.failed or any(name not in never_met for name in self.unmet)
        return self.traits if failed == self.traits.failed else replace(self.traits, failed=failed)


def example_of(card: Scorecard, maker: TraitMaker, prompt: Prompt | None, request: int = 0) -> Example:
    """Without the `prompt`, it has no values."""
    failures = card.failures
    unmet = tuple(result.name for result in failures if result.check.source)
    return Example(maker.of(card.parsed, prompt, failed=len(unmet) < len(failures)), unmet, request)


def unmet_shares(examples: Sequence[Example]) -> dict[str, float]:
    counts = Counter(name for example in examples for name in example.unmet)
    return {name: count / len(examples) for name, count in counts.items()}


def is_never_met(share_failed: float) -> bool:
    return share_failed >= _NEVER_MET


def never_met(requests: Sequence[Shares]) -> list[str]:
    """From each request's `unmet_shares`. Such a check is misread or never obeyed, and cannot fall."""
    names = {name for shares in requests for name in shares} if len(requests) >= _FEWEST_REQUESTS else ()
    return sorted(n for n in names if is_never_met(fmean(shares.get(n, 0) for shares in requests)))


@dataclass
class RouteLearner:
    examples: list[Example] = field(default_factory=list)

    @property
    def is_full(self) -> bool:
        return len(self.examples) >= ROUTE_REPLIES

    def add(self, example: Example) -> None:
        if sum(other.request == example.request for other in self.examples) < _EACH_REQUEST:
            self.examples.append(example)

    def conclude(self) -> tuple[Habits | None, list[str]]:
        """The habits, and the checks to set aside."""
        requests = {example.request for example in self.examples}
        if len(self.examples) < _FEWEST_REPLIES or len(requests) < _FEWEST_REQUESTS:
            return None, []
        aside = never_met([unmet_shares([example]) for example in self.examples])
        return Habits.of_route([example.without(aside) for example in self.examples]), aside

    @property
    def shares(self) -> Shares:
        return shares_of([example.traits for example in self.examples])


def learn_route(examples: Iterable[Example]) -> tuple[Habits | None, list[str]]:
    """From the first of these."""
    learner = RouteLearner()
    for example in examples:
        learner.add(example)
        if learner.is_full:
            break
    return learner.conclude()
