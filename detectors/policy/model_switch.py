"""A route's move to a model that it had not used: whether it is one, and whether it still stands."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal

from detectors.change.minimum_effect import MinimumEffects, harm, minimum, pages
from detectors.observation import LEARNT, Metric
from detectors.policy.memory import Totals
from detectors.policy.settings import DAY
from detectors.policy.thresholds import MODELS_DIFFER, SWITCH_GAPS, SWITCH_REQUESTS, SWITCHES_TAKEN_BACK

Target = Literal["old", "new", "other"]  # The model that one of the route's requests went to.
SWITCHED = "The route's model was switched"


@dataclass
class ModelSwitch:
    """A gap is a run of the route's requests without the new model.

    A route that has always been split has gaps like the one that it began with, so it is no switch.
    """

    old_watch: int = 0
    old: str = ""  # The names to show.
    new: str = ""
    with_edit: bool = False  # The prompt or the parameters changed with it.
    first_gap: int = 0  # The old model's requests before the new one's first.
    longest_gap: int = 0  # Of those that have ended since.
    gap: int = 0
    in_a_row: int = 0  # Requests to the new model since the old one's last.
    last_seen_at: float = 0
    stands: bool = False
    began_at: float = 0  # When it last came to stand.
    starts: int = 0  # How often it has.
    complete: bool = False  # Since then, the old model's requests have stopped.
    taken_back: int = 0  # How often it was complete, and then rolled back.
    inherited_at: float = 0  # When the old model's panel was handed over, with its baselines.
    scores: Totals = field(default_factory=dict)  # Of the new model's logged replies.
    changed: list[Metric] = field(default_factory=list)  # Those that have had a change in the logs.

    @property
    def sentence(self) -> str:
        part = "" if self.complete else ", for some of its requests"
        return f"{SWITCHED} from {self.old} to {self.new}{part}."

    def follow(self, sample: Iterable[Target], now: float, *, counts_in_part: bool = True) -> bool:
        """Take the route's requests in time order. Return whether they complete the switch."""
        is_alone = True
        for target in sample:
            if target == "new":
                if not (self.taken_back and now - self.last_seen_at > DAY):  # A second try is no split.
                    self.longest_gap = max(self.longest_gap, self.gap)
                self.gap, self.in_a_row, self.last_seen_at = 0, self.in_a_row + 1, now
            else:
                self.gap += 1
            if target == "old":
                self.in_a_row, is_alone = 0, False
        has_all = self.in_a_row >= SWITCH_REQUESTS
        if has_all and is_alone and self.in_a_row > SWITCH_GAPS * self.longest_gap:
            self.longest_gap = 0  # The gaps of a roll-out say nothing once it is over.

        is_new = self.first_gap >= max(SWITCH_GAPS * self.longest_gap, SWITCH_REQUESTS)
        is_unusual = self.gap >= SWITCH_GAPS * self.longest_gap or now - self.last_seen_at > DAY
        is_gone = self.gap >= SWITCH_REQUESTS and is_unusual
        stands = (
            is_new and not is_gone and (counts_in_part or has_all) and self.taken_back < SWITCHES_TAKEN_BACK
        )
        if stands and not self.stands:
            self.starts, self.began_at = self.starts + 1, now
        self.taken_back += self.complete and not stands
        was_complete, self.stands = self.complete, stands
        self.complete = stands and (was_complete or has_all)
        return self.complete and not was_complete


def pages_for_switch(metric: Metric, move: float, settings: MinimumEffects) -> bool:
    """Two sound models differ in length, and in some of their answers, labels and habits."""
    least = minimum(metric, settings)
    if metric in (*LEARNT, Metric.CHOICE):
        least = max(least, MODELS_DIFFER * settings.min_answers_drop)
    return metric is not Metric.LENGTH and pages(metric, settings) and harm(metric, move) >= least
