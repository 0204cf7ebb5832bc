"""One deployment's tripwire: which method works there, which prompts to send, and how many."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from detectors.findings import Change
from detectors.observation import Metric
from detectors.stored import Stored
from detectors.tripwire.noise import NoiseTest
from detectors.tripwire.prompts import PROMPTS
from detectors.tripwire.readings import (
    MOST_USUAL,
    Moves,
    PromptReadings,
    Reading,
    of_logprobs,
    of_text,
)

MethodName = Literal["logprobs", "ties"]
Unfit = Literal["rejected", "empty", "constant", "random"]  # Why neither method works.


class Method(NamedTuple):
    prompts: int
    search_laps: int  # Over all of `PROMPTS`, to find those whose replies vary.
    least_novelty: float  # A lost cache, or a batch of another size, can move replies nearly this far.
    output_tokens: int


METHODS: dict[MethodName, Method] = {
    "logprobs": Method(prompts=12, search_laps=0, least_novelty=0.1, output_tokens=1),
    # Each further token is another chance to meet a tie, and costs little beside the prompt.
    "ties": Method(prompts=18, search_laps=3, least_novelty=0.15, output_tokens=4),
}
BUDGET_SHARE = 0.1
LAPS_PER_CYCLE = 2
TURNS_PER_CYCLE = 12
_WARM_UP_PACE = 3
_MOST_TIED = 12  # The others are steady prompts, on which a large change shows at the first call.
_LEANING_PROMPTS = 1.5  # The least leaning, over the number of ties. One broken tie must not trip it.
_FEWEST_TO_JUDGE = 12
_LAPS_TO_RENEW = 24  # Between two readings that join the usual ones, so that those come to span days.
_MISSES_WHEN_NEW, _MISSES_WHEN_WARM = 4, 24  # In a row, before a method is given up.


class TinyReply(NamedTuple):
    text: str
    logprobs: Mapping[str, float]  # Of the likeliest first tokens, where the endpoint gives them.


@dataclass
class Sensor(Stored):
    """Holds hashes and numbers. Its `day` counts the days' worth of cycles that it has run."""

    method: MethodName = "logprobs"
    unfit: Unfit | None = None  # Holds through each retry, until one works.
    day: float = 0
    retry_at: float | None = None  # The day on which to begin again with the best method.
    credit: float = 0  # Calls that are due.
    turn: int = 0
    misses: int = 0
    first_miss_at: float = 0
    searched: dict[int, list[Reading]] = field(default_factory=dict)
    watched: dict[int, PromptReadings] = field(default_factory=dict)
    tests: list[NoiseTest] = field(default_factory=lambda: [NoiseTest() for _ in Moves._fields])

    @property
    def is_warm(self) -> bool:
        return self.tests[0].is_ready

    @property
    def is_resting(self) -> bool:
        return self.unfit is not None and self.retry_at is not None

    def calls_due(self, cycles: float, days: float, affordable: float) -> int:
        """For the time that has passed, given the calls that the budget affords in a cycle."""
        self.day += days
        if self.retry_at is not None and self.day >= self.retry_at:
            self._start("logprobs")
        if self.is_resting:
            return 0
        wanted = LAPS_PER_CYCLE * METHODS[self.method].prompts * (1 if self.is_warm else _WARM_UP_PACE)
        self.credit += cycles * min(wanted, affordable)
        due = int(self.credit + 1e-9)
        self.credit -= due
        return due

    def next_prompts(self, most: int) -> list[int]:
        """Places in `PROMPTS`, from one lap."""
        if self.is_resting:
            return []
        searched = sum(map(len, self.searched.values()))
        if not self.watched and searched >= METHODS[self.method].search_laps * len(PROMPTS):
            self._choose_prompts()
        lap = list(self.watched or range(len(PROMPTS)))
        return [] if self.is_resting else lap[self.turn % len(lap) :][:most]

    def take(self, prompt: int, reply: TinyReply | None, now: float) -> Change | None:
        """The reply to one of `next_prompts`, or None if the request was rejected. Gives any trip."""
        self.turn += 1
        if not (reading := reply and self._reading(reply)):
            return self._miss(reply, now)
        self.misses = 0
        if not self.watched:
            self._search(prompt, reading)
            return None
        self.unfit, readings = None, self.watched[prompt]
        if (moves := readings.take(reading)) and (trip := self._test(moves, now)):
            self.watched = {prompt: PromptReadings() for prompt in self.watched}  # This is the new normal.
            return trip
        is_due = len(readings.usual) < MOST_USUAL or self.turn // len(self.watched) % _LAPS_TO_RENEW == 0
        is_stray = moves and moves.novelty > METHODS[self.method].least_novelty  # It must count only once.
        if not moves or ((is_due or is_stray) and not any(test.is_rising for test in self.tests)):
            readings.learn(reading)
        return None

    def skip(self) -> None:
        """The call failed, which says nothing of the model."""
        self.turn += 1

    def forget_last_trips(self) -> None:
        """Replays have shown that they were a real change, so they must not pass for wobble."""
        for test in self.tests:
            test.trips = [trip for trip in test.trips if trip[0] < self.day - 1]

    def _test(self, moves: Moves, now: float) -> Change | None:
        of_novelty, of_leaning = self.tests
        trip = of_novelty.add(moves.novelty, METHODS[self.method].least_novelty, self.day, now)
        if self.method == "ties" and moves.leaning is not None:
            ties = sum(readings.is_tied for readings in self.watched.values())
            least = _LEANING_PROMPTS / min(ties, _MOST_TIED)
            trip = of_leaning.add(moves.leaning, least, self.day, now) or trip
        for test in self.tests if trip else ():
            test.restart(self.day)
        return trip

    def _reading(self, reply: TinyReply) -> Reading | None:
        if self.method == "ties":
            return of_text(reply.text) if reply.text.strip() else None
        # After sampling at temperature 0, some servers list the chosen token alone.
        reading = of_logprobs(reply.logprobs)
        return reading if len(set(reading.values())) > 2 else None

    def _miss(self, reply: TinyReply | None, now: float) -> Change | None:
        """A reply that the method cannot read. If a model stops giving log probabilities, that is a trip."""
        self.misses, self.first_miss_at = self.misses + 1, self.first_miss_at if self.misses else now
        if self.misses < (_MISSES_WHEN_WARM if self.is_warm else _MISSES_WHEN_NEW):
            return None
        was_warm, misses, earlier = self.is_warm, self.misses, len(self.tests[0].calm)
        if self.method == "ties":
            self._give_up("empty" if reply else "rejected")
            return None
        self._start("ties")
        if was_warm:
            self.retry_at = self.day + 1
        if was_warm and reply and reply.text.strip():
            return Change(Metric.TRIPWIRE, self.first_miss_at, 0, 1, (1, 1), earlier, misses, "tripwire")
        return None

    def _search(self, prompt: int, reading: Reading) -> None:
        self.searched.setdefault(prompt, []).append(reading)
        if len(self.searched) == _FEWEST_TO_JUDGE and _distinct(*self.searched.values()) == 1:
            self._give_up("constant")

    def _choose_prompts(self) -> None:
        method = METHODS[self.method]
        chosen = list(range(method.prompts))
        if method.search_laps:
            tied = [prompt for prompt, readings in self.searched.items() if _distinct(readings) == 2]
            steady = [prompt for prompt, readings in self.searched.items() if _distinct(readings) == 1]
            chosen = sorted((tied[:_MOST_TIED] + steady + tied[_MOST_TIED:])[: method.prompts])
        if len(chosen) < method.prompts:
            self._give_up("random")
        else:  # The search's own readings would be biased, since they chose the prompts.
            self.watched, self.searched, self.turn = {prompt: PromptReadings() for prompt in chosen}, {}, 0

    def _start(self, method: MethodName) -> None:
        self.method, self.retry_at, self.turn, self.misses = method, None, 0, 0
        self.searched, self.watched, self.tests = {}, {}, [NoiseTest() for _ in self.tests]

    def _give_up(self, why: Unfit) -> None:
        self._start(self.method)
        self.unfit, self.retry_at = why, self.day + 1  # The endpoint or its settings may change.


def _distinct(*groups: list[Reading]) -> int:
    return len({token for readings in groups for reading in readings for token in reading})
