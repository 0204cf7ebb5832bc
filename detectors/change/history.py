"""One probe's earlier replies, and the evidence that a new reply gives against them."""

import math
import struct
from collections.abc import Sequence
from typing import Self

import numpy as np

from detectors.change.bets import ON_LENGTH, ON_REPLY
from detectors.change.likeness import UNLIKE, Window
from detectors.change.ranks import LEVELS_PER_E_FOLD, Floats, Tally, length_level, rank_bets

_FORMAT = 2
_HEADER = struct.Struct("<BHH")  # The format, then how many levels each of the two tallies holds.
_NO_TEXT = np.zeros(len(ON_REPLY.weights))
_LENGTH_SPREAD_FLOOR = 0.15 * LEVELS_PER_E_FOLD
_UNUSUAL_SHARE = 0.1


class History:
    """Numbers and hashes, never text. Its size is bounded however many replies it has seen.

    Failures and lengths are tallied over the probe's whole life; wording is kept for a window of replies.
    """

    def __init__(self) -> None:
        self._failures = Tally()
        self._lengths = Tally()
        self._window = Window()
        self._oddness: tuple[Floats, int] = np.zeros(1), 0

    @property
    def count(self) -> int:
        return self._lengths.total

    @property
    def unusual(self) -> float:
        """How much of the newest reply, ties shared, lies in the tenth that reads least like the others."""
        oddness, newest = self._oddness
        gaps = oddness - oddness[newest]
        above, tied = np.count_nonzero(gaps > 1e-9), np.count_nonzero(abs(gaps) <= 1e-9)
        return float(min(max((_UNUSUAL_SHARE * len(gaps) - above) / tied, 0), 1))

    def add(self, fault: int, length: float, text: str | None = None) -> Floats:
        """Take the next reply, whose `fault` is 0 for a pass. Return a log e-value for each bet.

        With no text, some stake nothing.
        """
        level = length_level(length)
        on_ranks = rank_bets(np.array([self._failures.add(int(fault)), self._lengths.add(level)]))
        on_reply = _NO_TEXT
        if text is not None:
            traits, newest = self._window.add(fault, level, text, turn=self.count)
            size = traits.shape[1]
            on_reply = ON_REPLY.settle(traits, np.full(size, 1 / size), newest)
            self._oddness = traits[UNLIKE], newest
        return np.concatenate([on_ranks.ravel(), self._on_length(level), on_reply])

    def restate_failures(self, faults: Sequence[int]) -> None:
        """The checks have changed, and this is how the latest replies would have done, if that is known."""
        self._failures = Tally()
        for fault in faults:
            self._failures.add(fault)
        self._window.restate_failures(faults if len(faults) == self.count else ())

    def _on_length(self, level: int) -> Floats:
        """Unlike a rank, this tells a reply that is far too long from one that is barely the longest."""
        levels, counts = np.array([self._lengths.levels, self._lengths.counts], float)
        frequencies = counts / self.count
        levels -= levels @ frequencies
        levels /= math.sqrt(levels * levels @ frequencies) + _LENGTH_SPREAD_FLOOR
        return ON_LENGTH.settle(levels[None], frequencies, self._lengths.levels.index(level))

    def to_bytes(self) -> bytes:
        failures, lengths = self._failures, self._lengths
        numbers = np.array([*failures.levels, *failures.counts, *lengths.levels, *lengths.counts], "<u4")
        header = _HEADER.pack(_FORMAT, len(failures.levels), len(lengths.levels))
        return header + numbers.tobytes() + self._window.to_bytes()

    @classmethod
    def from_bytes(cls, stored: bytes) -> Self:
        if len(stored) < _HEADER.size or stored[0] != _FORMAT:
            raise ValueError(f"not a stored history of format {_FORMAT}")
        _, *sizes = _HEADER.unpack_from(stored)
        offset, tallies = _HEADER.size, []
        for size in sizes:
            numbers = np.frombuffer(stored, "<u4", 2 * size, offset)
            levels, counts = numbers.reshape(2, size).tolist()
            tallies.append(Tally(levels, counts, sum(counts)))
            offset += numbers.nbytes
        history = cls()
        history._failures, history._lengths = tallies
        history._window = Window(stored[offset:])
        return history
