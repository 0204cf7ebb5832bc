"""The running sums from which a mean and its error follow."""

from collections.abc import Iterable
from typing import NamedTuple


class Moments(NamedTuple):
    size: float = 0
    total: float = 0
    squares: float = 0

    @classmethod
    def of(cls, values: Iterable[float]) -> "Moments":
        listed = list(values)
        return cls(len(listed), sum(listed), sum(value * value for value in listed))

    @classmethod
    def of_rate(cls, rate: float, size: float) -> "Moments":
        return cls(size, rate * size, rate * size)

    def plus(self, value: float) -> "Moments":
        return Moments(self.size + 1, self.total + value, self.squares + value * value)

    def joined(self, other: "Moments") -> "Moments":
        return Moments(self.size + other.size, self.total + other.total, self.squares + other.squares)

    def without(self, part: "Moments") -> "Moments":
        return Moments(self.size - part.size, self.total - part.total, self.squares - part.squares)

    @property
    def mean(self) -> float:
        return self.total / self.size

    @property
    def scatter(self) -> float:
        """The sum of squared distances from the mean."""
        return max(0.0, self.squares - self.total * self.mean)
