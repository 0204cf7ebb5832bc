"""The bets placed on each replay, and how the allowance of false alarms is shared among them.

A bet scores every reply to a probe with exp(tilt · traits) and pays the newest reply's score over the
mean score. Any tilt keeps the guarantee, so these tables decide only how soon each change is found.
"""

from dataclasses import dataclass

import numpy as np

from detectors.change.ranks import RISES, Floats


@dataclass(frozen=True)
class Tilts:
    tilts: Floats  # A row for each bet, a column for each trait.
    shares: Floats  # The share of replies that each bet expects to have changed.
    weights: Floats

    @classmethod
    def grid(cls, directions: dict[tuple[int, ...], float], boldness: list[tuple[float, float]]) -> "Tilts":
        """Every direction, with its weight, at every strength and share."""
        tilts = [
            np.array(way) * strength / np.abs(way).sum() for way in directions for strength, _ in boldness
        ]
        shares = [share for _ in directions for _, share in boldness]
        weights = np.repeat(list(directions.values()), len(boldness))
        return cls(np.array(tilts), np.array(shares), weights / weights.sum())

    def settle(self, traits: Floats, frequencies: Floats, newest: int) -> Floats:
        """Log e-values, given a column of traits and a frequency for each distinct reply."""
        # The cap keeps exp finite for the one outlier among a million replies.
        scores = np.exp(np.minimum(self.tilts @ traits, 100))
        evidence: Floats = np.log1p(self.shares * (scores[:, newest] / (scores @ frequencies) - 1))
        return evidence


ON_LENGTH = Tilts.grid({(1,): 1, (-1,): 1}, [(0.2, 0.99), (0.5, 0.99), (1.2, 0.9), (2.5, 0.9), (2.5, 0.25)])
ON_REPLY = Tilts.grid(
    {
        # Failed, long, spaces, capitals, of odd length, unlike, adds, omits, opens differently.
        (1, 7, 5, 0, 2, 0, 1, 1, 4): 24,  # Chats where it used to answer.
        (4, 2, 4, -5, 3, 2, 0, 2, 3): 16,  # Sloppy.
        (2, 5, 0, 0, 2, 1, 1, 1, 4): 12,  # Worse, and longer.
        (3, 0, 0, 0, 2, 3, 0, 1, 3): 14,  # Worse, at much the same length.
        (2, -5, 0, 0, 2, 1, 1, 1, 4): 14,  # Worse, and shorter.
        (0, 0, 0, 0, 1, 3, 0, 0, 2): 8,  # Only worded differently.
        (0, 1, 0, 0, 0, 0, 3, 0, 0): 4,  # Something added, such as a disclaimer.
        (0, -2, -1, 0, 0, 0, 0, 3, 0): 5,  # Something left out.
        (0, 0, 0, 0, -1, -3, 0, 0, -2): 3,  # Less varied, as at a lower temperature.
    },
    [(0.7, 0.99), (2.8, 0.96), (2.3, 0.6), (2.7, 0.2)],
)


def _weights(worse: float = 0, better: float = 0, length: float = 0, reply: float = 0) -> Floats:
    """In the order of `History.add`. Bets on a probe's whole life and on its window are never mixed."""
    life = np.concatenate(
        [
            np.where(RISES, worse, better) / RISES.sum(),
            np.full(len(RISES), 0.3 * length / len(RISES)),
            0.7 * length * ON_LENGTH.weights,
        ]
    )
    window = reply * ON_REPLY.weights
    return np.block([[life, np.zeros_like(window)], [np.zeros_like(life), window]])


WEIGHTS = {
    "rate": _weights(worse=1),
    "length": _weights(length=1),
    "reply": _weights(worse=0.11, better=0.02, length=0.07, reply=0.8),
}
