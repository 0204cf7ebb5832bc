"""A CUSUM with a minimum effect that it learns from the deployment's own noise.

Real hosts wobble, so a test that assumes exchangeable replies would trip every few days.
"""

import math
from dataclasses import dataclass, field
from statistics import fmean

from detectors.change.effects import Moments, unpaired
from detectors.findings import Change
from detectors.observation import Metric

_FEWEST_MOVES = 30  # To know the noise by.
_MOVES_KEPT = 150
_STRETCH = 36  # Moves whose mean is one level.
_SPREADS = 0.6  # The minimum effect, in standard deviations of one move.
_LOG_QUIET_CALLS = 12  # With steady noise, a false trip would take about e to this power calls.
_HEIGHT = 14  # Of a trip, in minimum effects, at least.
_LARGEST_STEP = 0.3  # So a trip takes four calls, and a stray reply from another host is not enough.
_RISING = 0.35  # More than one stray reply gives.
_WOBBLE_DAYS = 90
_ABOVE_WOBBLE = 1.5
_MOST_TAUGHT = 4  # Times the minimum effect. A real change that did no harm must not deafen the tripwire.


@dataclass
class NoiseTest:
    """Times are in days on the sensor's own clock, but for `onset`."""

    calm: list[float] = field(default_factory=list)  # The latest moves that came to nothing.
    rising: list[float] = field(default_factory=list)  # Those since the sum was last 0.
    progress: float = 0  # The sum, as a share of the height at which it trips.
    effect: float = 0  # The minimum effect.
    onset: float = 0
    # The wobble: the highest level of each day, and the size of each trip.
    stretch: list[float] = field(default_factory=list)
    peaks: dict[int, float] = field(default_factory=dict)
    trips: list[tuple[float, float]] = field(default_factory=list)

    @property
    def is_ready(self) -> bool:
        return len(self.calm) >= _FEWEST_MOVES

    @property
    def is_rising(self) -> bool:
        return self.progress > _RISING

    def add(self, move: float, least: float, day: float, now: float) -> Change | None:
        """A trip, if this move completes one; then `restart`. No move under `least` counts on any host."""
        self.onset = self.onset if self.rising else now
        self.rising.append(move)
        if self.is_ready:
            variance = sum([each * each for each in self.calm]) / len(self.calm)
            self.effect = max(least, _SPREADS * math.sqrt(variance), self._wobble(day))
            # Bernstein's bound, since a rare large move is likelier than the variance suggests.
            scale = variance / (2 * self.effect) + max(self.calm) / 3
            height = max(_HEIGHT * least, _LOG_QUIET_CALLS * scale)
            self.progress = max(self.progress + min((move - self.effect) / height, _LARGEST_STEP), 0)
        if self.progress >= 1:
            cut = fmean(self.rising) / 2
            unusual = (Moments.of(move > cut for move in moves) for moves in (self.calm, self.rising))
            return unpaired(Metric.TRIPWIRE, *unusual).after_alarm(self.onset, "tripwire")
        if not self.progress or len(self.rising) > _MOVES_KEPT:
            self._settle(day)
        return None

    def restart(self, day: float) -> None:
        if self.is_rising:
            size = min(fmean(self.rising), _MOST_TAUGHT * self.effect)
            self.trips = [*self.trips, (day, size)][-_WOBBLE_DAYS:]
        self.rising, self.progress, self.stretch = [], 0, []

    def _wobble(self, day: float) -> float:
        """From the third largest, since a real change and its roll-back make two."""
        sizes = [size for at, size in (*self.peaks.items(), *self.trips) if day - at <= _WOBBLE_DAYS]
        return _ABOVE_WOBBLE * sorted([0, 0, 0, *sizes])[-3]

    def _settle(self, day: float) -> None:
        self.calm = (self.calm + self.rising)[-_MOVES_KEPT:]
        self.stretch += self.rising
        self.rising, self.progress = [], 0
        if len(self.stretch) >= _STRETCH:
            self.peaks = {at: size for at, size in self.peaks.items() if day - at <= _WOBBLE_DAYS}
            self.peaks[int(day)] = max(self.peaks.get(int(day), 0), fmean(self.stretch))
            self.stretch = []
