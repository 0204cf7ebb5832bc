"""One probe's earlier replies, and the evidence that a new reply gives against them."""

import struct
from typing import Self

import numpy as np

from detectors.change import likeness
from detectors.change.ranks import RISES, Floats, Tally, length_level, rank_bets

_FORMAT = 1
_HEADER = struct.Struct("<BHH")  # The format, then how many levels each of the two tallies holds.
_NO_TEXT = np.zeros(likeness.BET_COUNT)


def _weights(worse: float, better: float, length: float, text: float) -> Floats:
    """Spread each family's share of the false alarms evenly over its bets, in the order of `History.add`."""
    return np.concatenate(
        [
            np.where(RISES, worse, better) / RISES.sum(),
            np.full(len(RISES), length / len(RISES)),
            np.full(likeness.BET_COUNT, text / likeness.BET_COUNT),
        ]
    )


WEIGHTS = {
    "rate": _weights(worse=1, better=0, length=0, text=0),
    "length": _weights(worse=0, better=0, length=1, text=0),
    "reply": _weights(worse=0.2, better=0.02, length=0.13, text=0.65),
}


class History:
    """Numbers and hashed words, never text. Its size is bounded however many replies it has seen."""

    def __init__(self) -> None:
        self._failures = Tally()
        self._lengths = Tally()
        self._window = likeness.Window()
        self.unusual = 0.0  # From 0 to 1: whether the newest reply's wording stands out.

    @property
    def count(self) -> int:
        return self._failures.total

    def add(self, failed: bool, length: float, text: str | None = None) -> Floats:
        """Take the probe's next reply; return a log e-value for each bet. Without text, its bets stake nothing."""
        level = length_level(length)
        on_ranks = rank_bets(np.array([self._failures.add(int(failed)), self._lengths.add(level)]))
        on_text = _NO_TEXT
        if text is not None:
            on_text, self.unusual = self._window.add(failed, level, text, draw=self.count)
        return np.concatenate([on_ranks.ravel(), on_text])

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
        history._window = likeness.Window(stored[offset:])
        return history
