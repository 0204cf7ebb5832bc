"""What one tiny call shows, and how far that is from the prompt's usual."""

import zlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from statistics import fmean
from typing import NamedTuple

# By a hash of each likely first token, its log probability. Without those, the hash of the reply alone.
Reading = dict[int, float]

FEWEST_USUAL = 4
MOST_USUAL = 12
_LATEST = 3
_SWITCHES_KEPT = 30
_FEWEST_SWITCHES, _SWITCHING = 3, 0.28  # A count, and a share of the calls.
_FLOOR = -30.0  # Some providers write -9999 for "very unlikely".
_COMPARED = 48  # Characters. A server that ignores the token cap would otherwise never say the same twice.


def of_logprobs(logprobs: Mapping[str, float]) -> Reading:
    return {_hashed(token): round(max(value, _FLOOR), 3) for token, value in logprobs.items()}


def of_text(text: str) -> Reading:
    return {_hashed(text[:_COMPARED]): 0}


def _hashed(text: str) -> int:
    return zlib.crc32(text.encode(errors="replace"))


def distance(one: Reading, other: Reading) -> float:
    """For replies, 1 if they differ. For log probabilities, their mean gap."""
    if one == other:
        return 0
    if len(one) == len(other) == 1:
        return 1
    # A token that is not listed is no likelier than the last that is.
    least, other_least = min(one.values()), min(other.values())
    tokens = one.keys() | other.keys()
    gaps = sum(abs(one.get(token, least) - other.get(token, other_least)) for token in tokens)
    return gaps / len(tokens)


class Moves(NamedTuple):
    """How far a reading has moved, in two ways. If nothing changed, each is 0 on average."""

    novelty: float  # It is unlike all the usual ones. A large change gives this.
    # A tie has broken. A small change gives this, and so does a host that wobbles. None if there was no tie.
    leaning: float | None


@dataclass
class PromptReadings:
    """Those of one prompt."""

    usual: list[Reading] = field(default_factory=list)
    spread: float = 0  # The mean distance between two of those,
    gap: float = 0  # and from one to its nearest.
    latest: list[tuple[Reading, float]] = field(default_factory=list)  # With their mean distances from those.
    switches: list[bool] = field(default_factory=list)  # Whether each reading differed from the one before.

    @property
    def is_tied(self) -> bool:
        """Its replies change from call to call. A cache can hold one side for hours, and that is no tie."""
        earlier = self.switches[:-_LATEST]  # The latest may be what has broken.
        return sum(earlier) >= max(_FEWEST_SWITCHES, _SWITCHING * len(earlier))

    def take(self, reading: Reading) -> Moves | None:
        """None while it learns."""
        if self.latest or self.usual:
            previous = self.latest[-1][0] if self.latest else self.usual[-1]
            self.switches = [*self.switches, reading != previous][-_SWITCHES_KEPT:]
        if len(self.usual) < FEWEST_USUAL:
            return None
        distances = [distance(reading, usual) for usual in self.usual]
        away = fmean(distances)
        # A broken tie gives nothing new. Its replies only agree with each other more than they did.
        alike = sum(their_away - distance(reading, earlier) for earlier, their_away in self.latest) / _LATEST
        self.latest = [*self.latest, (reading, away)][-_LATEST:]
        leaning = away - self.spread + min(2 * self.spread, 1) * alike if self.is_tied else None
        return Moves(min(distances) - self.gap, leaning)

    def learn(self, reading: Reading) -> None:
        usual = self.usual = [*self.usual, reading][-MOST_USUAL:]
        if len(usual) > 1:
            rows = [sorted(distance(one, other) for other in usual)[1:] for one in usual]
            self.spread, self.gap = fmean(map(fmean, rows)), fmean(row[0] for row in rows)
